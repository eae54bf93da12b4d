import { execFile } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { homePath } from '../../kernel/home.ts';
import { assetPath } from '../../util/assets.ts';
import { remembered } from '../../util/collections.ts';
import { findBubblewrap, systemProgram } from '../../util/programs.ts';
import { shellWord } from '../../util/shell.ts';
import { DiskLimit } from '../disk.ts';
import type { Grant } from '../grant.ts';
import type { HiddenFolders } from '../hidden-folders.ts';
import { HOSTNAME } from '../host-names.ts';
import { environmentFor, scratchMounts, startInScratch } from '../interior.ts';
import { type Bind, type Overlay, planMounts } from '../mounts.ts';
import type { Sandbox } from '../sandbox.ts';
import { supervise } from '../supervise.ts';
import { onOwnInterpreter } from '../toolchains.ts';
import { bubblewrapFailed, bubblewrapMissing, thisMachine } from './diagnose.ts';
import { Etc, SANDBOX_UID } from './etc.ts';
import { hostView, type View } from './host-view.ts';
import { LISTENER, launch } from './launch.ts';
import { entering, holdLoopback } from './loopback.ts';
import { byBubblewrap, findMounter, type Mounter, mountArgs } from './overlays.ts';
import { Pipes } from './stdio.ts';
import { deletedFilesOf } from './usage.ts';

const run = promisify(execFile);

const ISOLATION = [
  ...['--unshare-all', '--unshare-user', '--uid', `${SANDBOX_UID}`, '--gid', `${SANDBOX_UID}`, '--cap-drop', 'ALL'],
  ...['--die-with-parent', '--new-session', '--as-pid-1', '--hostname', HOSTNAME, '--proc', '/proc', '--dev', '/dev'],
  // Message queues outlive their processes. Here a program that shares its sandbox can see that one was left.
  ...(existsSync('/proc/sys/fs/mqueue') ? ['--mqueue', '/dev/mqueue'] : []),
];

const partsByCache = new Map<string, { etc: Etc; pipes: Pipes }>();
/** Bubblewrap's /dev holds the host's own nodes. */
const NODES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);

export async function openBubblewrap(hiddenFolders: HiddenFolders): Promise<Sandbox> {
  const bwrap = findBubblewrap();
  if (!bwrap) throw bubblewrapMissing(thisMachine());
  const { stdout } = await run(bwrap, ['--version']).catch((error) => {
    throw bubblewrapFailed(error.stderr || error.message, thisMachine());
  });
  // Their folders last until the process ends, and a server opens a sandbox for every run, so each is made once.
  const { etc, pipes } = remembered(partsByCache, homePath('cache'), () => ({ etc: new Etc(), pipes: new Pipes() }));
  const viewWith = hostView(hiddenFolders, etc);
  const alone = withDevicesLocked(bwrap);
  let found: Promise<Mounter | undefined> | undefined;
  const mounter = () => (found ??= findMounter([bwrap]));
  const overlays = () => mounter().then(Boolean);

  return {
    identity: { kind: 'bubblewrap', version: stdout.replace('bubblewrap', '').trim() },
    openLoopback: () => holdLoopback(bwrap),
    start: (command, grant, { input, signal } = {}) =>
      startInScratch(command, grant, async (folder) => {
        const view = viewWith([...command.slice(0, 1), ...(grant.programs ?? [])]);
        const scratch = scratchMounts(folder);
        const granted = await planMounts(grant.mounts, { hiddenFolders, folder, overlays });
        const disk = new DiskLimit([...scratch, ...granted], grant.limits.diskMb);
        const left = await ((await found) ?? byBubblewrap)(granted, alone);
        const args = argsFor(grant, view, scratch, left.mounts);
        const starter = grant.loopback ? entering(grant.loopback, left.starter) : left.starter;
        const words = onOwnInterpreter(command, grant.programs ?? []);
        const { pid, ...launched } = await launch({ starter, args, command: words, grant, input, folder, pipes });
        const limited = disk.enforce(launched, () => deletedFilesOf(pid));
        return supervise(limited, grant.limits, signal);
      }),
  };
}

function argsFor(grant: Grant, view: View, scratch: Bind[], granted: (Bind | Overlay)[]): string[] {
  // The host's settings in /proc/sys ask for root's id and no capability, and root's sandbox has that id on the host.
  const readOnly = ['/dev', '/', ...(process.getuid?.() === 0 ? ['/proc'] : [])];
  return [
    ...ISOLATION,
    ...(grant.loopback ? ['--share-net'] : []),
    ...scratch.flatMap(mountArgs),
    ...view.args,
    ...(grant.network ? ['--ro-bind', assetPath('listen.cjs'), LISTENER] : []),
    ...granted.flatMap(mountArgs),
    ...readOnly.flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', grant.cwd],
    ...Object.entries(environmentFor(grant, view.env)).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}

/**
 * The command that starts bubblewrap. The owner of a node needs no capability to change its mode, and bubblewrap cannot
 * mount one read-only and still usable. So for their owner, root, it starts in a namespace where they already are.
 */
function withDevicesLocked(bwrap: string): [string, ...string[]] {
  if (statSync('/dev/null').uid !== process.getuid?.()) return [bwrap];
  const table = readFileSync('/proc/self/mountinfo', 'utf8').split('\n');
  const isMounted = (path: string) => table.some((line) => line.split(' ')[4] === path);
  const mount = shellWord(systemProgram('mount'));
  const script = [
    ...(isMounted('/dev') ? [] : [`${mount} -n --rbind /dev /dev`]),
    // Inside a container, each node may be a mount of its own.
    ...['/dev', ...NODES.filter(isMounted)].map((path) => `${mount} -n -o remount,bind,ro,nosuid,noexec ${path}`),
    `exec ${shellWord(bwrap)} "$@"`,
  ];
  return [systemProgram('unshare'), '--user', '--map-root-user', '--mount', '/bin/sh', '-c', script.join(' && '), 'sh'];
}
