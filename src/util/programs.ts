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

export function hostPath(): string[] {
  return (process.env.PATH ?? '')
    .split(':')
    .filter(isAbsolute)
    .map((folder) => join(folder, '.'));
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
