import type { Mount } from '../../sandbox/grant.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { identifyTool } from '../../sandbox/tools.ts';
import { assetPath } from '../../util/assets.ts';
import { findProgram } from '../../util/programs.ts';
import { Recent } from '../../util/recent.ts';
import type { GuestLanguage } from '../syntax/ast.ts';

export type Placement = 'shared' | 'sandboxed' | 'host';

const GUEST_FOLDER = '/run/assay-pipeline';
// The protocol moves to other descriptors, so that a node's own input and output are free.
const REDIRECT = ['/bin/sh', '-c', 'exec "$@" 3>&1 4<&0 1>&2 </dev/null', 'sh'];
// If an object of the warm realm ever reached a shared context, it could neither compile code nor be changed.
const SHARED_FLAGS = ['--disallow-code-generation-from-strings', '--frozen-intrinsics', '--expose-gc'];

/** A version manager's shim takes longer to start than Python does, so it is asked once. */
const behindShims = new Recent<string>(4);

export function guestMounts(): Mount[] {
  return ['pipeline-guest.py', 'pipeline-guest.cjs', 'pipeline-proxy.cjs'].map((name) => ({
    access: 'read',
    source: assetPath(name),
    target: `${GUEST_FOLDER}/${name}`,
  }));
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
  const flags = ['--no-warnings', `--max-old-space-size=${memoryMb}`, ...(placement === 'shared' ? SHARED_FLAGS : [])];
  return [...REDIRECT, program, ...flags, path('pipeline-guest.cjs'), placement];
}

/** The program that runs a language. With no sandbox, it is the one for the host. */
export async function interpreterFor(language: GuestLanguage, sandbox?: Sandbox): Promise<string> {
  const name = { PYTHON: 'python3', JS: 'node', SHELL: 'bash' }[language];
  if (sandbox?.identity.image) return name;
  if (language === 'JS') return process.execPath;
  const program = findProgram(name) ?? name;
  if (language === 'SHELL' || !program.includes('/shims/')) return program;
  return behindShims.get(program, () =>
    identifyTool(name, program).then(
      ({ path }) => path || program,
      () => program,
    ),
  );
}
