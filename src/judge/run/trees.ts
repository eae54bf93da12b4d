import { digestOf } from '../../kernel/digest.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { editTree, type Listing, listTree, readListed } from '../../kernel/git/trees.ts';
import type { Content, Files } from '../../kernel/tree.ts';
import { remembered } from '../../util/collections.ts';
import type { PathTest } from '../../util/globs.ts';

/** A tree to run checks on. Held-out tests are only ever in `files`, and so never in a sandbox's git objects. */
export interface TestTree {
  git: TreeId;
  files?: Files;
}

export type TreeReader = ReturnType<typeof treeReader>;

/** Reads trees, and asks git nothing twice. */
export function treeReader({ repository, store }: Content) {
  const [listings, edits] = [new Map<TreeId, Promise<Listing>>(), new Map<string, Promise<TreeId>>()];
  const list = (tree: TreeId) => remembered(listings, tree, () => listTree(repository, tree));
  return {
    list,
    async without(tree: TreeId, unwanted: PathTest): Promise<TreeId> {
      const listing = [...(await list(tree))];
      const paths = listing.map(([path]) => path).filter(unwanted);
      const removals = paths.map((path): [string, undefined] => [path, undefined]);
      const rest = await remembered(edits, digestOf([tree, paths]), () => editTree(repository, tree, removals));
      remembered(listings, rest, async () => new Map(listing.filter(([path]) => !unwanted(path))));
      return rest;
    },
    /** Those of these paths that the tree has, as text. */
    async read({ git, files = {} }: TestTree, paths: string[]): Promise<Map<string, string>> {
      const stored = Object.entries(files).filter(([path]) => paths.includes(path));
      const inGit = await readListed(repository, await list(git), paths);
      return new Map([
        ...inGit.map(({ path, content }) => [path, String(content)] as const),
        ...stored.map(([path, { digest }]) => [path, String(store.get(digest))] as const),
      ]);
    },
  };
}
