// Whether a tree can start from a build of another, and which of its files the build tool must then take for new.
import { existsSync, lutimesSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../kernel/digest.ts';
import { isAttributesFile } from '../../kernel/git/attributes.ts';
import type { ReusedBuild } from '../../languages/shared/build.ts';
import { type Installed, install } from '../setup/install.ts';
import type { Base } from './base.ts';
import type { TestTree } from './trees.ts';

/** Build tools go by time, so a file that was built gets this one, and any other is newer than the build. */
const BUILT_AT = new Date('2001-01-01T00:00:00Z');
const NOTHING: Installed = { folder: '', outputs: [] };

/** By path, the mode and id of each file. */
type Contents = Map<string, string>;

export interface BaseBuild extends Installed {
  contents: Contents;
  tools: ReusedBuild[];
}

/** The outputs that a fresh copy of this tree can start from. With a `folder`, its unchanged files get their old time. */
export async function startFrom(built: BaseBuild | undefined, base: Base, tree: TestTree, folder?: string) {
  if (!built) return NOTHING;
  const now = await contentsOf(base, tree);
  if (!serves(built, now)) return NOTHING;
  const paths = [...now.keys()];
  if (folder)
    age(
      folder,
      paths.filter((path) => built.contents.get(path) === now.get(path)),
    );
  // A mount would hide a file of the tree, which would then land without having been built.
  const overlaps = (output: string) =>
    paths.some((path) => `${path}/`.startsWith(`${output}/`) || output.startsWith(`${path}/`));
  return { folder: built.folder, outputs: built.outputs.filter((output) => !overlaps(output)) };
}

/** A link takes the time of the file that it leads to, and attributes change a file without changing its id. */
export function serves({ contents, tools }: BaseBuild, now: Contents): boolean {
  return [...new Set([...contents.keys(), ...now.keys()])].every((path) => {
    const [before, after] = [contents.get(path), now.get(path)];
    if (before === after) return true;
    const kind = before && after ? 'changed' : after ? 'added' : 'removed';
    const isMissed = tools.some(({ misses }) => misses?.({ path, kind }, (other) => now.has(other)));
    return !isMissed && !after?.startsWith('link') && !isAttributesFile(path);
  });
}

/** What setup left counts as one file in each of its folders, named after the install. */
export async function contentsOf(base: Base, { git, files = {} }: TestTree): Promise<Contents> {
  const [listing, { folder, outputs }] = await Promise.all([base.list(git), install(base, git)]);
  return new Map<string, string>([
    ...[...listing].map(([path, { mode, id }]) => [path, `${mode} ${id}`] as const),
    ...Object.entries(files).map(([path, { digest }]) => [path, digest] as const),
    ...outputs.map((output) => [`${output}/${sha256(folder)}`, 'installed'] as const),
  ]);
}

export function age(folder: string, paths: Iterable<string>): void {
  for (const path of paths) if (existsSync(join(folder, path))) lutimesSync(join(folder, path), BUILT_AT, BUILT_AT);
}
