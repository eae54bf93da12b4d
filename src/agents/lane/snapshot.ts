import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isAttributesFile } from '../../kernel/git/attributes.ts';
import { listSubmodules } from '../../kernel/git/linked.ts';
import type { BlobId, Repository, TreeId } from '../../kernel/git/repository.ts';
import { blobIdOf, type Listing, listTree, type Mode } from '../../kernel/git/trees.ts';
import type { Omission } from '../../rules/terms.ts';
import { readLeft } from '../../sandbox/left.ts';
import { orElse } from '../../util/errors.ts';
import { foldersHolding } from '../../util/files.ts';
import type { PathTest } from '../../util/globs.ts';
import { type IsIgnored, ignoreRulesOf } from './ignore-rules.ts';
import { type Changed, type LaneTree, stage } from './stage.ts';

const MAX_CHANGED_FILE_BYTES = 100 * 2 ** 20;
const MAX_CHANGED_BYTES = 500 * 2 ** 20;
const MAX_CHANGED_FILES = 50_000;
/** One is enough to refuse the change. */
const MAX_OMISSIONS = 100;

/** The ids of a lane's files as they were checked out, where that changed their bytes. */
export type Converted = [path: string, id: BlobId, size?: number][];
type AsGiven = Map<string, { id: BlobId; size?: number }>;

/** Call before an agent has been in the folder. */
export async function findConverted(repository: Repository, folder: string, tree: TreeId): Promise<Converted> {
  const own = await listTree(repository, tree);
  const ruled = [own, ...(await listSubmodules(repository, own))].filter((each) =>
    [...each.keys()].some(isAttributesFile),
  );
  return ruled
    .flatMap((listing) => [...listing])
    .flatMap(([path, { size }]): Converted => {
      const stat = lstatSync(join(folder, path), { throwIfNoEntry: false });
      return stat?.isFile() && stat.size !== size
        ? [[path, blobIdOf(repository, readFileSync(join(folder, path))), stat.size]]
        : [];
    });
}

/**
 * The lane's files as a tree: `start` with whatever differs. Paths that are `untouchable` stay as `start` has them.
 * Assay walks the folder itself. Git never looks at it, since the agent could write any .git in there.
 */
export async function takeSnapshot(
  repository: Repository,
  folder: string,
  start: TreeId,
  untouchable: PathTest,
  converted: Converted = [],
): Promise<LaneTree> {
  const root = realpathSync(folder);
  const [before, isIgnored] = await Promise.all([listTree(repository, start), ignoreRulesOf(repository, root)]);
  const asGiven: AsGiven = new Map(converted.map(([path, id, size]) => [path, { id, size }]));
  const walk = new Walk(repository, root, before, asGiven, isIgnored, untouchable);
  await walk.visit('', false);

  const unread = walk.omitted.filter(({ why }) => why === 'unreadable').map(({ path }) => `${path}/`);
  const isUnread = (path: string) => unread.some((folder) => path.startsWith(folder));
  const removed = [...before]
    .filter(([path, { mode }]) => !walk.seen.has(path) && mode !== 'submodule' && !untouchable(path) && !isUnread(path))
    .map(([path]) => path);
  const { tree, omitted } = await stage(repository, start, walk.changed, removed);
  const inSubmodules = (await listSubmodules(repository, before)).flatMap((listing) =>
    editsInSubmodule(repository, root, listing, asGiven),
  );
  return { tree, omitted: [...walk.omitted, ...omitted, ...inSubmodules].slice(0, MAX_OMISSIONS) };
}

/** They cannot land, so the work must not pass for whole. */
function editsInSubmodule(repository: Repository, root: string, listing: Listing, asGiven: AsGiven): Omission[] {
  const files = [...listing].filter(([, { mode }]) => mode === 'file' || mode === 'executable');
  const gone = files.filter(([path]) => !orElse(() => lstatSync(join(root, path))));
  // The lane was not given it.
  if (gone.length === files.length) return [];
  const edited = files.filter(([path, { id }]) => {
    const { content } = readLeft(root, path, MAX_CHANGED_FILE_BYTES);
    return content && ![id, asGiven.get(path)?.id].includes(blobIdOf(repository, content));
  });
  const problem = 'lies in a submodule, where no edit can land';
  return [...edited, ...gone.filter(([path]) => !path.includes('\uFFFD'))].map(([path]) => ({
    path,
    why: 'unstorable',
    problem,
  }));
}

class Walk {
  readonly seen = new Set<string>();
  readonly changed: Changed[] = [];
  readonly omitted: Omission[] = [];
  readonly #trackedFolders: Set<string>;
  /** A file in the place of one of these would take its untouchable files out of the tree. */
  readonly #fixedFolders: Set<string>;
  #changedBytes = 0;

  constructor(
    private readonly repository: Repository,
    private readonly root: string,
    private readonly before: Listing,
    private readonly converted: AsGiven,
    private readonly isIgnored: IsIgnored,
    private readonly untouchable: PathTest,
  ) {
    this.#trackedFolders = foldersHolding(before.keys());
    this.#fixedFolders = foldersHolding([...before.keys()].filter(untouchable));
  }

  /** In an ignored folder, only what is already tracked counts. */
  async visit(folder: string, ignored: boolean): Promise<void> {
    const entries = this.#list(folder);
    if (folder !== '' && !ignored && entries.some(({ name }) => name === '.git')) {
      if (!this.#trackedFolders.has(folder) && this.#isWorktree(folder)) return;
      this.omitted.push({ path: folder, why: 'nested-repository' });
    }
    for (const entry of entries) {
      const path = folder === '' ? entry.name : `${folder}/${entry.name}`;
      if (entry.name === '.git' || this.untouchable(path) || this.before.get(path)?.mode === 'submodule') continue;
      if (entry.isDirectory()) {
        const ignoredHere = ignored || this.isIgnored(`${path}/`);
        if (!ignoredHere || this.#trackedFolders.has(path)) await this.visit(path, ignoredHere);
      } else if (
        (entry.isFile() || entry.isSymbolicLink()) &&
        !this.#fixedFolders.has(path) &&
        (this.before.has(path) || !(ignored || this.isIgnored(path)))
      ) {
        this.#compare(path);
        // Other lanes' proxies share this process.
        if (this.seen.add(path).size % 256 === 0) await breathe();
      }
    }
  }

  /** A second checkout of the lane's own repository is no part of the first. It is read as a stray. */
  #isWorktree(folder: string): boolean {
    const pointer = readLeft(this.root, `${folder}/.git`, 4096).content?.toString() ?? '';
    return /^gitdir: .*\/\.git\/worktrees\//.test(pointer);
  }

  #list(folder: string): Dirent[] {
    try {
      return readdirSync(join(this.root, folder), { withFileTypes: true });
    } catch (error) {
      if (folder === '') throw error;
      this.omitted.push({ path: folder, why: 'unreadable' });
      return [];
    }
  }

  #compare(path: string): void {
    const old = this.before.get(path);
    const found = this.#read(path, Math.max(MAX_CHANGED_FILE_BYTES, this.converted.get(path)?.size ?? old?.size ?? 0));
    if (typeof found === 'string') {
      // A tracked name that is not UTF-8 cannot be opened by its decoded form. It stays as it was.
      if (!(old && path.includes('\uFFFD'))) this.omitted.push({ path, why: found });
      return;
    }
    const isAsGiven = old && [old.id, this.converted.get(path)?.id].includes(blobIdOf(this.repository, found.content));
    if (!isAsGiven || old.mode !== found.mode) {
      this.#changedBytes += found.content.length;
      const isFull = this.#changedBytes > MAX_CHANGED_BYTES || this.changed.length === MAX_CHANGED_FILES;
      if (isFull) this.omitted.push({ path, why: 'oversized' });
      else this.changed.push({ path, ...found, id: isAsGiven ? old.id : undefined });
    }
  }

  #read(path: string, limit: number): { mode: Mode; content: Buffer } | Omission['why'] {
    const file = readLeft(this.root, path, limit);
    if (file.content) return file;
    if (file.why !== 'not-a-file') return file.why;
    return orElse(() => ({ mode: 'link', content: readlinkSync(join(this.root, path), 'buffer') }), 'unreadable');
  }
}
