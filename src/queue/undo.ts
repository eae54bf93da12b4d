import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, orElse } from '../util/errors.ts';
import { foldersAbove, lstatIfPresent } from '../util/files.ts';

/**
 * Git replaces a checkout's files one by one, and stops where it is when the disk fills or a filter fails.
 * This holds on to the old ones by hard links, so that putting them back needs no free space.
 */
export class Undo {
  readonly #files: { path: string; kept: string; before?: fs.Stats }[];
  readonly #newFolders: string[];
  readonly #index: { kept: string; before?: fs.Stats };

  /** `keep` is a folder of its own, on the checkout's disk if that can be. */
  constructor(
    private readonly root: string,
    paths: string[],
    private readonly index: string,
    private readonly keep: string,
  ) {
    this.release();
    fs.mkdirSync(keep, { recursive: true });
    const hold = (file: string, name: string, isFile: boolean) => {
      const kept = join(keep, name);
      if (isFile) duplicate(file, kept, fs.linkSync);
      return { kept, before: isFile ? fs.lstatSync(file) : undefined };
    };
    this.#index = hold(index, 'index', lstatIfPresent(index) !== undefined);
    this.#files = paths.map((path, at) => ({ path, ...hold(join(root, path), `${at}`, Boolean(this.#fileAt(path))) }));
    const folders = new Set(paths.flatMap(foldersAbove));
    this.#newFolders = [...folders].filter((folder) => !this.#statOf(folder)?.isDirectory()).reverse();
  }

  restore(): void {
    const touched = this.#files.filter(({ path, before }) => !isSame(before, this.#fileAt(path)));
    if (touched.length === 0) return;
    for (const { path } of touched) if (this.#fileAt(path)) fs.rmSync(join(this.root, path));
    for (const folder of this.#newFolders) {
      // It stays if something of the user's has come to lie in it.
      if (this.#statOf(folder)?.isDirectory()) orElse(() => fs.rmdirSync(join(this.root, folder)));
    }
    for (const { path, kept } of touched.filter(({ before }) => before)) {
      fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
      duplicate(kept, join(this.root, path), fs.renameSync);
    }
    const { kept, before } = this.#index;
    if (before && !isSame(before, fs.lstatSync(this.index))) duplicate(kept, this.index, fs.renameSync);
  }

  release(): void {
    fs.rmSync(this.keep, { recursive: true, force: true });
  }

  /** Follows no link on the way, which would lead to some other file. */
  #statOf(path: string): fs.Stats | undefined {
    const statOf = (name: string) => lstatIfPresent(join(this.root, name));
    return foldersAbove(path).every((folder) => statOf(folder)?.isDirectory()) ? statOf(path) : undefined;
  }

  #fileAt(path: string): fs.Stats | undefined {
    const stat = this.#statOf(path);
    return stat?.isFile() || stat?.isSymbolicLink() ? stat : undefined;
  }
}

function isSame(a: fs.Stats | undefined, b: fs.Stats | undefined): boolean {
  return a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs;
}

/** Copies where the quick way is closed: across disks, and on those that have no hard links. */
function duplicate(from: string, to: string, quickly: (from: string, to: string) => void): void {
  try {
    if (fs.lstatSync(from).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
    else quickly(from, to);
  } catch (error) {
    if (!/^(EXDEV|EPERM|ENOTSUP|ENOSYS|EMLINK)$/.test(errorCode(error) ?? '')) throw error;
    fs.copyFileSync(from, to);
  }
}
