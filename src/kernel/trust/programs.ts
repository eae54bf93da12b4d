import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SYSTEM = /^\/(usr|s?bin|lib(32|64)?)\//;

/** Whether this absolute path is a program of the user's own. The system's, and those on PATH, are for any sandbox. */
export function isPrivateProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    const real = realpathSync.native(path);
    const isOnPath = process.env.PATH?.split(':').some((folder) => join(folder, '.') === dirname(path));
    return statSync(real).isFile() && !isOnPath && !SYSTEM.test(real) && real !== process.execPath;
  } catch {
    return false;
  }
}
