import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

export interface Turns {
  signal?: AbortSignal;
  hasIdleCore?(): boolean;
}

/**
 * Runs `first`, and then `second` if that `isNeeded`. With a core to spare, `second` starts at once, and is stopped
 * if it proves needless. Either way the results are the same, and nothing outlives the call.
 */
export async function inTurn<C extends Turns, A, B>(
  context: C,
  first: () => Promise<A>,
  second: (context: C) => Promise<B>,
  isNeeded: (result: A) => boolean,
): Promise<[A, B | undefined]> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(context.signal ? [context.signal] : [])]);
  // Each sandbox of each callee listens.
  setMaxListeners(0, signal);
  const running = first();
  // A turn later, so that the first sandbox is starting while the second job's code loads.
  const early = context.hasIdleCore?.() ? nextTurn().then(() => second({ ...context, signal })) : undefined;
  const ended = early?.catch(() => {});
  try {
    const result = await running;
    return [result, isNeeded(result) ? await (early ?? second(context)) : undefined];
  } finally {
    stop.abort();
    await ended;
  }
}
