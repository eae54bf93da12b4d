// A three-way merge in two halves. Git matches the paths, renames included, in a scratch repository where no attribute
// counts and no program runs. Each file that both sides changed is then merged as the trusted attributes say.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { foldersHolding } from '../../util/files.ts';
import { shellWord } from '../../util/shell.ts';
import { withScratch } from '../scratch.ts';
import { type Attributes, withAttributes } from './attributes.ts';
import { layOutGitDir } from './checkout.ts';
import type { Repository, TreeId } from './repository.ts';
import { type GitOptions, runGit, splitRecords } from './run.ts';
import { type Change, diffTrees, editTree, entryOf, type GitEntry, listTree, readBlobs, writeBlobs } from './trees.ts';

const ANY_EXIT = Array.from({ length: 256 }, (_, code) => code);
const RENAME_SETTINGS = '^(diff|merge)\\.(renames|renamelimit|directoryrenames)$';
const NO_ATTRIBUTES = '* merge=binary !diff -text -filter -ident !working-tree-encoding\n';

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

type Clash = Partial<Sides<GitEntry>>;

/** Where anything conflicts, the tree is ours. Without `trusted`, every file is merged as plain text. */
export async function mergeTrees(
  repository: Repository,
  sides: Sides<TreeId>,
  trusted?: TreeId,
): Promise<{ tree: TreeId; conflicts: string[] }> {
  const apart = await ifApart(repository, sides);
  if (apart) return { tree: apart, conflicts: [] };
  const { tree, clashes } = await matchPaths(repository, sides);
  if (!tree) return { tree: sides.ours, conflicts: [...clashes.keys()] };
  if (clashes.size === 0) return { tree, conflicts: [] };

  const merged = new Map<string, GitEntry | undefined>();
  await withAttributes(repository, trusted ? await listTree(repository, trusted) : new Map(), async (attributes) => {
    const found = await attributes.of(trusted ? [...clashes.keys()] : []);
    const usual = trusted && (await repository.setting('merge.default'));
    for (const [path, clash] of clashes)
      merged.set(path, await mergeFile(attributes, path, clash, found.get(path)?.get('merge') ?? usual));
  });
  const conflicts = [...merged].flatMap(([path, entry]) => (entry ? [] : path));
  return { tree: conflicts.length > 0 ? sides.ours : await editTree(repository, tree, merged), conflicts };
}

/** Where neither side removes a file or touches one of the other's, there is no rename to follow and nothing to clash. */
async function ifApart(repository: Repository, { base, ours, theirs }: Sides<TreeId>): Promise<TreeId | undefined> {
  const [own, other] = await Promise.all([diffTrees(repository, base, ours), diffTrees(repository, base, theirs)]);
  const all = [...own, ...other];
  const paths = new Set(all.map(({ path }) => path));
  const folders = foldersHolding(paths);
  // A name that is not UTF-8 cannot be written back from its decoded form.
  const isPlain = ({ path, after }: Change) => after && !folders.has(path) && !path.includes('\uFFFD');
  if (paths.size < all.length || !all.every(isPlain)) return undefined;
  const edits = other.map(({ path, after }): [string, GitEntry | undefined] => [path, after]);
  return editTree(repository, ours, edits);
}

/** The tree lacks the files that clash. There is none where the paths themselves conflict. */
function matchPaths(repository: Repository, { base, ours, theirs }: Sides<TreeId>) {
  return withScratch('merge', async (scratch): Promise<{ tree?: TreeId; clashes: Map<string, Clash> }> => {
    layOutGitDir(join(scratch, '.git'), repository.hash, NO_ATTRIBUTES);
    const env = {
      GIT_DIR: join(scratch, '.git'),
      GIT_WORK_TREE: scratch,
      GIT_OBJECT_DIRECTORY: join(repository.gitDir, 'objects'),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
    };
    const git = (args: string[], options?: GitOptions) => runGit(scratch, args, { ...options, env });
    const [own] = await Promise.all([
      repository.git(['config', '-z', '--get-regexp', RENAME_SETTINGS], { allow: [1] }),
      git(['read-tree', ours]),
    ]);
    const settings = splitRecords(own).flatMap((record) => ['-c', record.replace('\n', '=')]);
    // `merge-tree` would need no folder, but came only with git 2.38.
    const { code, text } = await git([...settings, 'merge-recursive', base, '--', ours, theirs], { allow: [1] });

    const clashes = new Map<string, Clash>();
    for (const record of code === 0 ? [] : splitRecords(await git(['ls-files', '--unmerged', '-z']))) {
      const [mode, id, stage] = record.split(/\s/, 3);
      const path = record.slice(record.indexOf('\t') + 1).replace(/~[0-9a-f]{40,}$/, '');
      const side = stage === '1' ? 'base' : stage === '2' ? 'ours' : 'theirs';
      clashes.set(path, { ...clashes.get(path), [side]: entryOf(mode, id) });
    }
    if (/^CONFLICT \((?!content\)|add\/add\))/m.test(text) || (code !== 0 && clashes.size === 0))
      return { clashes: clashes.size > 0 ? clashes : new Map([['a renamed folder', {}]]) };
    const input = [...clashes.keys()].map((path) => `${path}\0`).join('');
    if (input) await git(['update-index', '--force-remove', '-z', '--stdin'], { input });
    return { tree: (await git(['write-tree'])).text as TreeId, clashes };
  });
}

async function mergeFile(attributes: Attributes, path: string, { base, ours, theirs }: Clash, driver = 'set') {
  const { repository, folder } = attributes;
  const sides = [ours, base, theirs];
  if (!ours || !theirs || sides.some((side) => side?.mode === 'link' || side?.mode === 'submodule')) return undefined;
  const command = driver !== 'set' && driver !== 'unset' && (await attributes.command(`merge.${driver}.driver`));
  if ((!command && (driver === 'unset' || driver === 'binary')) || (!base && ours.mode !== theirs.mode))
    return undefined;

  const contentOf = await readBlobs(repository, [ours.id, base?.id, theirs.id]);
  const files = { A: '.merge_file_ours', O: '.merge_file_base', B: '.merge_file_theirs' };
  for (const [index, name] of Object.values(files).entries())
    writeFileSync(join(folder, name), contentOf(sides[index]?.id) ?? '');
  const words: Record<string, string> = { ...files, L: '7', P: shellWord(path), S: 'base', X: 'ours', Y: 'theirs' };
  // An alias runs the user's driver as git would: in a shell, and knowing its repository.
  const merge = command
    ? ['-c', `alias.driver=!${command.replace(/%([%AOBLPSXY])/g, (_, key) => words[key] ?? '%')}`, 'driver']
    : ['merge-file', '--quiet', ...(driver === 'union' ? ['--union'] : []), ...Object.values(files)];
  if ((await attributes.git(merge, { allow: ANY_EXIT })).code !== 0) return undefined;
  const [id] = await writeBlobs(repository, [readFileSync(join(folder, files.A))]);
  return id && { id, mode: ours.mode === base?.mode ? theirs.mode : ours.mode };
}
