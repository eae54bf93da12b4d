// A chain shows that no line was changed before a later one. A signed checkpoint in a git ref also pins the end.

import { AssayError, HOW_TO_RESTORE } from '../../util/errors.ts';
import { withLock } from '../../util/locks.ts';
import { sha256 } from '../digest.ts';
import type { CommitId, Repository, TreeId } from '../git/repository.ts';
import { readFileAt, writeBlobs } from '../git/trees.ts';
import type { Project } from '../project.ts';
import { type Envelope, seal } from '../receipts/envelope.ts';
import { signingKey } from '../receipts/keys.ts';
import type { Logged, LogHead } from './chain.ts';
import { extendCopy } from './copy.ts';
import type { Log } from './log.ts';

/** One ref for each log, named by `logIdOf`. Each commit holds one checkpoint, and has the one before as its parent. */
export const CHECKPOINT_REFS = 'refs/assay/checkpoints/';
/** This repository's own latest checkpoint, which still finds its log after the first line was changed. */
export const OWN_CHECKPOINT_REF = 'refs/assay/own-checkpoint';
const CHECKPOINT_FILE = 'checkpoint.json';

export interface CheckpointEvent {
  type: 'log.checkpoint';
  envelope: Envelope;
}

export interface CheckpointPredicate {
  /** The line before the checkpoint's own. */
  head: LogHead;
  time: string;
}

export function logIdOf(firstLine: string): string {
  return sha256(firstLine).slice(0, 16);
}

/** Ends the log with a checkpoint, unless it is empty or ends with one, and keeps that in git. Returns its number. */
export async function anchorLog(project: Project): Promise<number> {
  return withLock(project.lockPath('checkpoint'), async () => {
    const [firstLine] = project.log.lines();
    if (firstLine === undefined) return 0;
    const id = logIdOf(firstLine);
    // A log with another first line has another id, so only the second ref knows of it.
    if (project.repository)
      await requireAnchorHolds(project.repository, project.log, [CHECKPOINT_REFS + id, OWN_CHECKPOINT_REF]);
    const checkpoint = project.log.transaction(() => endWithCheckpoint(project.log, id));
    extendCopy(project, checkpoint.seq);
    if (project.repository) await keepInGit(project.repository, id, JSON.stringify(checkpoint));
    return checkpoint.seq;
  });
}

/** Throws if an older log was put in this one's place. Work would be done twice, and what it has forgotten deleted. */
export async function requireLatestLog({ repository, log }: Project): Promise<void> {
  if (repository) await requireAnchorHolds(repository, log, [OWN_CHECKPOINT_REF]);
}

/** The log line of the checkpoint that a ref or commit holds. */
export async function checkpointAt(repository: Repository, revision: string): Promise<string | undefined> {
  return (await readFileAt(repository, revision as CommitId, CHECKPOINT_FILE))?.toString().trimEnd();
}

/** A new checkpoint on a log that was cut or rewritten would cover that up. */
async function requireAnchorHolds(repository: Repository, log: Log, refs: string[]): Promise<void> {
  const broken: string[] = [];
  for (const ref of refs) {
    const anchored = await checkpointAt(repository, ref);
    const [line] = anchored ? log.lines(JSON.parse(anchored).seq - 1) : [];
    if (line !== anchored) broken.push(ref);
  }
  if (broken.length === 0) return;
  throw new AssayError('log-altered', 'The log no longer holds its last checkpoint: it was cut short or rewritten.', {
    hint: `${HOW_TO_RESTORE} To go on from what is left, run: ${broken.map((ref) => `git update-ref -d ${ref}`).join(' && ')}`,
    exitCode: 1,
  });
}

function endWithCheckpoint(log: Log, id: string): Logged<CheckpointEvent> {
  const head = log.head();
  const last = log.latest<CheckpointEvent>('log.checkpoint');
  if (last?.seq === head.seq) return last;
  const time = new Date().toISOString();
  const subject = [{ name: id, digest: { sha256: head.digest } }];
  const envelope = seal<CheckpointPredicate>(signingKey(), 'checkpoint', subject, { head, time });
  return log.append<CheckpointEvent>({ type: 'log.checkpoint', envelope }, time);
}

async function keepInGit(repository: Repository, id: string, line: string): Promise<void> {
  const ref = CHECKPOINT_REFS + id;
  const parent = await repository.findCommit(ref);
  if (parent && (await checkpointAt(repository, parent)) === line) return;
  const [blob] = await writeBlobs(repository, [Buffer.from(`${line}\n`)]);
  const tree = await repository.git(['mktree'], { input: `100644 blob ${blob}\t${CHECKPOINT_FILE}\n` });
  const message = `Checkpoint at event ${JSON.parse(line).seq}\n`;
  const commit = await repository.commitTree(tree.text as TreeId, parent ? [parent] : [], message);
  const input = `update ${ref} ${commit}\nupdate ${OWN_CHECKPOINT_REF} ${commit}\n`;
  await repository.git(['update-ref', '--stdin'], { input });
}
