import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { foldersAbove } from '../../kernel/files.ts';
import type { Repository, TreeId } from '../../kernel/git/repository.ts';
import { diffTrees, editTree, type GitEntry, withContents, writeBlobs } from '../../kernel/git/trees.ts';
import type { PathTest } from '../../kernel/globs.ts';
import { withScratch } from '../../kernel/scratch.ts';

export interface Replayed {
  /** Holds `onto`'s version of each path that conflicts or is stale. */
  tree: TreeId;
  conflicts: string[];
  /** Generated files that both sides changed. They must be made again. */
  stale: string[];
}

/**
 * Applies the change from `base` to `changed` on another tree, by a three-way merge of each file that both touched.
 * Git's own merge is not used: attributes can tell it to take one side, or to run a program on the host.
 */
export async function replay(
  repository: Repository,
  base: TreeId,
  changed: TreeId,
  onto: TreeId,
  isGenerated: PathTest,
): Promise<Replayed> {
  if (base === onto) return { tree: changed, conflicts: [], stale: [] };
  const [ours, moved] = await Promise.all([diffTrees(repository, base, changed), diffTrees(repository, base, onto)]);
  const theirs = new Map(moved.map(({ path, after }) => [path, after]));
  const theirFolders = new Set(moved.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
  const result: Replayed = { tree: onto, conflicts: [], stale: [] };
  const edits: [string, GitEntry | undefined][] = [];

  for (const { path, before, after } of ours) {
    const other = theirs.get(path);
    if (after && (theirFolders.has(path) || foldersAbove(path).some((folder) => theirs.get(folder))))
      result.conflicts.push(path);
    else if (!theirs.has(path)) edits.push([path, after]);
    else if (isGenerated(path)) result.stale.push(path);
    else if (other?.id !== after?.id || other?.mode !== after?.mode) {
      const merged = before && after && other && (await mergeFile(repository, before, after, other));
      if (merged) edits.push([path, merged]);
      else result.conflicts.push(path);
    }
  }
  return { ...result, tree: await editTree(repository, onto, edits) };
}

async function mergeFile(
  repository: Repository,
  base: GitEntry,
  ours: GitEntry,
  theirs: GitEntry,
): Promise<GitEntry | undefined> {
  const sides = [ours, base, theirs];
  if (sides.some(({ mode }) => mode === 'link' || mode === 'submodule')) return undefined;
  const blobs = await withContents(repository, sides);
  const merged = await withScratch('merge', (folder) => {
    const paths = blobs.map(({ content }, index) => {
      writeFileSync(join(folder, String(index)), content);
      return join(folder, String(index));
    });
    // Its exit code counts the conflicts, and is 255 for a binary file.
    return repository.git(['merge-file', '--stdout', '--quiet', ...paths], {
      allow: Array.from({ length: 256 }, (_, code) => code),
    });
  });
  const [id] = merged.code === 0 ? await writeBlobs(repository, [merged.bytes]) : [];
  return id && { id, mode: ours.mode === base.mode ? theirs.mode : ours.mode };
}
