import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProgram, hostPath } from '../../util/programs.ts';

const SYSTEM = /^\/(usr|s?bin|lib(32|64)?)\//;

/** Whether this absolute path is a program of the user's own. The system's, and those on PATH, are for any sandbox. */
export function isPrivateProgram(path: string): boolean {
  if (!findProgram(path) || hostPath().includes(dirname(path))) return false;
  const real = realpathSync.native(path);
  return !SYSTEM.test(real) && real !== process.execPath;
}
