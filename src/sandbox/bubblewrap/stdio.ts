import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';

export interface Stdio {
  /** For `spawn`. */
  child: [stdin: number | 'pipe', stdout: number, stderr: number];
  stdout: Socket;
  stderr: Socket;
  /** Call once the child has its copies. */
  closeChildEnds(): void;
}

/** Node's own "pipes" are sockets, on which a script's `> /dev/stderr` or `cat /dev/stdin` fails. These are real ones. */
export function openStdio(folder: string, input: string | Uint8Array | undefined): Stdio {
  const [inPath, outPath, errPath] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'err')];
  if (input !== undefined) writeFileSync(inPath, input);
  execFileSync('mkfifo', [outPath, errPath], { env: {} });
  const reader = (path: string) =>
    new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const [stdout, stderr] = [reader(outPath), reader(errPath)];
  const child: Stdio['child'] = [
    input === undefined ? 'pipe' : openSync(inPath, 'r'),
    openSync(outPath, 'w'),
    openSync(errPath, 'w'),
  ];
  return {
    child,
    stdout,
    stderr,
    closeChildEnds() {
      for (const fd of child) if (fd !== 'pipe') closeSync(fd);
    },
  };
}
