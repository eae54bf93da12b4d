// Which program a name stands for on this machine. Verdicts, a module's ledger and cached nodes all go by this.

import { execFile } from 'node:child_process';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { sha256 } from '../kernel/digest.ts';
import type { Memo } from '../kernel/memo.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { findProgram } from '../util/programs.ts';

export interface HostTool {
  /** The program that really runs, which may lie behind a version manager's shim. */
  path: string;
  version: string;
}

/** For a cache's key. It changes when the program is replaced, and runs nothing. */
export function stampOf(program: string): string | undefined {
  const path = findProgram(program);
  if (!path) return undefined;
  const { ino, size, ctimeMs } = statSync(path);
  return [path, realpathSync(path), ino, size, ctimeMs].join(' ');
}

/** `path` is where `name` was found. A program that cannot be asked has its digest for a version. */
export async function identifyTool(
  name: string,
  path: string,
  { memo, cwd }: { memo?: Memo; cwd?: string } = {},
): Promise<HostTool> {
  const real = realpathSync(path);
  if (real === process.execPath) return { path, version: process.versions.node };
  const key = { tool: stampOf(path) };
  const known = memo?.get<HostTool>(key);
  if (known) return known;
  const { allOf } = await import('../languages/languages.ts');
  const question = allOf(({ toolchain }) => toolchain?.questions).find(([pattern]) => pattern.test(name))?.[1];
  const tool = question ? await ask(path, question, cwd) : { path, version: `sha256:${sha256(readFileSync(real))}` };
  // A shim stays the same while what it runs changes, so it is asked every time.
  if (realpathSync(tool.path) === real) memo?.set(key, tool);
  return tool;
}

async function ask(program: string, question: string[], cwd?: string): Promise<HostTool> {
  const { stdout } = await promisify(execFile)(program, question, { cwd }).catch((cause) => {
    throw new AssayError('no-toolchain', `${program} does not run: ${messageOf(cause)}`, { cause });
  });
  const [path = program, version = ''] = stdout.trim().split('\n').slice(-2);
  return { path, version };
}
