// The two ways on from a lost log. Each sets aside what is there, and deletes nothing.
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { laneName, lanesFolder } from '../agents/lane/folder.ts';
import { refsUnder } from '../kernel/git/refs.ts';
import { homePath } from '../kernel/home.ts';
import { verifyChain } from '../kernel/log/chain.ts';
import {
  anchorLog,
  CHECKPOINT_REFS,
  checkpointAt,
  logIdOf,
  OWN_CHECKPOINT_REF,
  requireLatestLog,
} from '../kernel/log/checkpoints.ts';
import { linesOfCopy } from '../kernel/log/copy.ts';
import { Log } from '../kernel/log/log.ts';
import { LOG_FILE } from '../kernel/log/open.ts';
import { type Project, whoIsAsking } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { AssayError, asAssayError } from '../util/errors.ts';
import { withLock } from '../util/locks.ts';
import { isAlive, knownWaves } from './wave/lock.ts';

export interface Replaced {
  lines: number;
  /** When the last of them was written. */
  until?: string;
  /** The folders and refs that hold what was set aside. */
  setAside: string[];
}

/** Without `exported`, from the copy that each checkpoint extends. */
export async function restoreLog(project: Project, exported: string[] | undefined, older = false): Promise<Replaced> {
  const lines = exported ?? linesOfCopy(project);
  const refuse = (message: string, hint: string) => new AssayError('cannot-restore', message, { hint, exitCode: 1 });
  const otherwise = 'Name an export with `assay log restore FILE`, or begin again with `assay log restart`.';
  if (lines.length === 0) throw refuse('Assay has no copy of this log.', otherwise);
  const chain = verifyChain(lines);
  if (!chain.valid) throw refuse(`That copy of the log is broken at line ${chain.line}: ${chain.problem}.`, otherwise);
  if (await isWholeTo(project, lines.length))
    throw refuse('The log is whole, and that copy would add nothing.', '`assay log restart` sets it aside.');
  const anchor = project.repository && (await checkpointAt(project.repository, OWN_CHECKPOINT_REF));
  const isLatest = !anchor || lines.includes(anchor);
  const lacking = 'That copy lacks the last checkpoint that was made here.';
  if (!isLatest && !older) throw refuse(lacking, 'To go on from it all the same, add --older.');
  return replaceLog(project, lines, isLatest ? [] : [OWN_CHECKPOINT_REF, CHECKPOINT_REFS + logIdOf(lines[0] ?? '')]);
}

export function restartLog(project: Project): Promise<Replaced> {
  return replaceLog(project, [], [OWN_CHECKPOINT_REF]);
}

async function isWholeTo(project: Project, seq: number): Promise<boolean> {
  try {
    await requireLatestLog(project);
    const chain = verifyChain(project.log.lines());
    return chain.valid && chain.head.seq >= seq && project.log.isIntact();
  } catch (error) {
    if (/^log-(lost|altered)$/.test(asAssayError(error)?.code ?? '')) return false;
    throw error;
  }
}

function replaceLog(project: Project, lines: string[], staleRefs: string[]): Promise<Replaced> {
  return withLock(project.lockPath('recovery'), async () => {
    if (knownWaves(project).some((wave) => isAlive(project, wave)))
      throw new AssayError('wave-running', 'A wave is running.', { hint: 'Stop it first.', exitCode: 1 });
    const { stateDir, store } = project;
    const name = new Date().toISOString().replaceAll(':', '-');
    const [folder, lanes] = [join(stateDir, 'set-aside', name), homePath('state', 'set-aside', project.id, name)];
    const refs = await setRefsAside(project, `refs/assay/set-aside/${name}/`, staleRefs);
    project.close();
    move(stateDir, folder, (file) => file.startsWith(LOG_FILE));

    const log = new Log(join(stateDir, LOG_FILE));
    log.refill(lines);
    log.close();
    // Lines that were lost may have named any of these, and gc keeps what the log names.
    const kept = store.putJson(store.digests());
    const type = lines.length > 0 ? 'log.restored' : 'log.restarted';
    project.log.append({ type, by: await whoIsAsking(project), kept });

    // The ids of forgotten tasks will be given out again.
    const known = new Backlog(project).unsettled().map(({ id, attempts }) => laneName(id, attempts.length));
    const isForgotten = (file: string) => !known.includes(file.replace(/\.jsonl$/, ''));
    move(join(stateDir, 'transcripts'), join(folder, 'transcripts'), isForgotten);
    move(lanesFolder(project), lanes, isForgotten);
    await anchorLog(project);
    const until = JSON.parse(lines.at(-1) ?? '{}').time;
    return { lines: lines.length, until, setAside: [...[folder, lanes].filter((path) => existsSync(path)), ...refs] };
  });
}

/** The tasks' snapshots are copied there, and the stale refs moved. */
async function setRefsAside({ repository }: Project, prefix: string, stale: string[]): Promise<string[]> {
  if (!repository) return [];
  const steps = [...(await refsUnder(repository, 'refs/assay/'))].flatMap(([name, commit]) => {
    const copy = `create ${prefix}${name} ${commit}\n`;
    if (stale.includes(`refs/assay/${name}`)) return [copy, `delete refs/assay/${name}\n`];
    return name.startsWith('tasks/') ? copy : [];
  });
  await repository.git(['update-ref', '--stdin'], { input: steps.join('') });
  return steps.length > 0 ? [prefix] : [];
}

function move(from: string, to: string, isWanted: (name: string) => boolean): void {
  for (const name of (existsSync(from) ? readdirSync(from) : []).filter(isWanted)) {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    renameSync(join(from, name), join(to, name));
  }
}
