import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AssayError } from '../util/errors.ts';
import { lstatIfPresent } from '../util/files.ts';
import type { Digest } from './digest.ts';
import { checkOutAlone } from './git/checkout.ts';
import { fillLinked } from './git/linked.ts';
import type { Repository, TreeId } from './git/repository.ts';
import { editTree, type GitEntry, withContents, writeBlobs } from './git/trees.ts';
import type { Store } from './store.ts';

export interface StoredFile {
  digest: Digest;
  executable?: true;
}

/** Files in the store, by their path from the root, with `/` between folders. */
export type Files = Readonly<Record<string, StoredFile>>;

/**
 * An immutable set of files named by digest: a git tree, files in the store, or the second laid over the first.
 * What must never become a git object, such as a task's held-out tests, stays in `files`.
 */
export interface Tree {
  git?: TreeId;
  files?: Files;
  /** The tree whose attributes say how `git` is checked out. Without it, its own do. */
  base?: TreeId;
  /** Globs for the submodules and Git LFS files that it does without. */
  absent?: string[];
}

/** Where the digests of a tree lead. */
export interface Content {
  repository: Repository;
  store: Store;
}

/** What tools leave in a folder, and no person means as part of it. */
export const CLUTTER = new Set(['.git', '.DS_Store', '__pycache__', '.pytest_cache', 'node_modules']);
const MAX_FOLDER_BYTES = 256 * 2 ** 20;

/** Writes a tree into an empty folder, ready to mount. A git tree comes as a repository of one commit. */
export async function writeTree({ repository, store }: Content, tree: Tree, folder: string): Promise<void> {
  if (tree.git) await checkOutAlone(repository, tree.git, folder, tree.base);
  writeFiles(store, tree.files ?? {}, folder);
  const more = Object.keys(tree.files ?? {});
  if (tree.git) await fillLinked(repository, { tree: tree.git, base: tree.base, folder, more }, tree.absent);
}

/** Lays stored files over a folder. Whatever is in the way is replaced, so that no link there is followed. */
export function writeFiles(store: Store, files: Files, folder: string): void {
  for (const [path, { digest, executable }] of Object.entries(files)) {
    const names = path.split('/');
    if (names.some((name) => ['', '.', '..', '.git'].includes(name))) {
      throw new AssayError('bad-path', `"${path}" is not a path inside the tree.`);
    }
    names.slice(0, -1).reduce(enterRealFolder, folder);
    rmSync(join(folder, path), { recursive: true, force: true });
    writeFileSync(join(folder, path), store.get(digest), { mode: executable ? 0o755 : 0o644, flag: 'wx' });
  }
}

function enterRealFolder(parent: string, name: string): string {
  const path = join(parent, name);
  if (!lstatIfPresent(path)?.isDirectory()) {
    rmSync(path, { force: true });
    mkdirSync(path);
  }
  return path;
}

/** Copies a folder of the user's into the store. Links are followed, since the user chose them. */
export function storeFolder(store: Store, folder: string): Files {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new AssayError('no-such-folder', `There is no folder ${folder}.`);
  }
  const found: [path: string, isExecutable: boolean][] = [];
  let bytes = 0;
  const visit = (prefix: string) => {
    for (const name of readdirSync(join(folder, prefix)).filter((name) => !CLUTTER.has(name))) {
      const stat = statSync(join(folder, prefix, name));
      if (stat.isDirectory()) visit(`${prefix}${name}/`);
      else if (stat.isFile()) found.push([prefix + name, Boolean(stat.mode & 0o100)]);
      bytes += stat.size;
      if (bytes > MAX_FOLDER_BYTES) throw new AssayError('too-large', `${folder} holds more than 256 MB.`);
    }
  };
  visit('');
  const read = (path: string) => readFileSync(join(folder, path));
  return Object.fromEntries(found.map(([path, isExecutable]) => [path, storeFile(store, read(path), isExecutable)]));
}

function storeFile(store: Store, content: Buffer, isExecutable: boolean): StoredFile {
  return { digest: store.put(content), ...(isExecutable && { executable: true }) };
}

/** Copies the plain files among these into the store. */
export async function storeGitFiles(
  { repository, store }: Content,
  entries: (GitEntry & { path: string })[],
): Promise<Files> {
  const plain = entries.filter(({ mode }) => mode === 'file' || mode === 'executable');
  const files = await withContents(repository, plain);
  const stored = files.map(({ path, mode, content }) => [path, storeFile(store, content, mode === 'executable')]);
  return Object.fromEntries(stored);
}

/** Makes stored files part of a git tree. Only for files that may be seen and may land. */
export async function addToGitTree({ repository, store }: Content, tree: TreeId, files: Files): Promise<TreeId> {
  const entries = Object.entries(files);
  const contents = entries.map(([, file]) => store.get(file.digest));
  const ids = await writeBlobs(repository, contents);
  const edits = entries.map(([path, file], index): [string, GitEntry | undefined] => {
    const id = ids[index];
    return [path, id && { mode: file.executable ? 'executable' : 'file', id }];
  });
  return editTree(repository, tree, edits);
}
