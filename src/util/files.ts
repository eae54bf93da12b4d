import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rm,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { AssayError, orElse, tolerating } from './errors.ts';
import { systemProgram } from './programs.ts';

const LARGE_FOLDER_ENTRIES = 500;

/** A reader sees the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, content, { mode });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  return tolerating(['ENOENT'], () => readFileSync(path));
}

/** Less the white space around it. */
export function readLineIfPresent(path: string): string | undefined {
  return readIfPresent(path)?.toString().trim();
}

export function lstatIfPresent(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}
/** For a file that Assay wrote. A power cut can leave one empty. */
export function readJsonIfPresent<T>(path: string): T | undefined {
  const text = readIfPresent(path)?.toString();
  return text ? JSON.parse(text) : undefined;
}

/** Reads a file that the user named. */
export function readNamedFile(path: string): Buffer {
  const bytes = readIfPresent(path);
  if (!bytes) throw new AssayError('no-such-file', `There is no file ${path}.`);
  return bytes;
}

/** Decodes a file that a person wrote. A byte-order mark is dropped. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new AssayError('not-utf8', `${file} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause });
  }
}

export function withUnixLineEnds(content: Buffer): Buffer {
  return Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/** Removes a folder that sandboxed code wrote to. Never on the main thread: some disks make each rmdir wait. */
export async function removeFolder(path: string): Promise<void> {
  const isLarge = orElse(() => lstatIfPresent(path)?.isDirectory() && holdsMany(path), true);
  const failed = isLarge || (await promisify(rm)(path, { recursive: true, force: true }).catch(() => true));
  if (!failed) return;
  // The system's own tools take a third of Node's time, and cope with what is unwritable or nested deeper than a path can be long.
  const script = '"$1" -rf "$0" 2>/dev/null || { [ -L "$0" ] || "$2" -R u+rwX "$0"; "$1" -rf "$0"; }';
  await promisify(execFile)('/bin/sh', ['-c', script, resolve(path), ...['rm', 'chmod'].map(systemProgram)]);
}

function holdsMany(path: string, room = { entries: LARGE_FOLDER_ENTRIES }): boolean {
  const entries = readdirSync(path, { withFileTypes: true });
  room.entries -= entries.length;
  return room.entries < 0 || entries.some((entry) => entry.isDirectory() && holdsMany(`${path}/${entry.name}`, room));
}

/** True for the folder itself too. Compares names, and follows no link. */
export function isInside(path: string, folder: string): boolean {
  const steps = relative(folder, path);
  return steps !== '..' && !steps.startsWith('../') && !isAbsolute(steps);
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'));
}

/** Every folder above any of these relative paths. The root is `.`. */
export function foldersHolding(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return folders;
}
