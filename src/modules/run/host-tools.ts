import { execFile } from 'node:child_process';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { sha256 } from '../../kernel/digest.ts';
import type { Project } from '../../kernel/project.ts';
import { isPrivateProgram } from '../../kernel/trust/programs.ts';
import { AssayError, messageOf } from '../../util/errors.ts';
import { findProgram } from '../../util/programs.ts';

export interface HostTool {
  path: string;
  version: string;
}

// Each prints the program that really runs, then its version.
const ASK_NODE = ['-p', 'process.execPath + "\\n" + process.versions.node'];
const ASK_PYTHON = ['-I', '-c', 'import sys; print(sys.executable); print(sys.version.split()[0])'];

/** The program that a name stands for on this machine. Only the two interpreters are ever run here to ask. */
export async function findTool(project: Project, name: string): Promise<HostTool> {
  // Images have `python`; many hosts have only `python3`.
  const path = findProgram(name) ?? (name === 'python' ? findProgram('python3') : undefined);
  if (!path) {
    throw new AssayError('no-toolchain', `The module needs the program ${name}, which is not installed.`, {
      hint: 'Install it, or name an `image` that Docker or Podman has in toolchain.json.',
    });
  }
  // The module under judgement names it, and its sandbox could read it.
  if (isPrivateProgram(path)) {
    throw new AssayError('no-toolchain', `The module names the program ${name}, which is not on your PATH.`, {
      hint: 'If it may read and run that program, add its folder to PATH.',
    });
  }
  const real = realpathSync(path);
  if (real === process.execPath) return { path, version: process.versions.node };
  const { ino, size, ctimeMs } = statSync(real);
  const key = { tool: path, real, ino, size, ctimeMs };
  const known = project.memo.get<HostTool>(key);
  if (known) return known;
  const question = name === 'node' ? ASK_NODE : /^python[\d.]*$/.test(name) && ASK_PYTHON;
  const tool = question ? await ask(path, question) : { path, version: `sha256:${sha256(readFileSync(real))}` };
  // A version manager's shim stays the same while what it runs changes, so it is asked every time.
  if (realpathSync(tool.path) === real) project.memo.set(key, tool);
  return tool;
}

async function ask(program: string, question: string[]): Promise<HostTool> {
  const { stdout } = await promisify(execFile)(program, question, { cwd: '/' }).catch((cause) => {
    throw new AssayError('no-toolchain', `${program} does not run: ${messageOf(cause)}`, { cause });
  });
  const [path = program, version = ''] = stdout.trim().split('\n').slice(-2);
  return { path, version };
}
