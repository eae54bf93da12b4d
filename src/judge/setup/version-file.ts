// An install that only links to the source may still read one file of it, for the version. Other edits there change nothing.
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { allOf, languageOf } from '../../languages/languages.ts';
import { findFiles } from '../../sandbox/left.ts';
import type { Base } from '../run/base.ts';

const LINKING = allOf(({ toolchain }) => toolchain?.setup?.linking);

/** The only source file that setup read, if it states a version, no build script ran, and no copy of it was kept. */
export async function findVersionFile(
  base: Base,
  tree: TreeId,
  { used, sources, kept }: { used: Set<string>; sources: string[]; kept: string },
): Promise<string | undefined> {
  const [path, ...others] = sources.filter((each) => used.has(each) && languageOf(each));
  const linking = path && languageOf(path)?.toolchain?.setup?.linking;
  if (!linking || others.length > 0 || !linking.command.test(base.policy.setup.run ?? '')) return undefined;
  if ([...used].some((each) => linking.scripts.test(each))) return undefined;
  const [lines = []] = await versionLines(base, tree, [path]);
  if (lines.length === 0) return undefined;
  const { size } = (await base.list(tree)).get(path) ?? {};
  const namesakes = findFiles(kept, (each) => posix.basename(each) === posix.basename(path));
  return namesakes.some((each) => statSync(join(kept, each)).size === size) ? undefined : path;
}

export async function versionLines(base: Base, tree: TreeId, paths: string[]): Promise<string[][]> {
  const texts = paths.length > 0 ? await base.read({ git: tree }, paths) : undefined;
  return paths.map((path) => LINKING.flatMap(({ version }) => texts?.get(path)?.match(version) ?? []));
}
