// Bubblewrap cannot join another sandbox's network. So an idle process holds one, and each sandbox is started inside it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { AssayError } from '../../util/errors.ts';
import { findProgram } from '../../util/programs.ts';
import type { Loopback } from '../sandbox.ts';
import { bubblewrapFailed, thisMachine } from './diagnose.ts';

const HOLD = [
  ...['--unshare-user', '--uid', '0', '--gid', '0', '--unshare-net', '--ro-bind', '/', '/'],
  // It ends with its input, and so with this process.
  ...['/bin/sh', '-c', 'echo $$; read -r _'],
];

export async function holdLoopback(bwrap: string): Promise<Loopback> {
  const holder = spawn(bwrap, HOLD, { env: {}, detached: true });
  const [closed, errors] = [once(holder, 'close'), text(holder.stderr)];
  holder.stdin.on('error', () => {});
  const pid = await Promise.race([once(holder.stdout, 'data'), closed.then(() => undefined)]);
  if (!pid) throw bubblewrapFailed(await errors, thisMachine());
  return {
    id: String(pid[0]).trim(),
    close() {
      holder.stdin.end();
      return closed;
    },
  };
}

/** The same command, run on that loopback. */
export function entering(id: string, command: string[]): [string, ...string[]] {
  const nsenter = findProgram('nsenter');
  if (nsenter) return [nsenter, `--target=${id}`, '--user', '--net', '--preserve-credentials', ...command];
  throw new AssayError('no-sandbox', 'Services need nsenter, which is not installed.', {
    hint: 'Install it: `sudo apt-get install util-linux`, or `sudo dnf install util-linux`.',
  });
}
