import { type Lists, listing } from '../judge/exam/lists.ts';
import type { Submission } from '../judge/verdict.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { requireStored } from '../kernel/git/stored.ts';
import { diffTrees, listTree } from '../kernel/git/trees.ts';
import { contentOf, type Project, requireRepository } from '../kernel/project.ts';
import type { Stored } from '../kernel/store.ts';
import { addToGitTree, type Files, storeGitFiles } from '../kernel/tree.ts';
import { type Attempt, type Snapshot, specOf, type Task } from './task.ts';

export function filesOf(project: Project, stored: Stored<Files> | undefined): Files {
  return stored ? project.store.getJson(stored) : {};
}

/** Files of the user's, as `git add` would store them on this base. Remembered, since a filter may never answer twice alike. */
export async function asStored(project: Project, files: Files, base: CommitId): Promise<Files> {
  const key = { storedForm: files, base };
  const known = Object.keys(files).length === 0 ? files : project.memo.get<Files>(key);
  if (known) return known;
  const repository = requireRepository(project);
  const working = Object.entries(files).map(([path, { digest }]) => ({ path, content: project.store.get(digest) }));
  const ids = await requireStored(repository, await repository.treeOf(base), working);
  const stored = await storeGitFiles(
    contentOf(project),
    [...ids].map(([path, id]) => ({ path, id, mode: files[path]?.executable ? 'executable' : 'file' })),
  );
  project.memo.set(key, stored);
  return stored;
}

/** The base with the tests that the user gave. */
export async function givenTreeOf(project: Project, task: Task, base: CommitId): Promise<TreeId> {
  return withGivenTests(project, task, base, await requireRepository(project).treeOf(base));
}

export async function withGivenTests(project: Project, task: Task, base: CommitId, tree: TreeId): Promise<TreeId> {
  return addToGitTree(contentOf(project), tree, await asStored(project, filesOf(project, task.tests), base));
}

/** What a worker's lane begins as. `shown` are the exam's files there, which are no part of its work. */
export interface LaneStart {
  tree: TreeId;
  shown: { files: string[]; lists?: Lists };
}

/** Without earlier work to go on from, IMPL starts from the very tree that SPEC produced. */
export async function startOf(project: Project, task: Task, attempt: Attempt): Promise<LaneStart> {
  const spec = attempt.stage === 'impl' ? specOf(task)?.lane?.snapshot : undefined;
  const { tree } = attempt.from ?? spec ?? { tree: await givenTreeOf(project, task, attempt.base) };
  return withShownTests(project, attempt.exam, tree);
}

export async function withShownTests(project: Project, exam: Task['exam'], tree: TreeId): Promise<LaneStart> {
  if (!exam) return { tree, shown: { files: [] } };
  const taken = await listTree(requireRepository(project), tree);
  const { visible, lists } = project.store.getJson(exam);
  const given = Object.entries(visible).filter(([path]) => !taken.has(path));
  const [content, files] = [contentOf(project), given.map(([path]) => path)];
  const laid = await addToGitTree(content, tree, Object.fromEntries(given));
  return { tree: await listing(content, laid, lists, files), shown: { files, lists } };
}

/** The tests that the user gave, and those that the SPEC stage wrote. */
export async function visibleTestsOf(project: Project, task: Task): Promise<Files> {
  const spec = specOf(task);
  const base = task.attempts.at(-1)?.base;
  const given = base ? await asStored(project, filesOf(project, task.tests), base) : filesOf(project, task.tests);
  if (!spec?.lane?.snapshot) return given;
  const changes = await diffTrees(requireRepository(project), spec.base, spec.lane.snapshot.tree);
  const written = changes.flatMap(({ path, after }) => (after ? { ...after, path } : []));
  return { ...given, ...(await storeGitFiles(contentOf(project), written)) };
}

export async function submissionOf(
  project: Project,
  task: Task,
  { base }: Attempt,
  snapshot: Pick<Snapshot, 'tree' | 'omitted'>,
): Promise<Submission> {
  const { owns, mayEdit, proof } = task.options;
  const tests = await visibleTestsOf(project, task);
  return {
    base,
    candidate: snapshot.tree,
    omitted: snapshot.omitted,
    tests,
    heldout: filesOf(project, task.heldout),
    owns,
    mayEdit,
    proof,
    exam: task.exam && project.store.getJson(task.exam),
  };
}
