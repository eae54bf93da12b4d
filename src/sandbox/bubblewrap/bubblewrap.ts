import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { homePath } from '../../kernel/home.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { assetPath } from '../../util/assets.ts';
import { remembered } from '../../util/collections.ts';
import { findProgram } from '../../util/programs.ts';
import { DiskLimit } from '../disk.ts';
import type { Grant } from '../grant.ts';
import type { HiddenFolders } from '../hidden-folders.ts';
import { environmentFor, HOSTNAME, scratchMounts, startInScratch } from '../interior.ts';
import { type Bind, type Overlay, overlay, planMounts } from '../mounts.ts';
import type { Sandbox } from '../sandbox.ts';
import { supervise } from '../supervise.ts';
import { withDevicesLocked } from './devices.ts';
import { bubblewrapFailed, bubblewrapMissing, thisMachine } from './diagnose.ts';
import { etcArgs, HostView, SANDBOX_UID, type View } from './host-view.ts';
import { LISTENER, launch } from './launch.ts';
import { Pipes } from './stdio.ts';
import { deletedFilesOf } from './usage.ts';

const run = promisify(execFile);

const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--uid', `${SANDBOX_UID}`, '--gid', `${SANDBOX_UID}`, '--cap-drop', 'ALL'],
  ...['--die-with-parent', '--new-session', '--as-pid-1', '--hostname', HOSTNAME, '--proc', '/proc', '--dev', '/dev'],
  // Message queues outlive their processes. Here a program that shares its sandbox can see that one was left.
  ...(existsSync('/proc/sys/fs/mqueue') ? ['--mqueue', '/dev/mqueue'] : []),
];

export async function openBubblewrap(hiddenFolders: HiddenFolders): Promise<Sandbox> {
  const bwrap = process.platform === 'linux' && findProgram('bwrap');
  if (!bwrap) throw bubblewrapMissing(thisMachine());
  const { stdout } = await run(bwrap, ['--version']).catch((error) => {
    throw bubblewrapFailed(error.stderr || error.message, thisMachine());
  });
  const { etc, pipes } = sharedParts();
  const host = new HostView(hiddenFolders, etc);
  const starter = withDevicesLocked(bwrap);
  let tried: Promise<boolean> | undefined;
  const overlays = () => (tried ??= overlaysWork(bwrap));

  return {
    identity: { kind: 'bubblewrap', version: stdout.replace('bubblewrap', '').trim() },
    start: (command, grant, { input, signal } = {}) =>
      startInScratch(command, grant, async (folder) => {
        const view = host.with([...command.slice(0, 1), ...(grant.programs ?? [])]);
        const [scratch, granted] = [
          scratchMounts(folder),
          await planMounts(grant.mounts, { hiddenFolders, folder, overlays }),
        ];
        const disk = new DiskLimit([...scratch, ...granted], grant.limits.diskMb);
        const args = argsFor(grant, view, scratch, granted);
        const { pid, ...launched } = await launch({ starter, args, command, grant, input, folder, pipes });
        return supervise(
          disk.enforce(launched, () => deletedFilesOf(pid)),
          grant.limits,
          signal,
        );
      }),
  };
}

const partsByCache = new Map<string, { etc: string[]; pipes: Pipes }>();

/** Their folders last until the process ends, and a server opens a sandbox for every run, so each is made once. */
function sharedParts(): { etc: string[]; pipes: Pipes } {
  const cache = homePath('cache');
  return remembered(partsByCache, cache, () => ({ etc: etcArgs(), pipes: new Pipes() }));
}

function argsFor(grant: Grant, view: View, scratch: Bind[], granted: (Bind | Overlay)[]): string[] {
  // The host's settings in /proc/sys ask for root's id and no capability, and root's sandbox has that id on the host.
  const readOnly = ['/dev', '/', ...(process.getuid?.() === 0 ? ['/proc'] : [])];
  return [
    ...ISOLATION,
    ...scratch.flatMap(mountArgs),
    ...view.args,
    ...(grant.network ? ['--ro-bind', assetPath('listen.cjs'), LISTENER] : []),
    ...granted.flatMap(mountArgs),
    ...readOnly.flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', grant.cwd],
    ...Object.entries(environmentFor(grant, view.env)).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

function mountArgs(mount: Bind | Overlay): string[] {
  if (mount.access !== 'overlay') return [mount.access === 'read' ? '--ro-bind' : '--bind', mount.source, mount.target];
  return ['--overlay-src', mount.source, '--overlay', mount.upper, mount.work, mount.target];
}

/** Overlays need a recent bubblewrap and kernel, and a file system that can hold one, so only a try can tell. */
function overlaysWork(bwrap: string): Promise<boolean> {
  return withScratch('overlay', async (folder) => {
    const lower = join(folder, 'lower');
    mkdirSync(lower);
    const mounts = ['--ro-bind', '/', '/', ...mountArgs(overlay(lower, folder, lower))];
    return run(bwrap, ['--unshare-user', ...mounts, 'touch', join(lower, 'written')], { env: {} }).then(
      () => true,
      () => false,
    );
  });
}
