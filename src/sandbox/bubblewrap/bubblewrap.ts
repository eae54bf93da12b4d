import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { assetPath } from '../../kernel/assets.ts';
import { removeFolder } from '../../kernel/files.ts';
import { makeScratch, withScratch } from '../../kernel/scratch.ts';
import { proxyVariables } from '../egress/variables.ts';
import { type Grant, SANDBOX_HOME } from '../grant.ts';
import type { Sandbox } from '../sandbox.ts';
import { findProgram } from '../toolchains.ts';
import { bubblewrapFailed, bubblewrapMissing, thisMachine } from './diagnose.ts';
import { HostView, SANDBOX_UID } from './host-view.ts';
import { LISTENER, launch } from './launch.ts';
import { type MountSupport, mountArgs, overlayArgs } from './mounts.ts';

const run = promisify(execFile);

const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--uid', SANDBOX_UID, '--gid', SANDBOX_UID, '--cap-drop', 'ALL'],
  ...['--die-with-parent', '--new-session', '--as-pid-1', '--hostname', 'sandbox', '--proc', '/proc', '--dev', '/dev'],
];
const BASE_ENV = { HOME: SANDBOX_HOME, USER: 'assay', LOGNAME: 'assay', LANG: 'C.UTF-8', TERM: 'dumb', TMPDIR: '/tmp' };
// On disk, since what is written to a tmpfs would be memory that no limit counts.
const SCRATCH = { tmp: '/tmp', home: SANDBOX_HOME, shm: '/dev/shm' };

export async function openBubblewrap(secluded: string[]): Promise<Sandbox> {
  const bwrap = process.platform === 'linux' && findProgram('bwrap');
  if (!bwrap) throw bubblewrapMissing(thisMachine());
  const { stdout } = await run(bwrap, ['--version']).catch((error) => {
    throw bubblewrapFailed(error.stderr || error.message, thisMachine());
  });
  const host = new HostView(secluded);
  let overlays: Promise<boolean> | undefined;
  const support: MountSupport = { emptyFile: host.emptyFile, overlays: () => (overlays ??= overlaysWork(bwrap)) };

  return {
    identity: { kind: 'bubblewrap', version: stdout.replace('bubblewrap', '').trim() },
    async start(command, grant, options = {}) {
      const folder = makeScratch('sandbox');
      try {
        const args = await argsFor(grant, [...command.slice(0, 1), ...(grant.programs ?? [])], folder, host, support);
        const running = await launch({ bwrap, args, command, grant, folder }, options);
        return { ...running, ended: running.ended.finally(() => removeFolder(folder)) };
      } catch (error) {
        await removeFolder(folder);
        throw error;
      }
    },
  };
}

async function argsFor(
  grant: Grant,
  programs: string[],
  folder: string,
  host: HostView,
  support: MountSupport,
): Promise<string[]> {
  const view = host.with(programs);
  const env = { ...BASE_ENV, ...view.env, ...(grant.network && proxyVariables(grant.network)), ...grant.env };
  for (const name of Object.keys(SCRATCH)) mkdirSync(join(folder, name));
  return [
    ...ISOLATION,
    ...Object.entries(SCRATCH).flatMap(([name, target]) => ['--bind', join(folder, name), target]),
    ...view.args,
    ...(grant.network ? ['--ro-bind', assetPath('listen.cjs'), LISTENER] : []),
    ...(await mountArgs(grant.mounts, support)),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', grant.cwd],
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

/** Overlays need a recent bubblewrap and kernel, and a file system that can hold one, so only a try can tell. */
function overlaysWork(bwrap: string): Promise<boolean> {
  return withScratch('overlay', async (folder) => {
    const lower = join(folder, 'lower');
    mkdirSync(lower);
    const args = [
      '--unshare-user',
      '--ro-bind',
      '/',
      '/',
      ...overlayArgs(lower, folder, lower),
      'touch',
      join(lower, 'written'),
    ];
    return run(bwrap, args).then(
      () => true,
      () => false,
    );
  });
}
