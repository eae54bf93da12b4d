import { isAttributesFile, withAttributes } from '../kernel/git/attributes.ts';
import { mergeTrees } from '../kernel/git/merge.ts';
import type { Repository, TreeId } from '../kernel/git/repository.ts';
import { type Change, diffTrees, editTree, listTree } from '../kernel/git/trees.ts';
import type { PathTest } from '../util/globs.ts';

export interface Replayed {
  /** Holds `onto`'s version of each path that is stale. After a conflict, it is `onto`. */
  tree: TreeId;
  conflicts: string[];
  /** Generated files that both sides changed. They must be made again. */
  stale: string[];
  /** It followed a rename, and so changes a path that its verdict knew nothing of. */
  isDisplaced?: boolean;
}

/** Applies the change from `base` to `changed` on another tree. The attributes are those of `target`. */
export async function replay(
  repository: Repository,
  base: TreeId,
  changed: TreeId,
  onto: TreeId,
  isGenerated: PathTest,
  target = onto,
): Promise<Replayed> {
  if (base === onto) return { tree: changed, conflicts: [], stale: [] };
  const [ours, moved] = await Promise.all([diffTrees(repository, base, changed), diffTrees(repository, base, onto)]);
  const theirs = new Set(moved.map(({ path }) => path));
  const refiltered = [...theirs].some(isAttributesFile) ? await withNewFilter(repository, base, onto, ours) : [];
  if (refiltered.length > 0) return { tree: onto, conflicts: refiltered, stale: [] };

  const stale = ours.filter(({ path }) => theirs.has(path) && isGenerated(path));
  const handWritten = await editTree(
    repository,
    changed,
    stale.map(({ path, before }) => [path, before]),
  );
  const { tree, conflicts } = await mergeTrees(repository, { base, ours: onto, theirs: handWritten }, target);
  const own = new Set(ours.map(({ path }) => path));
  const isDisplaced =
    moved.some(({ after }) => !after) && (await diffTrees(repository, onto, tree)).some(({ path }) => !own.has(path));
  return { tree, conflicts, stale: stale.map(({ path }) => path), isDisplaced };
}

/** Files that were stored before their path got the filter that it has now. They would land in plain text. */
async function withNewFilter(repository: Repository, base: TreeId, onto: TreeId, changes: Change[]): Promise<string[]> {
  const paths = changes.filter(({ after }) => after && after.mode !== 'link').map(({ path }) => path);
  const filtersAt = async (tree: TreeId) =>
    withAttributes(repository, await listTree(repository, tree), (attributes) => attributes.filtersOf(paths));
  const [before, now] = await Promise.all([filtersAt(base), filtersAt(onto)]);
  return paths.filter((path) => before.get(path) !== now.get(path));
}
