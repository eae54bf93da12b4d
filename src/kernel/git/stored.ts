// A file has two forms: the one in a folder, and the one that git stores. Line ends, encodings and filters lie between.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AssayError, errorCode } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { withScratch } from '../scratch.ts';
import { type Attributes, filterIn, isAttributesFile, withAttributes } from './attributes.ts';
import type { BlobId, Repository, TreeId } from './repository.ts';
import { splitRecords } from './run.ts';
import { listTree, writeBlobs } from './trees.ts';

export const MAX_POINTER_BYTES = 1024;
const LFS_POINTER = /^version \S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize \d+\n$/;

export interface WorkingFile {
  path: string;
  content: Buffer;
}

/** `problem` completes "PATH …". */
export type Storing = { id: BlobId; problem?: undefined } | { id?: undefined; problem: string };

/** Writes each file's blob as `git add` would in a checkout of `base`, whose attributes these are. */
export async function storeFiles(attributes: Attributes, base: TreeId, files: WorkingFile[]) {
  const found = await attributes.of(files.map(({ path }) => path));
  const mayFail = ({ path }: WorkingFile) => filterIn(found.get(path)) || found.get(path)?.has('working-tree-encoding');
  const mayChange = ({ path, content }: WorkingFile) => found.get(path)?.has('ident') || content.includes('\r\n');
  const plain = files.filter((file) => !mayFail(file) && !mayChange(file));
  const texts = files.filter((file) => !mayFail(file) && mayChange(file) && !isAttributesFile(file.path));

  // Should one file spoil the lot, each is stored alone below.
  const ids = await addTogether(attributes, base, texts).catch(() => new Map<string, BlobId>());
  const contents = plain.map(({ content }) => content);
  const written = await writeBlobs(attributes.repository, contents);
  for (const [index, id] of written.entries()) ids.set(plain[index]?.path ?? '', id);
  const stored = new Map<string, Storing>();
  for (const file of files) {
    const id = ids.get(file.path);
    stored.set(file.path, id ? { id } : await storeOne(attributes, file, filterIn(found.get(file.path))));
  }
  return stored;
}

/** The same for files that must all be stored. */
export async function requireStored(repository: Repository, base: TreeId, files: WorkingFile[]) {
  const ids = new Map<string, BlobId>();
  if (files.length === 0) return ids;
  const listing = await listTree(repository, base);
  const stored = await withAttributes(repository, listing, (attributes) => storeFiles(attributes, base, files));
  for (const [path, { id, problem }] of stored) {
    if (!id) throw new AssayError('unstorable-file', `${path} ${problem}.`, { hint: 'See that `git add` takes it.' });
    ids.set(path, id);
  }
  return ids;
}

/** Through an index, since git leaves CRLF alone in a file that is stored with it already. No filter applies to these. */
async function addTogether(attributes: Attributes, base: TreeId, files: WorkingFile[]): Promise<Map<string, BlobId>> {
  if (files.length === 0) return new Map();
  return withScratch('add', async (folder) => {
    for (const { path, content } of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    const wanted = new Set(files.map(({ path }) => path));
    const input = [...wanted].map((path) => `${path}\0`).join('');
    await attributes.git(['read-tree', base], {}, folder);
    await attributes.git(['update-index', '--add', '--replace', '-z', '--stdin'], { input }, folder);
    const records = splitRecords(await attributes.git(['ls-files', '--stage', '-z'], {}, folder));
    const entries = records.map(
      (record) => [record.slice(record.indexOf('\t') + 1), record.split(' ')[1] as BlobId] as const,
    );
    return new Map(entries.filter(([path]) => wanted.has(path)));
  });
}

export async function storeOne(attributes: Attributes, file: WorkingFile, filter?: string): Promise<Storing> {
  if (filter && !(await hasCommand(attributes, filter, 'clean')))
    return { problem: `needs the git filter "${filter}", which is not configured here` };
  // Unless a filter is required, git stores the plain text when it fails.
  const required = filter ? ['-c', `filter.${filter}.required=true`] : [];
  try {
    const ask = [...required, 'hash-object', '-w', '--stdin', `--path=${file.path}`];
    return { id: (await attributes.git(ask, { input: file.content })).text as BlobId };
  } catch (error) {
    if (errorCode(error) !== 'git-failed') throw error;
    return { problem: filter ? `could not pass the git filter "${filter}"` : 'is not in its working-tree-encoding' };
  }
}

/** What a checkout of the user's would hold for this blob. Nothing is fetched from Git LFS. */
export async function smudge(attributes: Attributes, path: string, id: BlobId, filter: string): Promise<Buffer> {
  await hasCommand(attributes, filter, 'smudge');
  return (await attributes.git(['cat-file', '--filters', `--path=${path}`, id])).bytes;
}

async function hasCommand(attributes: Attributes, filter: string, way: 'clean' | 'smudge'): Promise<boolean> {
  const has = async (name: string) => Boolean(await attributes.command(`filter.${filter}.${name}`));
  return (await has('process')) || has(way);
}

export function lfsIdIn(content: Buffer | undefined): string | undefined {
  return content && content.length <= MAX_POINTER_BYTES ? LFS_POINTER.exec(content.toString())?.[1] : undefined;
}

/** The file behind a Git LFS pointer, if this clone has it. A push sends that too. */
export function lfsFileOf(repository: Repository, pointer: Buffer | undefined): Buffer | undefined {
  const path = lfsPathOf(repository, pointer);
  return path ? readIfPresent(path) : undefined;
}

export function lfsPathOf(repository: Repository, pointer: Buffer | undefined): string | undefined {
  const id = lfsIdIn(pointer);
  return id && lfsPathFor(repository, id);
}

export function lfsPathFor({ gitDir }: Repository, id: string): string {
  return join(gitDir, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id);
}
