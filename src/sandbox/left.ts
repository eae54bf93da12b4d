// The one reader of what sandboxed code left in a folder. It follows no link, waits on no pipe, and keeps to a size.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../util/errors.ts';
import type { PathTest } from '../util/globs.ts';

export type LeftFile = { path: string; content: Buffer; mode: 'file' | 'executable' };
export type UnreadFile = { path: string; content?: undefined; why: 'not-a-file' | 'oversized' | 'unreadable' };

/** Safe even while the code is still moving things about. No link may lead to `realRoot`. */
export function readLeft(realRoot: string, path: string, limit: number): LeftFile | UnreadFile {
  const full = join(realRoot, path);
  let fd: number | undefined;
  try {
    fd = fs.openSync(full, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const opened = process.platform === 'linux' ? fs.readlinkSync(`/proc/self/fd/${fd}`) : fs.realpathSync(full);
    const stat = fs.fstatSync(fd);
    if (opened !== full || !stat.isFile()) return { path, why: 'not-a-file' };
    if (stat.size > limit) return { path, why: 'oversized' };
    return { path, content: fs.readFileSync(fd), mode: stat.mode & 0o100 ? 'executable' : 'file' };
  } catch (error) {
    return { path, why: /^(ELOOP|ENXIO)$/.test(errorCode(error) ?? '') ? 'not-a-file' : 'unreadable' };
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** All of these files, within `limit` bytes together, or else the first that cannot be had. */
export function readAllLeft(root: string, paths: string[], limit: number): LeftFile[] | UnreadFile {
  const files: LeftFile[] = [];
  let room = limit;
  for (const path of paths) {
    const file = readLeft(fs.realpathSync(root), path, room);
    if (!file.content) return file;
    room -= file.content.length;
    files.push(file);
  }
  return files;
}

/** The paths under `root` for which `wanted` holds. A folder that is wanted is not entered. */
export function findEntries(root: string, wanted: (path: string, entry: fs.Dirent) => boolean, prefix = ''): string[] {
  return entriesOf(join(root, prefix)).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.name === '.git') return [];
    if (wanted(path, entry)) return [path];
    return entry.isDirectory() ? findEntries(root, wanted, `${path}/`) : [];
  });
}

export function findFiles(root: string, wanted: PathTest): string[] {
  return findEntries(root, (path, entry) => entry.isFile() && wanted(path)).sort();
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // What the sandbox made unreadable, or too deep to name, holds no result.
    if (/^(EACCES|ENAMETOOLONG|ENOENT)$/.test(errorCode(error) ?? '')) return [];
    throw error;
  }
}
