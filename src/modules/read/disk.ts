import { closeSync, type Dirent, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { CLUTTER } from '../../kernel/tree.ts';
import { tolerating } from '../../util/errors.ts';
import { foldersAbove } from '../../util/files.ts';
import type { Workspace } from '../workspace.ts';
import { type Folder, MAX_FOLDER_BYTES, notAFile, type RawFile, type ReadFolder, tooLarge } from './folder.ts';
import { ignoredPaths } from './ignored.ts';

export async function diskReader(workspace: Workspace): Promise<ReadFolder> {
  return readerOf(workspace.root, await ignoredPaths(workspace));
}

/** The workspace as it is on disk, less what git ignores. Each path that it looks at is added to `seen`. */
export function readerOf(root: string, ignored: ReadonlySet<string>, seen?: string[]): ReadFolder {
  return (folder) => {
    // A folder that is ignored whole, as held-out tests may be, was still meant.
    const isMeant = [...foldersAbove(folder), folder].some((path) => ignored.has(path));
    seen?.push(folder);
    return readFolder(root, folder, (path) => {
      const isSkipped = !isMeant && ignored.has(path);
      if (!isSkipped) seen?.push(path);
      return isSkipped;
    });
  };
}

/** `skip` is asked about each path from `root`. No link is followed, so nothing from outside gets in. */
function readFolder(root: string, folder: string, skip: (path: string) => boolean): Folder | undefined {
  const files = new Map<string, RawFile>();
  let room = MAX_FOLDER_BYTES;
  const visit = (prefix: string, entries: Dirent[]) => {
    for (const entry of entries) {
      const path = `${folder}/${prefix}${entry.name}`;
      if (CLUTTER.has(entry.name) || skip(path)) continue;
      if (entry.isDirectory()) visit(`${prefix}${entry.name}/`, entriesOf(`${root}/${path}`) ?? []);
      else if (!entry.isFile()) throw notAFile(path);
      else {
        const file = readWithin(`${root}/${path}`, room);
        if (!file) throw tooLarge(folder);
        room -= file.bytes.length;
        files.set(prefix + entry.name, file);
      }
    }
  };
  const entries = entriesOf(`${root}/${folder}`);
  if (entries) visit('', entries);
  return entries && files;
}

function entriesOf(folder: string): Dirent[] | undefined {
  return tolerating(['ENOENT', 'ENOTDIR'], () => readdirSync(folder, { withFileTypes: true }));
}

function readWithin(path: string, room: number): RawFile | undefined {
  const descriptor = openSync(path, 'r');
  try {
    const { size, mode } = fstatSync(descriptor);
    if (size > room) return undefined;
    const bytes = Buffer.allocUnsafe(size);
    return { bytes: bytes.subarray(0, readSync(descriptor, bytes)), executable: Boolean(mode & 0o100) };
  } finally {
    closeSync(descriptor);
  }
}
