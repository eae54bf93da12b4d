import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import type { PathTest } from '../../util/globs.ts';
import { Recent } from '../../util/recent.ts';
import { withScratch } from '../scratch.ts';
import type { BlobId, CommitId, Repository, TreeId } from './repository.ts';
import { type GitResult, splitRecords } from './run.ts';

export type Mode = 'file' | 'executable' | 'link' | 'submodule';

export interface GitEntry {
  mode: Mode;
  id: BlobId;
}

export interface ListedEntry extends GitEntry {
  size: number;
}

/** `before` is absent for a new file, `after` for a deleted one. A move is one of each, with the same id. */
export interface Change {
  path: string;
  before?: GitEntry;
  after?: GitEntry;
}

const GIT_MODES: Record<Mode, string> = { file: '100644', executable: '100755', link: '120000', submodule: '160000' };
const MODES = new Map(Object.entries(GIT_MODES).map(([mode, octal]) => [octal, mode as Mode]));

export function entryOf(octal = '', id = ''): GitEntry | undefined {
  return octal === '000000' ? undefined : { mode: MODES.get(octal) ?? 'file', id: id as BlobId };
}

/** Git takes a commit for its tree. */
type Treeish = TreeId | CommitId;

export type Listing = ReadonlyMap<string, ListedEntry>;

// An id names one content for ever, and a lane and its judge ask for the same things again and again.
const listings = new Recent<Listing>(4);
const diffs = new Recent<GitResult>(8);
const files = new Recent<Buffer | undefined>(8);

export function listTree(repository: Repository, tree: Treeish): Promise<Listing> {
  return listings.get(`${repository.gitDir} ${tree}`, () => readListing(repository, tree));
}

async function readListing(repository: Repository, tree: Treeish): Promise<Listing> {
  const entries = new Map<string, ListedEntry>();
  for (const record of splitRecords(await repository.git(['ls-tree', '-r', '-z', '--long', '--full-tree', tree]))) {
    const tab = record.indexOf('\t');
    const [octal, , id, size] = record.slice(0, tab).split(/ +/);
    const entry = entryOf(octal, id);
    if (entry) entries.set(record.slice(tab + 1), { ...entry, size: Number(size) || 0 });
  }
  return entries;
}

export async function diffTrees(repository: Repository, from: Treeish, to: Treeish): Promise<Change[]> {
  const ask = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
  return changesIn(await diffs.get(`${repository.gitDir} ${from} ${to}`, () => repository.git(ask)));
}

/** Reads a raw diff that was made with -z and --no-renames. */
export function changesIn(diff: GitResult): Change[] {
  const records = splitRecords(diff);
  const changes: Change[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [oldMode, newMode, oldId, newId] = (records[index] ?? '').slice(1).split(' ');
    changes.push({ path: records[index + 1] ?? '', before: entryOf(oldMode, oldId), after: entryOf(newMode, newId) });
  }
  return changes;
}

/** A unified diff, in the files' own bytes. With `binary`, it also holds what `git apply` needs of binary files. */
export async function patchBetween(
  repository: Repository,
  from: Treeish,
  to: Treeish,
  { binary = false } = {},
): Promise<Buffer> {
  const ask = ['-c', 'core.quotePath=false', 'diff-tree', binary ? '--binary' : '-p', '--find-renames', from, to];
  return (await repository.git(ask)).bytes;
}

/** Each entry with its bytes. Any number are read with one process. */
export async function withContents<Entry extends { id: BlobId }>(
  repository: Repository,
  entries: Entry[],
): Promise<(Entry & { content: Buffer })[]> {
  const ids = entries.map(({ id }) => id);
  const contents = await readObjects(repository, ids);
  return entries.map((entry, index) => {
    const content = contents[index];
    if (!content) throw new AssayError('git-failed', `The repository has lost the object ${entry.id}.`);
    return { ...entry, content };
  });
}

type ContentOf = (id: BlobId | undefined) => Buffer | undefined;

/** The bytes of each id, read once. It gives undefined for a side of a change that has none. */
export async function readBlobs(repository: Repository, ids: (BlobId | undefined)[]): Promise<ContentOf> {
  const entries = [...new Set(ids)].flatMap((id) => (id ? { id } : []));
  const contents = new Map((await withContents(repository, entries)).map(({ id, content }) => [id, content]));
  return (id) => id && contents.get(id);
}

/** Those of these paths that the listing has as blobs, with their bytes. */
export function readListed(repository: Repository, listing: Listing, paths: Iterable<string>) {
  const entries = [...paths].flatMap((path) => {
    const entry = listing.get(path);
    return entry && entry.mode !== 'submodule' ? { ...entry, path } : [];
  });
  return withContents(repository, entries);
}

export async function readFileAt(repository: Repository, tree: Treeish, path: string): Promise<Buffer | undefined> {
  // Names are sent a line each, so one that holds a line end is looked up first.
  const name = /[\r\n]/.test(path) ? (await listTree(repository, tree)).get(path)?.id : `${tree}:${path}`;
  if (name === undefined) return undefined;
  const read = async () => (await readObjects(repository, [name]))[0];
  return /^[0-9a-f]{40,}$/.test(tree) ? files.get(`${repository.gitDir} ${name}`, read) : read();
}

async function readObjects(repository: Repository, names: string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}\n`).join('');
  const { bytes } = await repository.git(['cat-file', '--batch'], { input });
  let offset = 0;
  return names.map(() => {
    const start = bytes.indexOf('\n', offset) + 1;
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n$/.exec(bytes.toString('utf8', offset, start)) ?? [];
    offset = size ? start + Number(size) + 1 : start;
    return type === 'blob' ? bytes.subarray(start, start + Number(size)) : undefined;
  });
}

/** The id that git would give these bytes. */
export function blobIdOf({ hash }: Repository, content: Uint8Array): BlobId {
  return createHash(hash).update(`blob ${content.length}\0`).update(content).digest('hex') as BlobId;
}

/** Writes any number of blobs with one process, byte for byte: no filter or line-end setting applies. */
export async function writeBlobs(repository: Repository, contents: Uint8Array[]): Promise<BlobId[]> {
  if (contents.length === 0) return [];
  const commands = contents.flatMap((content, index) => [
    Buffer.from(`blob\nmark :${index + 1}\ndata ${content.length}\n`),
    content,
    Buffer.from(`\nget-mark :${index + 1}\n`),
  ]);
  const { text } = await repository.git(['fast-import', '--quiet'], { input: Buffer.concat(commands) });
  return text.split('\n') as BlobId[];
}

/** A new tree with these paths set, or removed where the entry is undefined. The user's index is not touched. */
export async function editTree(
  repository: Repository,
  tree: TreeId,
  edits: Iterable<[path: string, entry: GitEntry | undefined]>,
): Promise<TreeId> {
  const nothing = '0'.repeat(tree.length);
  // Removals go first, since a file may take the place of a folder.
  const records = [...edits]
    .sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
    .map(([path, entry]) => (entry ? `${GIT_MODES[entry.mode]} ${entry.id}\t${path}\0` : `0 ${nothing}\t${path}\0`));
  return applyRecords(repository, tree, Buffer.from(records.join('')));
}

async function applyRecords(repository: Repository, tree: TreeId, input: Buffer): Promise<TreeId> {
  if (input.length === 0) return tree;
  return withScratch('index', async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, randomUUID()) };
    const plainIndex = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
    await repository.git([...plainIndex, 'read-tree', tree], { env });
    await repository.git([...plainIndex, 'update-index', '-z', '--index-info'], { env, input });
    return (await repository.git([...plainIndex, 'write-tree'], { env })).text as TreeId;
  });
}

export async function withoutPaths(repository: Repository, tree: TreeId, unwanted: PathTest): Promise<TreeId> {
  const { bytes } = await repository.git(['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree]);
  // Names go back to git as their own bytes. Decoded, one that is not UTF-8 would name nothing, and stay.
  const names = bytes.toString('latin1').split('\0').slice(0, -1);
  const records = names
    .filter((name) => unwanted(Buffer.from(name, 'latin1').toString()))
    .map((name) => `0 ${'0'.repeat(tree.length)}\t${name}\0`);
  return applyRecords(repository, tree, Buffer.from(records.join(''), 'latin1'));
}
