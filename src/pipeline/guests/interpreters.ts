import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Grant, Mount } from '../../sandbox/grant.ts';
import type { Ending, Running, Sandbox } from '../../sandbox/sandbox.ts';
import { supervise } from '../../sandbox/supervise.ts';
import { identifyTool } from '../../sandbox/tools.ts';
import { assetPath } from '../../util/assets.ts';
import { orElse } from '../../util/errors.ts';
import { findProgram } from '../../util/programs.ts';
import { Recent } from '../../util/recent.ts';
import type { GuestLanguage } from '../syntax/ast.ts';

export type Placement = 'shared' | 'sandboxed' | 'host';

const GUEST_FOLDER = '/run/assay-pipeline';
// The protocol moves to other descriptors, so that a node's own input and output are free.
const REDIRECT = ['/bin/sh', '-c', 'exec "$@" 3>&1 4<&0 1>&2 </dev/null', 'sh'];
// If an object of the warm realm ever reached a shared context, it could neither compile code nor be changed.
const SHARED_FLAGS = ['--disallow-code-generation-from-strings', '--frozen-intrinsics', '--expose-gc'];
// Without it, a node's import() cannot be sent on to the project's packages.
const OWN_FLAGS = ['--experimental-vm-modules'];

/** A version manager's shim takes longer to start than Python does, so it is asked once. */
const behindShims = new Recent<string>(4);

export function guestMounts(): Mount[] {
  const names = ['pipeline-guest.py', 'pipeline-values.py', 'pipeline-guest.cjs', 'pipeline-proxy.cjs'];
  return names.map((name) => ({ access: 'read', source: assetPath(name), target: `${GUEST_FOLDER}/${name}` }));
}

/** The command of a warm interpreter. */
export function guestCommand(
  language: 'PYTHON' | 'JS',
  program: string,
  placement: Placement,
  memoryMb: number,
): string[] {
  const path = (name: string) => (placement === 'host' ? assetPath(name) : `${GUEST_FOLDER}/${name}`);
  if (language === 'PYTHON') return [...REDIRECT, program, '-B', path('pipeline-guest.py')];
  const flags = [
    '--no-warnings',
    `--max-old-space-size=${memoryMb}`,
    ...(placement === 'shared' ? SHARED_FLAGS : OWN_FLAGS),
  ];
  return [...REDIRECT, program, ...flags, path('pipeline-guest.cjs'), placement];
}

/** The program that runs a language. With no sandbox, it is the one for the host. */
export async function interpreterFor(language: GuestLanguage, sandbox?: Sandbox, preferred?: string): Promise<string> {
  const name = { PYTHON: 'python3', JS: 'node', SHELL: 'bash' }[language];
  if (sandbox?.identity.image) return name;
  if (language === 'JS') return process.execPath;
  const program = preferred ?? findProgram(name) ?? name;
  if (language === 'SHELL' || !program.includes('/shims/')) return program;
  const ask = async () => (await identifyTool(name, program)).path || program;
  return behindShims.get(program, () => ask().catch(() => program));
}

const DRAIN_MS = 1000;

/** Starts an L4 node's program, outside any sandbox. Of the grant, only its folder, variables, time and output hold. */
export async function startOnHost(command: string[], grant: Grant, signal: AbortSignal): Promise<Running> {
  const [program = '', ...args] = command;
  const child = spawn(program, args, { cwd: grant.cwd, env: grant.env, detached: true });
  await once(child, 'spawn');
  child.stdin.on('error', () => {});
  let alive = true;
  // Its group may have ended a moment ago.
  const kill = () => orElse(() => alive && child.pid && process.kill(-child.pid, 'SIGKILL'));
  const gone = once(child, 'exit').then(([code]): Ending => {
    alive = false;
    // It may leave a daemon behind, as the user asked, and that must not hold the node open.
    void sleep(DRAIN_MS, undefined, { ref: false }).then(() => {
      for (const stream of [child.stdout, child.stderr]) if (!stream.readableEnded) stream.push(null);
      for (const stream of [child.stdout, child.stderr]) stream.once('end', () => stream.destroy());
    });
    return { kind: 'exited', code: code ?? 137 };
  });
  const usage = () => ({ memoryBytes: 0, processes: 0 });
  const { stdin, stdout, stderr } = child;
  return supervise({ stdin, stdout, stderr, gone, kill, usage }, grant.limits, signal);
}
