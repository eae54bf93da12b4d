import { chmodSync, existsSync, realpathSync, rmSync } from 'node:fs';
import type { AgentEnding } from '../../agents/agent.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { heldoutPaths, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { readLeft } from '../../sandbox/left.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { startOf } from '../../tasks/contract.ts';
import type { Attempt, Snapshot, Task } from '../../tasks/task.ts';
import { readIfPresent, removeFolder } from '../../util/files.ts';
import { matchGlobs } from '../../util/globs.ts';
import { laneFolder } from './folder.ts';
import { takeSnapshot } from './snapshot.ts';
import type { LaneTree } from './stage.ts';
import { chooseWork, findStrays, type Stray, usedGit } from './strays.ts';
import { liveTranscriptPath, transcriptAt } from './transcript.ts';

export const GIVE_UP_FILE = 'give-up.txt';
const MAX_REASON_BYTES = 64 * 1024;

export function snapshotRefs(task: string): string {
  return `refs/assay/tasks/${task}/`;
}

/** A ref keeps the work from git's own garbage collection. */
export async function keepSnapshot(
  repository: Repository,
  { task, attempt, base }: { task: string; attempt: number; base: CommitId },
  taken: LaneTree,
  strays: Stray[] = [],
): Promise<Snapshot> {
  const commit = await repository.commitTree(taken.tree, [base], `Task ${task}, attempt ${attempt}\n`);
  await repository.setRef(`${snapshotRefs(task)}${attempt}`, commit);
  const aside: Snapshot['aside'] = [];
  for (const { name, tree } of strays) {
    const kept = await repository.commitTree(tree, [base], `Task ${task}, attempt ${attempt}: ${name}\n`);
    await repository.setRef(`${snapshotRefs(task)}${attempt}-aside-${aside.length + 1}`, kept);
    aside.push({ name, commit: kept });
  }
  return { commit, ...taken, ...(aside.length > 0 && { aside }) };
}

/** What is in the lane's folder now. Undefined if it was never filled, or has been deleted. */
export async function readLane(project: Project, task: Task, attempt: Attempt): Promise<LaneTree | undefined> {
  return (await readWork(project, task, attempt, { isDead: false }))?.taken;
}

async function readWork(project: Project, task: Task, attempt: Attempt, { isDead }: { isDead: boolean }) {
  const { work, ready } = laneFolder(project, task.id, attempt.number);
  const isWhole = () => existsSync(ready) && existsSync(work);
  if (!isWhole()) return undefined;
  // An agent can take away the right to read its own folder.
  chmodSync(work, 0o700);
  const repository = requireRepository(project);
  const policy = await policyAt(repository, attempt.base);
  const [isHeldout, isDependency] = [heldoutPaths(policy), matchGlobs(policy.setup.outputs)];
  const start = await startOf(project, task, attempt);
  const converted = JSON.parse(readIfPresent(ready)?.toString() || '[]');
  const read = (folder: string) =>
    takeSnapshot(repository, folder, start, (path) => isHeldout(path) || isDependency(path), converted);
  const taken = await read(work);
  const strays = isDead && usedGit(work) ? await findStrays(await openSandbox(project, policy), work, read) : [];
  // A folder that went during the walk would read as an agent that deleted everything.
  return isWhole() ? chooseWork(repository, start, taken, strays) : undefined;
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
  const { taken, aside } = (await readWork(project, task, attempt, { isDead: true })) ?? {};
  const place = { task: task.id, attempt: attempt.number, base: attempt.base };
  const snapshot = taken && (await keepSnapshot(requireRepository(project), place, taken, aside));
  const transcriptPath = liveTranscriptPath(project, task.id, attempt.number);
  const transcript = transcriptAt(transcriptPath);
  const gaveUp =
    taken &&
    report.redact &&
    readLeft(realpathSync(folder.root), `outbox/${GIVE_UP_FILE}`, MAX_REASON_BYTES).content?.toString();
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
