import { availableParallelism } from 'node:os';
import type { Ending } from '../../sandbox/sandbox.ts';
import { allEnded, Slots } from '../../util/slots.ts';
import type { Module } from '../read/module.ts';
import { openCallees } from './callees.ts';
import type { Asked, AskOptions } from './checked.ts';
import type { Callees } from './equip.ts';
import { type Answer, Guest, startGuest } from './guest.ts';
import type { RunContext } from './runtime.ts';

const MOST_PROCESSES = Math.max(4, availableParallelism());

/**
 * A module that can be called. Cases, scenarios and live calls all go through this, and so see one process lifetime:
 * a process starts with the first call, and answers one after another. Calls that overlap get further processes.
 */
export class Instance implements Asked {
  readonly #idle: Guest[] = [];
  readonly #slots = new Slots(MOST_PROCESSES);
  readonly #defaultMs: number | undefined;
  #hasStarted = false;
  #isClosed = false;

  constructor(
    readonly module: Module,
    private readonly context: RunContext,
  ) {
    this.#defaultMs = context.isWarm ? module.toolchain.limits.seconds * 1000 : undefined;
  }

  /** Loads the module in a new process, and gives what that says of itself. */
  describe(): Promise<Answer> {
    return this.#slots.use(async () => {
      const guest = await this.#start();
      return this.#release(guest, await guest.ask('__describe', {}, this.#defaultMs));
    });
  }

  ask(op: string, input: unknown, { timeoutMs = this.#defaultMs, signal }: AskOptions = {}): Promise<Answer> {
    return this.#slots.use(async () => {
      for (let idle = this.#idle.pop(); ; idle = undefined) {
        // Loading is no part of the call's own time. Nor is it of its callers', unless it has to load again.
        const resume = this.#hasStarted ? undefined : this.context.pauseCallers?.();
        const guest =
          idle ??
          (await this.#start().catch((error) => {
            resume?.();
            throw error;
          }));
        const stop = () => guest.stop();
        if (signal?.aborted) stop();
        signal?.addEventListener('abort', stop);
        if (!idle) await guest.ask('__describe', {}, this.#defaultMs);
        resume?.();
        const answer = await guest.ask(op, input, timeoutMs);
        signal?.removeEventListener('abort', stop);
        await this.#release(guest, answer, signal);
        // Earlier calls may have used up its memory or output. A module changes nothing outside, so it can be asked again.
        const isWornOut = idle && answer.kind === 'silence' && answer.ending && !isOutOfTime(answer.ending);
        if (!isWornOut) return answer;
      }
    });
  }

  /** A call that has begun is still answered, and ends its own process then. */
  close(): Promise<void> {
    this.#isClosed = true;
    return allEnded(this.#idle.splice(0).map((guest) => guest.close()));
  }

  async #start(): Promise<Guest> {
    const { module, context } = this;
    this.#hasStarted = true;
    const pauseCallers = () => {
      const paused = [guest.pause(), context.pauseCallers?.()];
      return () => {
        for (const resume of paused) resume?.();
      };
    };
    const openOwn = () => calleesFor(module, { ...context, pauseCallers }, () => guest.op);
    const guest: Guest = new Guest(await startGuest(module, context, openOwn));
    return guest;
  }

  async #release(guest: Guest, answer: Answer, signal?: AbortSignal): Promise<Answer> {
    if (answer.kind === 'silence' || this.#isClosed || signal?.aborted) await guest.close();
    else this.#idle.push(guest);
    signal?.throwIfAborted();
    this.context.signal?.throwIfAborted();
    return answer;
  }
}

export function isOutOfTime(ending?: Ending): boolean {
  return ending?.kind === 'over-limit' && ending.limit === 'time';
}

/** `during` names the operation that is calling. Without it, as in a test, any edge of the module will do. */
export function calleesFor(module: Module, context: RunContext, during?: () => string): Callees {
  return openCallees(module, context, (callee, own) => new Instance(callee, own), during);
}

export async function withInstance<T>(
  module: Module,
  context: RunContext,
  body: (instance: Instance) => Promise<T>,
): Promise<T> {
  const instance = new Instance(module, context);
  try {
    return await body(instance);
  } finally {
    await instance.close();
  }
}
