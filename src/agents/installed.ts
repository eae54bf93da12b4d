import { spawnSync } from 'node:child_process';
import { basename, isAbsolute } from 'node:path';
import { findProgram } from '../util/programs.ts';

/** The program that this command would fail to find, as far as that can be told without running it. */
export function missingProgram([program = '', flag, script = '']: string[]): string | undefined {
  // A relative path names a file of the lane.
  if (program.includes('/') && !isAbsolute(program)) return undefined;
  if (!findProgram(program)) return program;
  if (!/^(ba|da)?sh$/.test(basename(program)) || flag !== '-c') return undefined;
  // Only of a single command is it certain that it runs.
  const [word = ''] = /[;&|\n]/.test(script) ? [] : script.trim().split(' ');
  if (!/^[\w-]+$/.test(word) || findProgram(word)) return undefined;
  const isBuiltin = spawnSync('/bin/sh', ['-c', 'command -v "$1"', 'sh', word], { stdio: 'ignore' }).status === 0;
  return isBuiltin ? undefined : word;
}
