import type { Submission } from '../../judge/verdict.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, readBlobs } from '../../kernel/git/trees.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import type { Stored } from '../../kernel/store.ts';
import { addToGitTree, type Files, type StoredFile } from '../../kernel/tree.ts';
import { type Attempt, type Snapshot, specOf, type Task } from './task.ts';

export function filesOf(project: Project, stored: Stored<Files> | undefined): Files {
  return stored ? project.store.getJson(stored) : {};
}

/** The tree that an attempt starts from. IMPL starts only from the very tree that SPEC produced. */
export async function startOf(project: Project, task: Task, attempt: Attempt): Promise<TreeId> {
  const spec = attempt.stage === 'impl' && specOf(task)?.lane?.snapshot;
  if (spec) return spec.tree;
  return addToGitTree(project, await requireRepository(project).treeOf(attempt.base), filesOf(project, task.tests));
}

/** The tests that the user gave, and those that the SPEC stage wrote. */
export async function visibleTestsOf(project: Project, task: Task): Promise<Files> {
  const spec = specOf(task);
  const given = filesOf(project, task.tests);
  if (!spec?.lane?.snapshot) return given;
  const repository = requireRepository(project);
  const written = (await diffTrees(repository, spec.base, spec.lane.snapshot.tree)).flatMap(({ path, after }) =>
    after?.mode === 'file' || after?.mode === 'executable' ? [{ path, ...after }] : [],
  );
  const blobs = await readBlobs(
    repository,
    written.map(({ id }) => id),
  );
  const stored = written.map(({ path, mode }, index): [string, StoredFile] => [
    path,
    { digest: project.store.put(blobs[index] ?? ''), ...(mode === 'executable' && { executable: true }) },
  ]);
  return { ...given, ...Object.fromEntries(stored) };
}

export async function submissionOf(
  project: Project,
  task: Task,
  { base }: Attempt,
  snapshot: Snapshot,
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
  };
}
