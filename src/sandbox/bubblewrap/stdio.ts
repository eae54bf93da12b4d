import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, openSync, readdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { makeScratch } from '../../kernel/scratch.ts';
import { readIfPresent } from '../../util/files.ts';
import { systemProgram } from '../../util/programs.ts';

// Only a program can make a named pipe, and starting one costs a third as much as a whole sandbox.
// Most commands need only a few, and each one that is left must be removed.
const [FIRST_BATCH, LATER_BATCH] = [8, 128];
const CLOSE_ON_EXEC = 0o2000000;

type Slot = number | 'pipe' | 'ipc' | 'ignore';

export interface Stdio {
  /** For `spawn`. */
  child: [stdin: number | 'pipe', stdout: number, stderr: number];
  stdout: Socket;
  stderr: Socket;
}

/** Node's own "pipes" are sockets, on which a script's `> /dev/stderr` or `cat /dev/stdin` fails. These are real ones. */
export class Pipes {
  readonly #folder = makeScratch('pipes');
  readonly #inherited = inheritedDescriptors();
  #unused = 0;
  #batch = FIRST_BATCH;

  openStdio(folder: string, input: string | Uint8Array | undefined): Stdio {
    const inputFile = join(folder, 'input');
    if (input !== undefined) writeFileSync(inputFile, input);
    const [out, err] = [this.#open(), this.#open()];
    const child: Stdio['child'] = [input === undefined ? 'pipe' : openSync(inputFile, 'r'), out.writer, err.writer];
    return { child, stdout: out.reader, stderr: err.reader };
  }

  /** Starts a program with these descriptors and no other. Those given by number are closed here. */
  spawn(program: string, args: string[], slots: Slot[]): ChildProcess {
    const stdio = [...slots];
    // Not /dev/null: its owner could change its mode through the descriptor.
    const empty = join(this.#folder, 'empty');
    const nothing = openSync(empty, constants.O_RDONLY | constants.O_CREAT);
    unlinkSync(empty);
    for (const fd of this.#inherited.filter((fd) => fd >= slots.length)) stdio[fd] = nothing;
    try {
      return spawn(program, args, { env: {}, detached: true, stdio: Array.from(stdio, (slot) => slot ?? 'ignore') });
    } finally {
      for (const fd of [...slots, nothing]) if (typeof fd === 'number') closeSync(fd);
    }
  }

  #open(): { reader: Socket; writer: number } {
    if (this.#unused === 0) {
      execFileSync(systemProgram('mkfifo'), [...Array(this.#batch).keys()].map(String), {
        cwd: this.#folder,
        env: { LC_ALL: 'C' },
      });
      [this.#unused, this.#batch] = [this.#batch, LATER_BATCH];
    }
    const path = join(this.#folder, `${--this.#unused}`);
    const reader = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
    const writer = openSync(path, 'w');
    unlinkSync(path);
    return { reader, writer };
  }
}

/** What this process's own parent left open. Node passes these on, and one could be a socket or a folder of the host. */
function inheritedDescriptors(): number[] {
  return readdirSync('/proc/self/fdinfo')
    .map(Number)
    .filter((fd) => {
      const flags = /^flags:\s+(\d+)/m.exec(readIfPresent(`/proc/self/fdinfo/${fd}`)?.toString() ?? '')?.[1];
      return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
    });
}
