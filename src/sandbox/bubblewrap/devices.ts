import { readFileSync, statSync } from 'node:fs';
import { shellWord } from '../../util/shell.ts';

/** Bubblewrap's /dev holds the host's own nodes. */
const NODES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);

/**
 * The command that starts bubblewrap. The owner of a node needs no capability to change its mode, and bubblewrap cannot
 * mount one read-only and still usable. So for their owner, root, it starts in a namespace where they already are.
 */
export function withDevicesLocked(bwrap: string): [string, ...string[]] {
  if (statSync('/dev/null').uid !== process.getuid?.()) return [bwrap];
  const table = readFileSync('/proc/self/mountinfo', 'utf8').split('\n');
  const isMounted = (path: string) => table.some((line) => line.split(' ')[4] === path);
  const script = [
    ...(isMounted('/dev') ? [] : ['mount -n --rbind /dev /dev']),
    // Inside a container, each node may be a mount of its own.
    ...['/dev', ...NODES.filter(isMounted)].map((path) => `mount -n -o remount,bind,ro,nosuid,noexec ${path}`),
    `exec ${shellWord(bwrap)} "$@"`,
  ];
  return ['unshare', '--user', '--map-root-user', '--mount', '/bin/sh', '-c', script.join(' && '), 'sh'];
}
