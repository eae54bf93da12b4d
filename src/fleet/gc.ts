import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Digest } from '../kernel/digest.ts';
import { readIfPresent, removeFolder, writeAtomically } from '../kernel/files.ts';
import { homePath } from '../kernel/home.ts';
import { withLock } from '../kernel/locks.ts';
import { workingPolicy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import { sweepScratch } from '../kernel/scratch.ts';
import { DAY_MS } from '../kernel/timers.ts';
import { laneName, lanesFolder } from './lanes/folder.ts';
import { snapshotRefs } from './lanes/keep.ts';
import { Backlog } from './tasks/backlog.ts';
import type { Task } from './tasks/task.ts';
import { isAlive } from './wave/presence.ts';

/** Caches are remade on demand, so they go sooner than records do. */
const CACHE_DAYS = 7;

export interface Collected {
  lanes: number;
  snapshots: number;
  objects: number;
  caches: number;
}

export async function collectGarbageIfDue(project: Project): Promise<void> {
  if (!existsSync(stampPath(project))) writeAtomically(stampPath(project), '');
  await (isOlder(stampPath(project), 1) ? collectGarbage(project) : sweepScratch());
}

/** Removes what can be made again, and the lanes of tasks that landed long ago. The log, verdicts and all unlanded work stay. */
export function collectGarbage(project: Project): Promise<Collected> {
  return withLock(project.lockPath('gc'), async () => {
    const cutOff = new Date(Date.now() - workingPolicy(project.root).limits.keep_days * DAY_MS).toISOString();
    const tasks = new Backlog(project).all();
    const expired = tasks.filter(({ state, since }) => state === 'landed' && since < cutOff);
    const kept = tasks.filter(({ state, since }) => state !== 'landed' || since >= cutOff);
    const transcriptsOf = (some: Task[]) =>
      some.flatMap(({ attempts }) => attempts.flatMap(({ lane }) => lane?.transcript ?? []));
    const expiredTranscripts = new Set(transcriptsOf(expired));
    for (const digest of transcriptsOf(kept)) expiredTranscripts.delete(digest);

    await sweepScratch();
    await forgetDeadWaves(project);
    const collected = {
      lanes: await removeLeftLanes(project),
      snapshots: await dropSnapshots(project, expired),
      caches: await removeUnusedCaches(project),
      objects: sweepStore(project, expiredTranscripts),
    };
    writeAtomically(stampPath(project), '');
    return collected;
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
    for (const path of entriesOf(project.lockPath('')).filter((path) => isOlder(path, 1))) {
      const wave = /\/wave-(\w+)$/.exec(path)?.[1];
      if (wave) isAlive(project, wave);
    }
  });
}

async function dropSnapshots({ repository }: Project, expired: Task[]): Promise<number> {
  if (!repository) return 0;
  const prefixes = new Set(expired.map(({ id }) => snapshotRefs(id)));
  const { text } = await repository.git(['for-each-ref', '--format=%(refname)', 'refs/assay/tasks/']);
  const refs = text.split('\n').filter((ref) => prefixes.has(ref.replace(/\d+$/, '')));
  if (refs.length > 0)
    await repository.git(['update-ref', '--stdin'], { input: refs.map((ref) => `delete ${ref}\n`).join('') });
  return refs.length;
}

async function removeUnusedCaches(project: Project): Promise<number> {
  const caches = [project.memo.folder, homePath('cache', 'setup', project.id)].flatMap(entriesOf);
  const unused = caches.filter((path) => isOlder(path, CACHE_DAYS));
  for (const path of unused) await removeFolder(path);
  return unused.length;
}

/** Keeps whatever a log row or a cached result names, and whatever those name in turn. */
function sweepStore({ store, log, memo }: Project, expired: Set<Digest>): number {
  const unnamed = new Set<string>(store.digests());
  const pending: Digest[] = [];
  const mark = (text: string, except?: Set<Digest>) => {
    for (const [digest] of text.matchAll(/[0-9a-f]{64}/g) as Iterable<[Digest]>) {
      if (!except?.has(digest) && unnamed.delete(digest)) pending.push(digest);
    }
  };
  // Only these rows name a transcript. Elsewhere its digest is a file with the same bytes, such as an empty one.
  for (const line of log.lines())
    mark(line, /"type":"(task\.lane-ended|incident\.recorded)"/.test(line) ? expired : undefined);
  for (const path of entriesOf(memo.folder)) mark(readIfPresent(path)?.toString() ?? '');
  for (const digest of pending) mark(readIfPresent(store.pathOf(digest))?.toString('latin1') ?? '');

  // A new object may be about to be named by a row that is not written yet.
  const paths = [...unnamed].map((digest) => store.pathOf(digest as Digest)).filter((path) => isOlder(path, 1));
  for (const path of paths) rmSync(path, { force: true });
  return paths.length;
}

function stampPath(project: Project): string {
  return join(project.stateDir, 'last-gc');
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function isOlder(path: string, days: number): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < Date.now() - days * DAY_MS;
}
