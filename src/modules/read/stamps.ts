import { statSync } from 'node:fs';

/** The coarsest clock of a file system. A file that is newer could change again and keep its times. */
const SETTLED_MS = 2000;

/** How some files and folders stood. Any write moves a change time, which no program can set back. */
export interface Stamp {
  paths: string[];
  /** The inode, size, write time and change time of each path, or four zeros where there is nothing. */
  marks: number[];
}

/** For what was read from the moment `since` on. Undefined where something is too new to be sure of. */
export function stampOf(root: string, paths: string[], since: number): Stamp | undefined {
  const marks = paths.map((path) => marksOf(root, path));
  const isSettled = marks.every(([, , written, changed]) => Math.max(written, changed) < since - SETTLED_MS);
  return isSettled ? { paths, marks: marks.flat() } : undefined;
}

export function stillHolds(root: string, { paths, marks }: Stamp): boolean {
  return paths.every((path, index) => marksOf(root, path).every((mark, nth) => mark === marks[index * 4 + nth]));
}

function marksOf(root: string, path: string): [number, number, number, number] {
  try {
    const stat = statSync(`${root}/${path}`, { throwIfNoEntry: false });
    return stat ? [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs] : [0, 0, 0, 0];
  } catch {
    // Equal to nothing, so the folder is read, and that says what is wrong.
    return [Number.NaN, Number.NaN, Number.NaN, Number.NaN];
  }
}
