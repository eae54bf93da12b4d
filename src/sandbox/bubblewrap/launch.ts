import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { orElse } from '../../util/errors.ts';
import type { EgressProxy } from '../egress/proxy.ts';
import { type Grant, PROXY_HOST, PROXY_PORT, usersFolders } from '../grant.ts';
import { keepingAlive } from '../keep-alive.ts';
import type { StartOptions } from '../sandbox.ts';
import type { Launched } from '../supervise.ts';
import { bubblewrapFailed, thisMachine } from './diagnose.ts';
import { INIT_SHELL } from './etc.ts';
import { seccompProgram } from './seccomp.ts';
import type { Pipes } from './stdio.ts';
import { usageOf } from './usage.ts';

export const LISTENER = '/run/assay/listen.cjs';
const FD = { started: 3, args: 4, info: 5, seccomp: 6, listener: 7 };
// Variables travel with the other options through a pipe, where `ps` cannot show them.
const OPTIONS = ['--args', `${FD.args}`, '--info-fd', `${FD.info}`, '--seccomp', `${FD.seccomp}`];

// A shell is process 1. It reaps orphans, and Linux lets it end only after every other process has.
// Its first write fails if Assay died before bubblewrap had asked to die with it.
const ANNOUNCE = `printf . >&${FD.started} || exit; exec ${FD.started}>&-`;
const LISTEN = `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= "$1" ${LISTENER} ${PROXY_HOST} ${PROXY_PORT} || exit; shift
exec ${FD.listener}>&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE`;
/** A third of an ordinary share. With less, a busy machine would run honest checks out of time. */
const NICENESS = 5;
const NICEST = 19;

export interface BubblewrapStart {
  /** Becomes bubblewrap, and takes its arguments. */
  starter: [string, ...string[]];
  args: string[];
  command: string[];
  grant: Grant;
  input: StartOptions['input'];
  /** Its own scratch folder. */
  folder: string;
  pipes: Pipes;
}

/** Starts bubblewrap, and resolves once the command is about to run inside it. `pid` is its process 1. */
export async function launch(what: BubblewrapStart): Promise<Launched & { pid: number }> {
  const { starter, args, command, grant, input, folder, pipes } = what;
  const proxy = grant.network && new (await import('../egress/proxy.ts')).EgressProxy(grant.network);
  const run = `${ANNOUNCE}; ${grant.asInit ? 'exec "$@"' : '(exec "$@"); exit'}`;
  const init = proxy ? [`${LISTEN}\n${run}`, 'sh', process.execPath] : [run, 'sh'];
  // Not a pipe: if Assay were killed, writing to one would end bubblewrap and leave its child waiting for ever.
  const infoFile = join(folder, 'info');
  const stdio = pipes.openStdio(folder, input);
  const slots = [...stdio.child, 'pipe', 'pipe', openSync(infoFile, 'w'), 'pipe', proxy ? 'ipc' : 'ignore'] as const;
  const [program, ...first] = starter;
  const child = pipes.spawn(program, [...first, ...OPTIONS, INIT_SHELL, '-c', ...init, ...command], [...slots]);
  const exited = new Promise<number | null>((resolve) => child.on('exit', resolve));
  if (proxy) serve(proxy, child, exited);
  await once(child, 'spawn');

  const pipe = (fd: number) => (child.stdio[fd] as Duplex).on('error', () => {});
  child.stdin?.on('error', () => {});
  // It starts no part of the sandbox until it has its arguments, so every process inherits this.
  lowerPriority(child.pid);
  pipe(FD.args).end(args.map((arg) => `${arg}\0`).join(''));
  const rules = { asRoot: process.getuid?.() === 0, forbidsSetId: usersFolders(grant).length > 0 };
  pipe(FD.seccomp).end(seccompProgram(rules));
  const announcer = pipe(FD.started);
  const started = await new Promise((resolve) => announcer.on('data', resolve).on('close', () => resolve(false)));
  if (!started) {
    stdio.stdout.destroy();
    await exited;
    throw bubblewrapFailed(await text(stdio.stderr), thisMachine());
  }
  const pid: number = JSON.parse(readFileSync(infoFile, 'utf8'))['child-pid'];
  lowerSessionPriority(pid);
  return {
    pid,
    stdin: child.stdin ?? undefined,
    stdout: stdio.stdout,
    stderr: stdio.stderr,
    gone: exited.then((code) => ({ kind: 'exited', code: code ?? 137 })),
    keepAlive: keepingAlive(child, ...child.stdio, stdio.stdout, stdio.stderr),
    kill: () => killInit(child, pid),
    usage: () => usageOf(pid, grant.limits.memoryMb),
  };
}

function killInit(bwrap: ChildProcess, pid: number): void {
  // It may have ended by itself a moment ago.
  if (bwrap.exitCode === null && bwrap.signalCode === null) orElse(() => process.kill(pid, 'SIGKILL'));
}

function serve(proxy: EgressProxy, bwrap: ChildProcess, exited: Promise<unknown>): void {
  bwrap.once('message', async (_, handle) => {
    const listener = (handle as Server).on('connection', (client) => proxy.accept(client));
    // Accepting fails while this process has no file descriptor to spare. The client sees that, and may try again.
    listener.on('error', () => {}).unref();
    await exited;
    listener.close();
    proxy.close();
  });
}

/** A sandbox gives way to the user's own programs. This and the next call fail for one that has ended already. */
function lowerPriority(pid: number | undefined): void {
  if (pid) orElse(() => setPriority(pid, Math.min(NICEST, getPriority() + NICENESS)));
}

/** Where Linux shares the processor between sessions first, niceness counts only within one. */
function lowerSessionPriority(pid: number): void {
  // Not every kernel has this, and it takes ten such writes a second.
  orElse(() => writeFileSync(`/proc/${pid}/autogroup`, `${NICENESS}`));
}
