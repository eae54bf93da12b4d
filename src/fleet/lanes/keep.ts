import { DISPUTE_FILE, GIVE_UP_FILE, MESSAGE_FILE, type Proposal, QUESTION_FILE } from '../../agents/assignment.ts';
import { readWork } from '../../agents/lane/files.ts';
import { isFilled, type LaneFolder, laneFolder, laneName, removeLane } from '../../agents/lane/folder.ts';
import type { LaneTree } from '../../agents/lane/stage.ts';
import type { Stray } from '../../agents/lane/strays.ts';
import { storeTranscript, transcriptAt } from '../../agents/lane/transcript.ts';
import { sightingsIn } from '../../agents/trajectory/trajectory.ts';
import { listing } from '../../judge/exam/lists.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { editTree } from '../../kernel/git/trees.ts';
import { contentOf, type Project, requireRepository } from '../../kernel/project.ts';
import { maskSecrets } from '../../rules/gates/secrets.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { type LaneStart, startOf } from '../../tasks/contract.ts';
import { policyFor } from '../../tasks/destination.ts';
import type { Attempt, LaneResult, Snapshot, Task } from '../../tasks/task.ts';
import { wholeLines } from './transcript.ts';

const MAX_QUESTION_LENGTH = 4000;

type LaneEnd = Partial<Proposal> & Pick<Proposal, 'ending'>;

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
  return (await workIn(project, task, attempt, { isDead: false }))?.taken;
}

/** Closes a lane that gave no proposal, because its wave died or met an error. */
export async function salvageLane(project: Project, task: Task, attempt: Attempt): Promise<void> {
  const work = await workIn(project, task, attempt, { isDead: true });
  const path = folderOf(project, task, attempt).transcript;
  // The next lane goes on from this work, so a crash must not wash it clean.
  const sightings =
    work && attempt.stage === 'impl'
      ? await sightingsIn(wholeLines(transcriptAt(path)), requireRepository(project), work.taken.tree, task.prompt)
      : undefined;
  const transcript = storeTranscript(project.store, path);
  await closeLane(project, task, attempt, { ending: { kind: 'interrupted' }, work, transcript, sightings });
}

/** Records a dead lane's work and words, and only then removes it. */
export async function closeLane(project: Project, task: Task, attempt: Attempt, left: LaneEnd): Promise<LaneResult> {
  const lane = await recordLane(project, task, attempt, await asItsOwn(project, task, attempt, left));
  await removeLane(folderOf(project, task, attempt));
  return lane;
}

/** Less the exam's files, and with all that was seen on the way to the work that it went on from. */
async function asItsOwn(project: Project, task: Task, attempt: Attempt, left: LaneEnd): Promise<LaneEnd> {
  const seen = task.attempts.find(({ number }) => number === attempt.from?.attempt)?.lane?.sightings;
  const sightings = seen ? [...project.store.getJson(seen), ...(left.sightings ?? [])] : left.sightings;
  if (!left.work || !attempt.exam) return { ...left, sightings };
  const { shown } = await startOf(project, task, attempt);
  return { ...left, sightings, work: { ...left.work, taken: await ownWork(project, left.work.taken, shown) } };
}

/** The exam's files are the examiner's, whatever a worker did to its copies. */
export async function ownWork(project: Project, taken: LaneTree, shown: LaneStart['shown']): Promise<LaneTree> {
  const unlisted = await listing(contentOf(project), taken.tree, shown.lists, [], shown.files);
  const removals = shown.files.map((path): [string, undefined] => [path, undefined]);
  return { ...taken, tree: await editTree(requireRepository(project), unlisted, removals) };
}

export async function recordLane(project: Project, task: Task, attempt: Attempt, left: LaneEnd): Promise<LaneResult> {
  const { ending, work, model, transcript, claim, outbox, sightings } = left;
  const place = { task: task.id, attempt: attempt.number, base: attempt.base };
  const isLost = !work && ending.kind !== 'interrupted';
  const keepNote = (name: typeof GIVE_UP_FILE | typeof DISPUTE_FILE) => {
    const note = work && outbox?.[name];
    return note === undefined ? undefined : project.store.put(note.trim() || 'It gave no reason.');
  };
  const message = outbox?.[MESSAGE_FILE];
  const lane: LaneResult = {
    ending: isLost ? { kind: 'error', message: "The lane's folder was deleted while the agent worked." } : ending,
    snapshot: work && (await keepSnapshot(requireRepository(project), place, work.taken, work.aside)),
    model,
    transcript,
    claim: claim ? project.store.put(claim) : undefined,
    sightings: sightings && project.store.putJson(sightings),
    gaveUp: keepNote(GIVE_UP_FILE),
    dispute: keepNote(DISPUTE_FILE),
    question: await questionIn(outbox),
    message: message ? project.store.put(await maskSecrets(message)) : undefined,
  };
  new Backlog(project).record({ type: 'task.lane-ended', task: task.id, ...lane });
  return lane;
}

/** It goes into the log, a notice and the examiner's brief, so it is short and holds no secret. */
export async function questionIn(outbox: Proposal['outbox'] = {}): Promise<string | undefined> {
  const text = outbox[QUESTION_FILE]?.trim();
  if (!text) return undefined;
  const safe = await maskSecrets(text);
  return safe.length > MAX_QUESTION_LENGTH ? `${safe.slice(0, MAX_QUESTION_LENGTH)}…` : safe;
}

function folderOf(project: Project, task: Task, attempt: Attempt): LaneFolder {
  return laneFolder(project, laneName(task.id, attempt.number));
}

async function workIn(project: Project, task: Task, attempt: Attempt, state: { isDead: boolean }) {
  const folder = folderOf(project, task, attempt);
  if (!isFilled(folder)) return undefined;
  const policy = await policyFor(requireRepository(project), task, attempt.base);
  return readWork({ project, policy }, folder, (await startOf(project, task, attempt)).tree, state);
}
