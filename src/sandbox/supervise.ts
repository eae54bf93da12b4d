import { type Readable, Transform } from 'node:stream';
import type { Limits } from './grant.ts';
import type { Ending, LimitName } from './sandbox.ts';

const POLL_MS = 100;

export interface Usage {
  memoryBytes: number;
  processes: number;
}

/** Ends a sandbox that passes one of its limits, and remembers why. */
export class Supervisor {
  readonly #limits: Limits;
  readonly #kill: () => void;
  readonly #timer: NodeJS.Timeout;
  readonly #started = performance.now();
  #lastOutput = performance.now();
  #outputBytes = 0;
  #cause: Ending | undefined;

  /** Usage is polled, because rlimits bind one process at a time, and root not at all. */
  constructor(limits: Limits, kill: () => void, usage?: () => Usage) {
    this.#limits = limits;
    this.#kill = kill;
    this.#timer = setInterval(() => {
      const limit = this.#passedLimit(usage?.());
      if (limit) this.#end({ kind: 'over-limit', limit });
    }, POLL_MS).unref();
  }

  /** The same bytes, counted. Those past the limit are dropped. */
  meter(source: Readable): Readable {
    const transform = (chunk: Buffer, _: string, done: (error: null, chunk?: Buffer) => void) => {
      this.#lastOutput = performance.now();
      this.#outputBytes += chunk.length;
      if (this.#outputBytes <= this.#limits.outputBytes) return done(null, chunk);
      this.#end({ kind: 'over-limit', limit: 'output' });
      done(null);
    };
    return source.pipe(new Transform({ transform }));
  }

  stop(): void {
    this.#end({ kind: 'stopped' });
  }

  finish(code: number): Ending {
    clearInterval(this.#timer);
    return this.#cause ?? { kind: 'exited', code };
  }

  #end(cause: Ending): void {
    this.#cause ??= cause;
    this.#kill();
  }

  #passedLimit(usage: Usage | undefined): LimitName | undefined {
    const { seconds = Infinity, idleSeconds = Infinity, memoryMb, processes } = this.#limits;
    if (performance.now() - this.#started > seconds * 1000) return 'time';
    if (performance.now() - this.#lastOutput > idleSeconds * 1000) return 'idle';
    if (usage && usage.memoryBytes > memoryMb * 2 ** 20) return 'memory';
    if (usage && usage.processes > processes) return 'processes';
    return undefined;
  }
}
