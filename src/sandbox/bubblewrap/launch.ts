import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { AssayError } from '../../kernel/errors.ts';
import { type Grant, type Network, PROXY_HOST, PROXY_PORT } from '../grant.ts';
import type { Running, StartOptions } from '../sandbox.ts';
import { Supervisor } from '../supervise.ts';
import { bubblewrapFailed, thisMachine } from './diagnose.ts';
import { openStdio } from './stdio.ts';
import { usageOf } from './usage.ts';

export const LISTENER = '/run/assay/listen.cjs';
const FD = { started: 3, args: 4, info: 5, listener: 6 };

// A shell is process 1. It reaps orphans, and Linux lets it end only after every other process has.
const RUN = `printf . >&${FD.started} || exit; exec ${FD.started}>&-; (exec "$@"); exit`;
const LISTEN = `NODE_OPTIONS= "$1" ${LISTENER} ${PROXY_HOST} ${PROXY_PORT} || exit; shift
exec ${FD.listener}>&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE`;

export interface Launch {
  bwrap: string;
  args: string[];
  command: string[];
  grant: Grant;
  /** Holds the pipes. The sandbox must not see it. */
  folder: string;
}

/** Starts bubblewrap, and resolves once the command is about to run inside it. */
export async function launch(
  { bwrap, args, command, grant, folder }: Launch,
  { input, signal }: StartOptions,
): Promise<Running> {
  if ([...args, ...command].some((arg) => arg.includes('\0'))) {
    throw new AssayError('bad-grant', 'A command, path or variable holds a NUL character.');
  }
  const serveProxy = grant.network && (await proxyFor(grant.network));
  const init = serveProxy ? [`${LISTEN}\n${RUN}`, 'sh', process.execPath] : [RUN, 'sh'];
  const stdio = openStdio(folder, input);
  // Variables travel with the other options through a pipe, where `ps` cannot show them.
  const child = spawn(
    bwrap,
    ['--args', `${FD.args}`, '--info-fd', `${FD.info}`, '/bin/sh', '-c', ...init, ...command],
    {
      env: {},
      detached: true,
      stdio: [...stdio.child, 'pipe', 'pipe', 'pipe', ...(serveProxy ? (['ipc'] as const) : [])],
    },
  );
  stdio.closeChildEnds();
  serveProxy?.(child);
  const exited = new Promise<number | null>((resolve) => child.on('exit', resolve));
  const pipes = child.stdio as unknown as (Readable & Writable)[];
  child.stdin?.on('error', () => {});
  pipes[FD.args]?.on('error', () => {}).end(args.map((arg) => `${arg}\0`).join(''));

  const [pid] = await Promise.all([firstPid(pipes), once(child, 'spawn')]);
  if (pid === undefined) {
    stdio.stdout.destroy();
    await exited;
    throw bubblewrapFailed(await text(stdio.stderr), thisMachine());
  }

  const supervisor = new Supervisor(
    grant.limits,
    () => killInit(child, pid),
    () => usageOf(pid),
  );
  const [stdout, stderr] = [supervisor.meter(stdio.stdout), supervisor.meter(stdio.stderr)];
  const stop = () => supervisor.stop();
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  const ended = Promise.all([exited, finished(stdio.stdout), finished(stdio.stderr)]).then(([code]) => {
    signal?.removeEventListener('abort', stop);
    return supervisor.finish(code ?? 137);
  });
  return { stdin: child.stdin ?? undefined, stdout, stderr, stop, ended };
}

/** The host's id for the sandbox's process 1, or undefined if bubblewrap gave up before running it. */
async function firstPid(pipes: Readable[]): Promise<number | undefined> {
  const [started, info] = [pipes[FD.started], pipes[FD.info]] as [Readable, Readable];
  const mark = new Promise((resolve) => started.on('data', resolve).on('close', resolve));
  const [marked, report] = await Promise.all([mark, text(info)]);
  return marked ? JSON.parse(report)['child-pid'] : undefined;
}

function killInit(bwrap: ChildProcess, pid: number): void {
  try {
    if (bwrap.exitCode === null && bwrap.signalCode === null) process.kill(pid, 'SIGKILL');
  } catch {
    // It ended by itself a moment ago.
  }
}

async function proxyFor(network: Network): Promise<(child: ChildProcess) => void> {
  const { EgressProxy } = await import('../egress/proxy.ts');
  const proxy = new EgressProxy(network);
  return (child) => {
    child.once('message', (_, handle) => {
      const listener = (handle as Server).on('connection', (client) => proxy.accept(client)).unref();
      child.once('close', () => {
        listener.close();
        proxy.close();
      });
    });
  };
}
