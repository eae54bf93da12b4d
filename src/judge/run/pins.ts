import { posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { allOf } from '../../languages/languages.ts';
import { pinFiles, versionIn } from '../../languages/shared/pin.ts';
import { folderOf } from '../../util/shell.ts';
import type { TreeReader } from './trees.ts';

export interface Pinned {
  program: string;
  version: string;
  file: string;
}

/** The versions that a tree names, at its root or else in the folder of a check. */
export async function pinsOf(trees: TreeReader, git: TreeId, { check }: Policy): Promise<Pinned[]> {
  const folders = [...new Set(['.', ...check.map(({ run }) => folderOf(run))])];
  const listing = await trees.list(git);
  const pinned: Pinned[] = [];
  for (const pin of allOf(({ toolchain }) => toolchain?.pin)) {
    const paths = folders.flatMap((folder) => pinFiles(pin).map((name) => posix.join(folder, name)));
    for (const file of paths.filter((path) => listing.has(path))) {
      const version = versionIn(pin, posix.basename(file), (await trees.read({ git }, [file])).get(file) ?? '');
      if (version && !pinned.some(({ program }) => program === pin.program))
        pinned.push({ program: pin.program, version, file });
    }
  }
  return pinned;
}
