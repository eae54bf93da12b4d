// Git's content on its way between machines. A parcel holds only what the other side lacks.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Digest } from '../kernel/digest.ts';
import { submodulesIn } from '../kernel/git/linked.ts';
import { type CommitId, Repository, type TreeId } from '../kernel/git/repository.ts';
import { runGit } from '../kernel/git/run.ts';
import { lfsIdIn, lfsPathFor, MAX_POINTER_BYTES } from '../kernel/git/stored.ts';
import { type Listing, listTree, withContents } from '../kernel/git/trees.ts';
import type { Stored } from '../kernel/store.ts';
import { AssayError } from '../util/errors.ts';
import { isInside, writeAtomically } from '../util/files.ts';
import type { PathTest } from '../util/globs.ts';
import type { Blobs } from './blobs.ts';

/** As git does on a fetch: fewer objects than this are not worth a pack of their own. */
const LEAST_TO_KEEP_PACKED = 100;

export interface Parcel {
  /** The parcel that holds the rest. */
  after?: Stored<Parcel>;
  pack: Digest;
  /** A commit that comes without its parents. */
  shallow?: CommitId;
  lfs: Digest[];
  submodules: { path: string; hash: Repository['hash']; parcel: Stored<Parcel> }[];
}

export interface Contents extends Pick<Parcel, 'after' | 'shallow'> {
  trees: TreeId[];
  /** A tree that the other side has. */
  known?: TreeId;
  /** A parcel with commits also holds the submodules that they name. */
  commits?: CommitId[];
  /** The submodules and Git LFS files that the policy does without. */
  isAbsent?: PathTest;
}

export async function sendParcel(repository: Repository, blobs: Blobs, contents: Contents): Promise<Stored<Parcel>> {
  const { trees, known, commits = [], after, shallow, isAbsent = () => false } = contents;
  const lines = (all: string[]) => all.map((line) => `${line}\n`).join('');
  const wanted = lines([...trees, ...(known ? [`^${known}`] : [])]);
  const objects = await repository.git(['rev-list', '--objects', '--stdin'], { input: wanted });
  const input = Buffer.concat([Buffer.from(lines(commits)), objects.bytes]);
  const { bytes } = await repository.git(['pack-objects', '--quiet', '--stdout'], { input });
  const parcel: Parcel = { after, shallow, pack: await blobs.put(bytes), lfs: [], submodules: [] };

  const hasLfs = existsSync(join(repository.gitDir, 'lfs/objects'));
  for (const tree of hasLfs || commits.length > 0 ? trees : []) {
    const fresh = await newEntries(repository, tree, known, isAbsent);
    if (hasLfs) parcel.lfs.push(...(await sendLfsFiles(repository, blobs, fresh)));
    for (const { path, found } of commits.length > 0 ? await submodulesIn(repository, fresh, isAbsent) : []) {
      if (!found) continue;
      const commit = fresh.get(path)?.id as string as CommitId;
      const inner = { trees: [found.tree], commits: [commit], shallow: commit };
      const sent = await sendParcel(found.repository, blobs, { ...inner, isAbsent: (at) => isAbsent(`${path}/${at}`) });
      parcel.submodules.push({ path, hash: found.repository.hash, parcel: sent });
    }
  }
  return blobs.putJson(parcel);
}

async function newEntries(repository: Repository, tree: TreeId, known: TreeId | undefined, isAbsent: PathTest) {
  const [listing, old] = [await listTree(repository, tree), known && (await listTree(repository, known))];
  return new Map([...listing].filter(([path, { id }]) => old?.get(path)?.id !== id && !isAbsent(path)));
}

/** Git LFS names a file by its SHA-256, as blobs are named. */
async function sendLfsFiles(repository: Repository, blobs: Blobs, listing: Listing): Promise<Digest[]> {
  const small = [...listing.values()].filter(({ mode, size }) => mode !== 'submodule' && size <= MAX_POINTER_BYTES);
  const sent: Digest[] = [];
  for (const id of new Set((await withContents(repository, small)).flatMap(({ content }) => lfsIdIn(content) ?? []))) {
    const path = lfsPathFor(repository, id);
    if (existsSync(path)) sent.push(await blobs.put(readFileSync(path)));
  }
  return sent;
}

/** Adds a parcel's own objects and Git LFS files. It moves no ref, and touches no checkout. */
export async function unpack(repository: Repository, blobs: Blobs, { pack, lfs }: Parcel): Promise<void> {
  const input = await blobs.get(pack);
  const isSmall = input.readUInt32BE(8) < LEAST_TO_KEEP_PACKED;
  await repository.git(isSmall ? ['unpack-objects', '-q'] : ['index-pack', '--stdin'], { input });
  for (const id of lfs) {
    const path = lfsPathFor(repository, id);
    if (!existsSync(path)) writeAtomically(path, await blobs.get(id));
  }
}

/** Adds all that a parcel stands on too, unless it is there already. Only for a worker's mirror. */
export async function unpackAll(mirror: Repository, blobs: Blobs, digest: Stored<Parcel>): Promise<void> {
  const mark = join(mirror.gitDir, 'parcels', digest);
  if (existsSync(mark)) return;
  const parcel = await blobs.getJson(digest);
  if (parcel.after) await unpackAll(mirror, blobs, parcel.after);
  await unpack(mirror, blobs, parcel);
  if (parcel.shallow) appendFileSync(join(mirror.gitDir, 'shallow'), `${parcel.shallow}\n`);
  for (const { path, hash, parcel: inner } of parcel.submodules) {
    const folder = join(mirror.root, path);
    if (!isInside(folder, mirror.root) || /(^|\/)\.git(\/|$)/i.test(path))
      throw new AssayError('bad-path', `"${path}" is not a path inside the tree.`);
    await unpackAll(await emptyRepository(folder, hash), blobs, inner);
  }
  writeAtomically(mark, '');
}

/** Or the one that is there. */
export async function emptyRepository(folder: string, hash: Repository['hash']): Promise<Repository> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await runGit(folder, ['init', '--quiet', '--template=', `--object-format=${hash}`]);
  return (await Repository.find(folder)) as Repository;
}
