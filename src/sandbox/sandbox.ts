import type { Readable, Writable } from 'node:stream';
import type { SandboxIdentity } from '../kernel/receipts/evidence.ts';
import type { Grant } from './grant.ts';

export type LimitName = 'time' | 'idle' | 'memory' | 'disk' | 'output' | 'processes';

export type Ending =
  /** A program that a signal ended has 128 plus its number; one that was not found has 127. */
  | { kind: 'exited'; code: number }
  | { kind: 'over-limit'; limit: LimitName }
  /** By `stop`, or by the caller's signal. */
  | { kind: 'stopped' };

export interface StartOptions {
  /** All of standard input. Without it, the caller writes to `stdin` and ends it. */
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface Running {
  stdin: Writable | undefined;
  /** Both must be read, or the program blocks and never ends. */
  stdout: Readable;
  stderr: Readable;
  stop(): void;
  /** With false, this process may end while the sandbox runs, and then takes it along. */
  keepAlive(isWanted: boolean): void;
  /** Settles once no process of the sandbox is left and its output has been read. */
  ended: Promise<Ending>;
}

/** A network with no way out, for sandboxes that must reach each other's ports. */
export interface Loopback {
  id: string;
  /** Call it once those sandboxes have ended. */
  close(): Promise<unknown>;
}

export interface Sandbox {
  identity: SandboxIdentity;
  /** Rejects with an AssayError if the sandbox itself cannot start. What the program does is an `Ending`. */
  start(command: string[], grant: Grant, options?: StartOptions): Promise<Running>;
  openLoopback(): Promise<Loopback>;
}

export interface Finished {
  ending: Ending;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end. Rejects with the signal's reason if that is what stopped it. */
export async function runToEnd(
  sandbox: Sandbox,
  command: string[],
  grant: Grant,
  options: StartOptions = {},
): Promise<Finished> {
  const running = await sandbox.start(command, grant, { input: '', ...options });
  const read = async (stream: Readable) => Buffer.concat(await stream.toArray()).toString();
  const [stdout, stderr, ending] = await Promise.all([read(running.stdout), read(running.stderr), running.ended]);
  options.signal?.throwIfAborted();
  return { ending, stdout, stderr };
}

export function succeeded(ending: Ending): boolean {
  return ending.kind === 'exited' && ending.code === 0;
}

const OVER_LIMIT: Record<LimitName, string> = {
  time: 'ran out of time',
  idle: 'printed nothing for too long',
  memory: 'ran out of memory',
  disk: 'wrote more to disk than its limit allows',
  output: 'printed too much',
  processes: 'started too many processes',
};

/** Completes a sentence that starts with the program's name. */
export function describeEnding(ending: Ending): string {
  if (ending.kind === 'exited') return `exited with code ${ending.code}`;
  return ending.kind === 'stopped' ? 'was stopped' : OVER_LIMIT[ending.limit];
}
