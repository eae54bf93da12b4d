import { chmodSync, existsSync, realpathSync, rmSync } from 'node:fs';
import type { AgentEnding } from '../../agents/agent.ts';
import { readIfPresent, removeFolder } from '../../kernel/files.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { matchGlobs } from '../../kernel/globs.ts';
import { heldoutPaths, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { startOf } from '../tasks/contract.ts';
import type { Attempt, Snapshot, Task } from '../tasks/task.ts';
import { laneFolder } from './folder.ts';
import { readSafely } from './read-safely.ts';
import { type Taken, takeSnapshot } from './snapshot.ts';
import { liveTranscriptPath } from './transcript.ts';

export const GIVE_UP_FILE = 'give-up.txt';
const MAX_REASON_BYTES = 64 * 1024;

export function snapshotRefs(task: string): string {
  return `refs/assay/tasks/${task}/`;
}

/** A ref keeps the work from git's own garbage collection. */
export async function keepSnapshot(
  repository: Repository,
  { task, attempt, base }: { task: string; attempt: number; base: CommitId },
  taken: Taken,
): Promise<Snapshot> {
  const commit = await repository.commitTree(taken.tree, [base], `Task ${task}, attempt ${attempt}\n`);
  await repository.setRef(`${snapshotRefs(task)}${attempt}`, commit);
  return { commit, ...taken };
}

/** What is in the lane now. Undefined if it was never filled, or has been deleted. */
export async function readLane(project: Project, task: Task, attempt: Attempt): Promise<Taken | undefined> {
  const { work, ready } = laneFolder(project, task.id, attempt.number);
  const isWhole = () => existsSync(ready) && existsSync(work);
  if (!isWhole()) return undefined;
  // An agent can take away the right to read its own folder.
  chmodSync(work, 0o700);
  const repository = requireRepository(project);
  const policy = await policyAt(repository, attempt.base);
  const [isHeldout, isDependency] = [heldoutPaths(policy), matchGlobs(policy.setup.outputs)];
  const start = await startOf(project, task, attempt);
  const taken = await takeSnapshot(repository, work, start, (path) => isHeldout(path) || isDependency(path));
  // A folder that went during the walk would read as an agent that deleted everything.
  return isWhole() ? taken : undefined;
}

export interface LaneReport {
  ending: AgentEnding;
  claim?: string;
  model?: string;
  redact?(text: string): string;
}

/** Records a dead lane's work and words, and only then removes it. Recovery ends a lane this way too. */
export async function closeLane(project: Project, task: Task, attempt: Attempt, report: LaneReport): Promise<Task> {
  const { store } = project;
  const folder = laneFolder(project, task.id, attempt.number);
  const taken = await readLane(project, task, attempt);
  const place = { task: task.id, attempt: attempt.number, base: attempt.base };
  const snapshot = taken && (await keepSnapshot(requireRepository(project), place, taken));
  const transcriptPath = liveTranscriptPath(project, task.id, attempt.number);
  const transcript = readIfPresent(transcriptPath);
  const gaveUp =
    taken &&
    report.redact &&
    readSafely(realpathSync(folder.root), `outbox/${GIVE_UP_FILE}`, MAX_REASON_BYTES)?.toString();
  const lost = !snapshot && report.ending.kind !== 'interrupted';

  const closed = new Backlog(project).record({
    type: 'task.lane-ended',
    task: task.id,
    ending: lost ? { kind: 'error', message: "The lane's folder was deleted while the agent worked." } : report.ending,
    snapshot,
    model: report.model,
    transcript: transcript && store.put(transcript),
    claim: report.claim ? store.put(report.claim) : undefined,
    gaveUp: gaveUp === undefined ? undefined : store.put(report.redact?.(gaveUp.trim()) || 'It gave no reason.'),
  });
  rmSync(transcriptPath, { force: true });
  await removeFolder(folder.root);
  return closed;
}
