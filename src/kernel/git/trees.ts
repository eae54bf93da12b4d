import { join, posix } from 'node:path';
import { AssayError } from '../../util/errors.ts';
import type { PathTest } from '../../util/globs.ts';
import { Recent } from '../../util/recent.ts';
import { withScratch } from '../scratch.ts';
import { diffFolders, editFolders, type RawEdit, type RawEntry } from './folders.ts';
import { objectIdOf } from './objects.ts';
import type { BlobId, CommitId, Repository, TreeId } from './repository.ts';
import { type GitResult, splitRecords } from './run.ts';

export { writeBlobs } from './objects.ts';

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
const listings = new Recent<Listing>(100_000, ({ size }) => Math.min(25_000, size + 1000));

/** Git keeps some such paths out of a tree, since they could stand for `.git` or lead out of a checkout. */
const DOUBTFUL = /[^ -~]|[\\~]|(^|\/)(\.{0,2}(\/|$)|\.git(?!hub|lab|ignore|keep|attributes))/i;

const asBytes = (path: string) => Buffer.from(path).toString('latin1');
const asText = (path: string) => Buffer.from(path, 'latin1').toString();

export async function listTree(repository: Repository, treeish: Treeish): Promise<Listing> {
  const tree = await repository.treeOf(treeish);
  return listings.get(`${repository.gitDir} ${tree}`, () => readListing(repository, tree));
}

async function readListing(repository: Repository, tree: Treeish): Promise<Listing> {
  const entries = new Map<string, ListedEntry>();
  for (const record of splitRecords(await repository.git(['ls-tree', '-r', '-z', '--long', '--full-tree', tree]))) {
    // "MODE TYPE ID   SIZE\tPATH", read by position, since a tree may have 100,000 of them.
    const idStart = record.indexOf(' ', 7) + 1;
    const idEnd = record.indexOf(' ', idStart);
    const tab = record.indexOf('\t', idEnd);
    entries.set(record.slice(tab + 1), {
      mode: MODES.get(record.slice(0, 6)) ?? 'file',
      id: record.slice(idStart, idEnd) as BlobId,
      size: Number(record.slice(idEnd, tab)) || 0,
    });
  }
  return entries;
}

export async function diffTrees(repository: Repository, from: Treeish, to: Treeish): Promise<Change[]> {
  const side = (entry?: RawEntry) => entry && entryOf(entry.mode, entry.id);
  const changes = await diffFolders(repository, await repository.treeOf(from), await repository.treeOf(to));
  return changes.map(({ path, before, after }) => ({ path: asText(path), before: side(before), after: side(after) }));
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

/** Each entry with its bytes. */
export async function withContents<Entry extends { id: BlobId }>(
  repository: Repository,
  entries: Entry[],
): Promise<(Entry & { content: Buffer })[]> {
  const ids = entries.map(({ id }) => id);
  const contents = await readContents(repository, ids);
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

/** `tree` is an id or a full ref. */
export async function readFileAt(repository: Repository, tree: Treeish, path: string): Promise<Buffer | undefined> {
  const inside = posix.normalize(path);
  if (inside.startsWith('../') || inside === './') return undefined;
  // Names are sent a line each, so one that holds a line end is looked up first.
  const name = /[\r\n\0]/.test(path) ? (await listTree(repository, tree)).get(path)?.id : `${tree}:${inside}`;
  return name === undefined ? undefined : (await readContents(repository, [name]))[0];
}

async function readContents(repository: Repository, names: string[]): Promise<(Buffer | undefined)[]> {
  return (await repository.readObjects(names)).map((found) => (found?.type === 'blob' ? found.content : undefined));
}

/** The id that git would give these bytes. */
export function blobIdOf(repository: Repository, content: Uint8Array): BlobId {
  return objectIdOf(repository, 'blob', content) as BlobId;
}

/** A new tree with these paths set, or removed where the entry is undefined. The user's index is not touched. */
export async function editTree(
  repository: Repository,
  tree: TreeId,
  edits: Iterable<[path: string, entry: GitEntry | undefined]>,
): Promise<TreeId> {
  const raw = [...edits].map(
    ([path, entry]): RawEdit => [asBytes(path), entry && { mode: GIT_MODES[entry.mode], id: entry.id }],
  );
  if (raw.length === 0) return tree;
  const [removals, additions] = [raw.filter(([, entry]) => !entry), raw.filter(([, entry]) => entry)];
  const refused = await refusedByGit(repository, additions);
  // Removals go first, since a file may take the place of a folder.
  const allowed = [...removals, ...additions.filter(([path]) => !refused.has(path))];
  return editFolders(repository, tree, allowed);
}

async function refusedByGit(repository: Repository, additions: RawEdit[]): Promise<Set<string>> {
  const doubtful = additions.filter(([path]) => DOUBTFUL.test(path));
  const refused = new Set(doubtful.map(([path]) => path));
  if (refused.size === 0) return refused;
  const records = doubtful.map(([path, entry]) => `${entry?.mode} ${entry?.id}\t${path}\0`);
  const { bytes } = await withScratch('index', async (folder) => {
    const options = { env: { GIT_INDEX_FILE: join(folder, 'index') }, input: Buffer.from(records.join(''), 'latin1') };
    const plainIndex = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
    await repository.git([...plainIndex, 'update-index', '-z', '--index-info'], options);
    return repository.git([...plainIndex, 'ls-files', '-z'], { env: options.env });
  });
  for (const path of bytes.toString('latin1').split('\0')) refused.delete(path);
  return refused;
}

export async function withoutPaths(repository: Repository, tree: TreeId, unwanted: PathTest): Promise<TreeId> {
  if (![...(await listTree(repository, tree)).keys()].some((path) => unwanted(path))) return tree;
  const files = (await diffFolders(repository, tree, undefined)).filter(({ path }) => unwanted(asText(path)));
  const removals = files.map(({ path }): RawEdit => [path, undefined]);
  return editFolders(repository, tree, removals);
}
