import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

/** The host's program of this name or absolute path. */
export function findProgram(name: string): string | undefined {
  if (name.includes('/')) return isAbsolute(name) && isProgram(name) ? name : undefined;
  return hostPath()
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** The system's own, whose flags are known. NixOS has it only on PATH. */
export function systemProgram(name: string): string {
  return [`/usr/bin/${name}`, `/bin/${name}`].find(isProgram) ?? findProgram(name) ?? name;
}

let parsed: { PATH: string; folders: string[] } | undefined;

/** It is kept, since opening a sandbox looks for dozens of programs. */
export function hostPath(): readonly string[] {
  const { PATH = '' } = process.env;
  const tidy = (folder: string) => join(folder, '.');
  if (parsed?.PATH !== PATH) parsed = { PATH, folders: PATH.split(':').filter(isAbsolute).map(tidy) };
  return parsed.folders;
}

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findBubblewrap(): string | undefined {
  return process.platform === 'linux' ? findProgram('bwrap') : undefined;
}
