import { posix } from 'node:path';
import type { CommitId } from '../../kernel/git/repository.ts';
import { editTree } from '../../kernel/git/trees.ts';
import { contentOf, requireRepository } from '../../kernel/project.ts';
import { addToGitTree, type Files } from '../../kernel/tree.ts';
import { AssayError } from '../../util/errors.ts';
import { WIRING_FILE } from '../names.ts';
import { storeFolder } from '../read/folder.ts';
import type { ModuleSnapshot } from '../read/snapshot.ts';
import type { Workspace } from '../workspace.ts';
import type { SplitProposal } from './proposal.ts';

/** The commit that a split starts from. It must hold the module and the wiring as the folder does. */
export async function startOf({ project, path }: Workspace, folder: string): Promise<CommitId> {
  const repository = requireRepository(project);
  const paths = [folder, WIRING_FILE].map((one) => posix.join(path, one));
  const { text } = await repository.git(['status', '--porcelain', '--untracked-files=all', '--', ...paths]);
  if (!text) return repository.commit('HEAD');
  throw new AssayError('uncommitted', `${folder} or ${WIRING_FILE} has changes that are not committed.`, {
    hint: 'A split is a branch from the last commit, so commit them first.',
  });
}

/** Commits a split on a new branch, and touches no file of the checkout. */
export async function writeBranch(
  { project, path }: Workspace,
  start: CommitId,
  before: ModuleSnapshot,
  { parent, children, wiring }: SplitProposal,
  message: string,
): Promise<{ branch: string; commit: CommitId }> {
  const { repository, store } = contentOf(project);
  const inside = (folder: string, files: Files) =>
    Object.entries(files).map(([name, file]) => [posix.join(path, folder, name), file] as const);
  const added = [
    ...inside(before.folder, parent.snapshot.artifact.files),
    ...children.flatMap(({ node, files }) => inside(node.folder, storeFolder(store, files))),
    ...inside('', { [WIRING_FILE]: { digest: store.put(wiring) } }),
  ];
  const removed = inside(before.folder, before.artifact.files).map(([name]): [string, undefined] => [name, undefined]);
  const rest = await editTree(repository, await repository.treeOf(start), removed);
  const commit = await repository.commitTree(
    await addToGitTree({ repository, store }, rest, Object.fromEntries(added)),
    [start],
    message,
  );
  const branch = `assay/split-${parent.node.name}-${commit.slice(0, 7)}`;
  await repository.setRef(`refs/heads/${branch}`, commit);
  return { branch, commit };
}
