import { type Readable, Transform } from 'node:stream';
import { poll, runningMs } from '../util/timers.ts';
import type { Limits } from './grant.ts';
import type { Ending, LimitName, Running } from './sandbox.ts';

export interface ResourceUsage {
  memoryBytes: number;
  processes: number;
}

/** A sandbox whose command has started. */
export interface Launched {
  stdin: Running['stdin'];
  stdout: Readable;
  stderr: Readable;
  /** Settles once no process of it is left. */
  gone: Promise<Ending>;
  kill(): void;
  keepAlive?: Running['keepAlive'];
  /** Polled, because rlimits bind one process at a time, and root not at all. */
  usage(): ResourceUsage;
}

/** Ends a sandbox that passes one of its limits or is told to stop, and remembers why. */
export function supervise(launched: Launched, limits: Limits, signal: AbortSignal | undefined): Running {
  const started = runningMs();
  let lastOutput = started;
  let outputBytes = 0;
  let cause: Ending | undefined;

  function end(reason: Ending): void {
    cause ??= reason;
    launched.kill();
  }

  function passedLimit(): LimitName | undefined {
    if (runningMs() - started > (limits.seconds ?? Infinity) * 1000) return 'time';
    if (runningMs() - lastOutput > (limits.idleSeconds ?? Infinity) * 1000) return 'idle';
    const { memoryBytes, processes } = launched.usage();
    if (processes > limits.processes) return 'processes';
    return memoryBytes > limits.memoryMb * 2 ** 20 ? 'memory' : undefined;
  }

  function admit(chunk: Buffer): Buffer {
    const room = Math.max(0, limits.outputBytes - outputBytes);
    if (limits.idleSeconds !== undefined) lastOutput = runningMs();
    outputBytes += chunk.length;
    if (chunk.length > room) end({ kind: 'over-limit', limit: 'output' });
    return chunk.subarray(0, room);
  }

  const stopPolling = poll(() => {
    const limit = cause ? undefined : passedLimit();
    if (limit) end({ kind: 'over-limit', limit });
  });
  const stop = () => end({ kind: 'stopped' });
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();

  // Once it is gone its process id may be another's, and a slow reader must not cost it its time.
  const gone = launched.gone.finally(() => {
    stopPolling();
    signal?.removeEventListener('abort', stop);
  });
  const [stdout, stderr] = [metered(launched.stdout, admit), metered(launched.stderr, admit)];
  const ended = Promise.all([gone, stdout.counted, stderr.counted]).then(([ending]) => cause ?? ending);
  const { stdin, keepAlive = () => {} } = launched;
  return { stdin, stdout: stdout.stream, stderr: stderr.stream, stop, keepAlive, ended };
}

function metered(source: Readable, admit: (chunk: Buffer) => Buffer): { stream: Readable; counted: Promise<void> } {
  const stream = new Transform({ transform: (chunk, _, done) => done(null, admit(chunk)) });
  const counted = new Promise<void>((resolve) => stream.on('finish', resolve).on('close', resolve));
  source.pipe(stream);
  // A reader that leaves early must not block the program for ever.
  stream.on('close', () => source.on('data', admit).resume());
  return { stream, counted };
}
