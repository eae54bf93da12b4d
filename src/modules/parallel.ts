import { availableParallelism } from 'node:os';
import { allEnded } from '../util/slots.ts';

/** One at a time for each core, in order. After a failure nothing new starts, and what runs is waited for. */
export async function inParallel<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  // A loop that throws closes a generator, for the other loops too.
  const queue = (function* () {
    yield* items.entries();
  })();
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await allEnded(Array.from({ length: availableParallelism() }, drain));
  return results;
}
