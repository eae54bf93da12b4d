import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { laneName, lanesFolder } from '../agents/lane/folder.ts';
import { removeOldSpares } from '../agents/lane/spare.ts';
import { trimSetupCache } from '../judging/trim.ts';
import { verifyChain } from '../kernel/log/chain.ts';
import { requireLatestLog } from '../kernel/log/checkpoints.ts';
import { workingPolicy } from '../kernel/policy/working.ts';
import type { Project } from '../kernel/project.ts';
import { sweepScratch } from '../kernel/scratch.ts';
import { expireCheckpoints } from '../pipeline/last-runs.ts';
import { Backlog } from '../tasks/backlog.ts';
import { openPlans, planFile, plansFolder } from '../tasks/plans.ts';
import { targetPolicy } from '../tasks/target-policy.ts';
import type { Task } from '../tasks/task.ts';
import { CACHE_DAYS, entriesOf, isOlder } from '../util/ages.ts';
import { AssayError, errorCode, HOW_TO_RESTORE } from '../util/errors.ts';
import { removeFolder, writeAtomically } from '../util/files.ts';
import { withLock } from '../util/locks.ts';
import { DAY_MS } from '../util/timers.ts';
import { snapshotRefs } from './lanes/keep.ts';
import { sweepStore } from './sweep.ts';
import { expireBackups } from './watchdog/expire.ts';
import { isAlive, knownWaves } from './wave/lock.ts';

export interface Collected {
  lanes: number;
  snapshots: number;
  objects: number;
  caches: number;
  backups: number;
}

export async function collectGarbageIfDue(project: Project): Promise<void> {
  if (!existsSync(stampPath(project))) writeAtomically(stampPath(project), '');
  if (!isOlder(stampPath(project), 1)) return sweepScratch();
  await collectGarbage(project).catch((error) => {
    // The store is left as it is. That must not fail work which does not need the object, and whatever does will say so.
    if (errorCode(error) !== 'store-damaged') throw error;
  });
}

/** Removes what can be made again, and the lanes of tasks that landed long ago. The log, verdicts and all unlanded work stay. */
export function collectGarbage(project: Project): Promise<Collected> {
  return withLock(project.lockPath('gc'), async () => {
    await requireWholeLog(project);
    // Upkeep follows the target, so that checking out a branch cannot shorten what is kept.
    const { limits } = (await targetPolicy(project)) ?? workingPolicy(project.root);
    const cutOff = new Date(Date.now() - limits.keep_days * DAY_MS).toISOString();
    const tasks = new Backlog(project).all();
    const expired = tasks.filter(({ state, since }) => state === 'landed' && since < cutOff);
    const kept = tasks.filter(({ state, since }) => state !== 'landed' || since >= cutOff);

    await sweepScratch();
    await forgetDeadWaves(project);
    writeAtomically(stampPath(project), '');
    return {
      lanes: await removeLeftLanes(project),
      snapshots: await dropSnapshots(project, expired),
      caches:
        (await removeUnusedMemos(project)) +
        (await removeOldSpares()) +
        (await trimSetupCache(project, limits)) +
        (await removeOldPlans(project, limits.keep_days)) +
        expireCheckpoints(project, limits.keep_days),
      backups: await expireBackups(project, limits.keep_days),
      objects: sweepStore(project, kept, expired),
    };
  });
}

/** All that the log does not name is taken for garbage, so it must have lost nothing. */
async function requireWholeLog(project: Project): Promise<void> {
  await requireLatestLog(project);
  const chain = verifyChain(project.log.lines());
  if (chain.valid) return;
  throw new AssayError('log-altered', `The log is broken at line ${chain.line}: ${chain.problem}.`, {
    hint: HOW_TO_RESTORE,
    exitCode: 1,
  });
}

async function removeLeftLanes(project: Project): Promise<number> {
  // Listed before the tasks are read, so that a lane which starts in between is in neither list.
  const folders = entriesOf(lanesFolder(project));
  const inUse = new Backlog(project)
    .unsettled()
    .map(({ id, attempts }) => join(lanesFolder(project), laneName(id, attempts.length)));
  const left = folders.filter((folder) => !inUse.includes(folder));
  for (const folder of left) await removeFolder(folder);
  return left.length;
}

function forgetDeadWaves(project: Project): Promise<void> {
  return withLock(project.lockPath('recovery'), async () => {
    for (const wave of knownWaves(project)) if (isOlder(project.lockPath(`wave-${wave}`), 1)) isAlive(project, wave);
  });
}

async function dropSnapshots({ repository }: Project, expired: Task[]): Promise<number> {
  if (!repository) return 0;
  const prefixes = new Set(expired.map(({ id }) => snapshotRefs(id)));
  const { text } = await repository.git(['for-each-ref', '--format=%(refname)', 'refs/assay/tasks/']);
  const refs = text.split('\n').filter((ref) => prefixes.has(ref.replace(/[^/]+$/, '')));
  if (refs.length > 0)
    await repository.git(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
  return refs.length;
}

async function removeUnusedMemos({ memo }: Project): Promise<number> {
  const unused = entriesOf(memo.folder).filter((path) => isOlder(path, CACHE_DAYS));
  for (const path of unused) await removeFolder(path);
  return unused.length;
}

/** One that still waits for a person may hold their edits, and stays. */
async function removeOldPlans(project: Project, days: number): Promise<number> {
  const open = openPlans(project).map(({ id }) => planFile(project, id));
  const old = entriesOf(plansFolder(project)).filter((path) => !open.includes(path) && isOlder(path, days));
  for (const path of old) await removeFolder(path);
  return old.length;
}

function stampPath(project: Project): string {
  return join(project.stateDir, 'last-gc');
}
