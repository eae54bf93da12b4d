// Reading a folder that sandboxed code wrote to, once it is dead. Nothing here follows a link.
import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../util/errors.ts';
import type { PathTest } from '../../util/globs.ts';

/** The paths under `root` for which `wanted` holds. A folder that is wanted is not entered. */
export function findEntries(root: string, wanted: (path: string, entry: Dirent) => boolean, prefix = ''): string[] {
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

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // What the sandbox made unreadable, or too deep to name, holds no result.
    if (/^(EACCES|ENAMETOOLONG|ENOENT)$/.test(errorCode(error) ?? '')) return [];
    throw error;
  }
}
