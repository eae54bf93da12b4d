// A tree only names its submodules and Git LFS files. Their contents come from the user's own clone, and are never fetched.
import { chmodSync, constants, copyFileSync, existsSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { orElse } from '../../util/errors.ts';
import { matchGlobs, type PathTest } from '../../util/globs.ts';
import { isAttributesFile, withAttributes } from './attributes.ts';
import { checkOutAlone } from './checkout.ts';
import { type CommitId, Repository, type TreeId } from './repository.ts';
import { runGit } from './run.ts';
import { lfsPathOf, MAX_POINTER_BYTES } from './stored.ts';
import { type Listing, listTree, readListed } from './trees.ts';

export interface Missing {
  kind: 'submodule' | 'git-lfs';
  path: string;
}

/** A tree that is in a folder already. */
interface CheckedOut {
  tree: TreeId;
  /** Its attributes say which files are in LFS. */
  base?: TreeId;
  folder: string;
  /** Files that were laid over it. */
  more?: string[];
}

/** Puts in what this clone has of them, less the `absent`. Call it before anything has run in the folder. */
export function fillLinked(repository: Repository, place: CheckedOut, absent: string[] = []): Promise<void> {
  return fill(repository, { ...place, folder: realpathSync(place.folder) }, matchGlobs(absent));
}

async function fill(repository: Repository, place: CheckedOut, isAbsent: PathTest): Promise<void> {
  const { tree, base = tree, folder, more = [] } = place;
  const hasLfs = existsSync(join(repository.gitDir, 'lfs/objects'));
  if (!hasLfs && !existsSync(join(folder, '.gitmodules'))) return;
  const listing = await listTree(repository, tree);
  // Where a disk ignores case, one of the tree's links may stand in the place of a folder.
  const isReal = (path: string) => orElse(() => realpathSync(join(folder, path))) === join(folder, path);

  for (const { path, found } of await submodulesIn(repository, listing, isAbsent)) {
    if (!found || !isReal(path)) continue;
    const inner = { tree: found.tree, folder: join(folder, path) };
    await checkOutAlone(found.repository, inner.tree, inner.folder);
    await fill(found.repository, inner, below(path, isAbsent));
    rmSync(join(inner.folder, '.git'), { recursive: true });
  }
  const paths = hasLfs ? await inLfs(repository, base, [...smallFilesIn(listing), ...more], isAbsent) : [];
  const filled = paths.filter((path) => isReal(path) && replacePointer(repository, join(folder, path)));
  // Else git would call each of them changed.
  const input = filled.flatMap((path) => (listing.has(path) ? `${path}\0` : [])).join('');
  if (input) await runGit(folder, ['update-index', '-z', '--assume-unchanged', '--stdin'], { input });
}

function replacePointer(repository: Repository, file: string): boolean {
  const source = lfsPathOf(repository, readFileSync(file));
  if (!source || !existsSync(source)) return false;
  const { mode } = statSync(file);
  copyFileSync(source, file, constants.COPYFILE_FICLONE);
  chmodSync(file, mode);
  return true;
}

/** Those that `fillLinked` would have to leave as they are. */
export async function findMissing(repository: Repository, tree: TreeId, isAbsent: PathTest): Promise<Missing[]> {
  const listing = await listTree(repository, tree);
  const missing: Missing[] = [];
  for (const { path, found } of await submodulesIn(repository, listing, isAbsent)) {
    const inner = found ? await findMissing(found.repository, found.tree, below(path, isAbsent)) : [];
    missing.push(
      ...(found
        ? inner.map((each) => ({ ...each, path: `${path}/${each.path}` }))
        : [{ kind: 'submodule' as const, path }]),
    );
  }
  const attributes = await readListed(repository, listing, [...listing.keys()].filter(isAttributesFile));
  if (!attributes.some(({ content }) => content.includes('filter=lfs'))) return missing;
  for (const { path, content } of await readListed(
    repository,
    listing,
    await inLfs(repository, tree, smallFilesIn(listing), isAbsent),
  )) {
    const source = lfsPathOf(repository, content);
    if (source && !existsSync(source)) missing.push({ kind: 'git-lfs', path });
  }
  return missing;
}

/** The files of each submodule that this clone has, by their paths from the top. */
export async function listSubmodules(repository: Repository, listing: Listing): Promise<Listing[]> {
  const listings: Listing[] = [];
  for (const { path, found } of await submodulesIn(repository, listing, () => false)) {
    if (!found) continue;
    const inner = await listTree(found.repository, found.tree);
    for (const each of [inner, ...(await listSubmodules(found.repository, inner))])
      listings.push(new Map([...each].map(([name, entry]) => [`${path}/${name}`, entry])));
  }
  return listings;
}

export function submodulesIn(repository: Repository, listing: Listing, isAbsent: PathTest) {
  const links = [...listing].filter(([path, { mode }]) => mode === 'submodule' && !isAbsent(path));
  return Promise.all(links.map(async ([path, { id }]) => ({ path, found: await findSubmodule(repository, path, id) })));
}

/** At the commit that the tree names, whatever is checked out there. A worktree may borrow the main checkout's. */
async function findSubmodule({ root, gitDir }: Repository, path: string, id: string) {
  for (const folder of new Set([root, dirname(gitDir)].map((top) => join(top, path)))) {
    const repository = existsSync(join(folder, '.git')) ? await Repository.find(folder) : undefined;
    if (await repository?.findCommit(id))
      return repository && { repository, tree: await repository.treeOf(id as CommitId) };
  }
  return undefined;
}

/** A pointer anywhere else would stay one in the user's checkout. */
async function inLfs(repository: Repository, base: TreeId, paths: string[], isAbsent: PathTest): Promise<string[]> {
  const wanted = [...new Set(paths)].filter((path) => !isAbsent(path));
  const filters = await withAttributes(repository, await listTree(repository, base), (rules) =>
    rules.filtersOf(wanted),
  );
  return wanted.filter((path) => filters.get(path) === 'lfs');
}

function smallFilesIn(listing: Listing): string[] {
  const isFile = (mode: string) => mode === 'file' || mode === 'executable';
  return [...listing].flatMap(([path, { mode, size }]) => (isFile(mode) && size <= MAX_POINTER_BYTES ? path : []));
}

function below(folder: string, test: PathTest): PathTest {
  return (path) => test(`${folder}/${path}`);
}
