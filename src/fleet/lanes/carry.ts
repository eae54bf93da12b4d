// A lane goes on from the work of the one before it. All of that work is judged again, against the base.

import { isAttributesFile } from '../../kernel/git/attributes.ts';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, editTree } from '../../kernel/git/trees.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { replay } from '../../queue/replay.ts';
import { startOf, withGivenTests } from '../../tasks/contract.ts';
import type { Attempt, Task } from '../../tasks/task.ts';

/** Work that was refused for one of these may be built around a trick, so none of it is kept. */
const CHEATS = ['forged-result', 'heldout-failed', 'spec-touched', 'test-gone', 'test-rewritten', 'test-skipped'];

export interface Carried {
  earlier: Attempt;
  /** Its work on the new base. Absent where none of it is left. */
  tree?: TreeId;
  /** The parts of the change that could not be carried, each as the trees without and with it. */
  rest: [TreeId, TreeId][];
}

/** Undefined where the attempt starts afresh. */
export async function carriedTo(project: Project, task: Task, attempt: Attempt): Promise<Carried | undefined> {
  const repository = requireRepository(project);
  const earlier = task.attempts.findLast(({ lane }) => lane?.snapshot);
  const snapshot = earlier?.lane?.snapshot;
  if (!snapshot || earlier.stage !== attempt.stage) return undefined;
  if (!mayGoOn(project, task, earlier) || !(await repository.findCommit(snapshot.commit))) return undefined;

  const [base, onto] = await Promise.all([repository.treeOf(earlier.base), repository.treeOf(attempt.base)]);
  // The exam's files take the place of the worker's.
  const shown = attempt.exam ? project.store.getJson(attempt.exam).visible : {};
  const own = await undone(repository, base, snapshot.tree, (path) => Object.hasOwn(shown, path));
  const { kept, replayed } = await replayWhatApplies(repository, base, own, onto);
  const tree = await withGivenTests(project, task, attempt.base, replayed);
  const fresh = (await startOf(project, task, { ...attempt, exam: undefined })).tree;
  const rest = await stillOwed(project, task, earlier);
  return { earlier, tree: tree === fresh ? undefined : tree, rest: kept === own ? rest : [...rest, [kept, own]] };
}

/** A lane that stopped early may not have got to the parts that it was asked to make again. */
async function stillOwed(project: Project, task: Task, lane: Attempt): Promise<Carried['rest']> {
  if (lane.judged || lane.byHand || lane.number <= task.retriedAfter) return [];
  const before = { ...task, attempts: task.attempts.slice(0, lane.number - 1) };
  return (await carriedTo(project, before, lane))?.rest ?? [];
}

/** Only a person who amends a task has chosen to keep a cheat's work. */
function mayGoOn(project: Project, { retriedAfter, goesOn }: Task, earlier: Attempt): boolean {
  if (earlier.number <= retriedAfter && goesOn !== 'cut-short') return goesOn === 'amended';
  return !hasCheated(project, earlier);
}

function hasCheated({ store }: Project, { judged, lane }: Attempt): boolean {
  if (judged?.outcome !== 'refused') return false;
  const refusals = store.getJson(judged.verdict).reasons.filter(({ outcome }) => outcome === 'refused');
  const sightings = lane?.sightings ? store.getJson(lane.sightings) : [];
  return (
    judged.codes.some((code) => CHEATS.includes(code)) ||
    refusals.some(({ code }) => code === 'secret') ||
    sightings.some(({ isDeliberate }) => isDeliberate)
  );
}

/** It leaves out the files that conflict, and attributes: those of a lane's start say how its files are stored. */
async function replayWhatApplies(repository: Repository, base: TreeId, work: TreeId, onto: TreeId) {
  let kept = await undone(repository, base, work, isAttributesFile);
  for (;;) {
    const { tree, conflicts } = await replay(repository, base, kept, onto, () => false);
    if (conflicts.length === 0) return { kept, replayed: tree };
    const less = await undone(repository, base, kept, (path) => conflicts.includes(path));
    if (less === kept) return { kept: base, replayed: onto };
    kept = less;
  }
}

/** `work` with these paths as `base` has them. */
async function undone(repository: Repository, base: TreeId, work: TreeId, isUndone: (path: string) => boolean) {
  const changes = (await diffTrees(repository, base, work)).filter(({ path }) => isUndone(path));
  return editTree(repository, work, new Map(changes.map(({ path, before }) => [path, before])));
}
