// A change often needs two full runs. Where the first leaves the machine half idle, the second runs beside it.

import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TreeId } from '../../kernel/git/repository.ts';
import { sum } from '../../util/collections.ts';
import type { Checker, Trial } from './checker.ts';

const LEAST_SECONDS = 2;
/** Runners start on one core and only then spread out, so the first tenth of a run tells nothing. */
const WARM_UP = 0.1;
const LOOK_MS = 300;
/** With less, two runs would slow each other, and tests with time limits could fail for it. */
const LEAST_IDLE = 0.4;

export interface Ahead {
  /** Undefined where the run has not begun, and now never will, or where it met a fault. */
  trial(): Promise<Trial | undefined>;
  /** Resolves once nothing of it is left. */
  end(): Promise<unknown>;
}

export function isWorthOverlap({ results }: Trial): boolean {
  return results.seconds >= LEAST_SECONDS && availableParallelism() > 1;
}

/** Call just before another full run. Asked for this tree, the checker that it returns waits for the run under way. */
export function runAhead(checker: Checker, git: TreeId, baseline: Trial): { checker: Checker; ahead: Ahead } {
  const [wanted, ended] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([ended.signal, checker.context.signal ?? []].flat());
  const quiet = { ...checker, context: { ...checker.context, signal, onStep: undefined } };
  const running = untilIdle(1000 * WARM_UP * baseline.results.seconds, AbortSignal.any([signal, wanted.signal]))
    .then(() => quiet.run({ git }, checker.suites))
    // Whoever needs the run makes it again, and meets the fault then.
    .catch(() => undefined);
  const stopping = (controller: AbortController) => () => {
    controller.abort();
    return running;
  };
  const ahead = { trial: stopping(wanted), end: stopping(ended) };
  return {
    ahead,
    checker: {
      ...checker,
      async run(tree, checks, options) {
        if (tree.git === git && !tree.files && checks.some(({ runner }) => runner)) await ahead.trial();
        return checker.run.call(this, tree, checks, options);
      },
    },
  };
}

async function untilIdle(firstMs: number, signal: AbortSignal): Promise<void> {
  const times = () => {
    const cores = cpus().map(({ times }) => times);
    return { idle: sum(cores.map(({ idle }) => idle)), all: sum(cores.flatMap(Object.values)) };
  };
  await sleep(Math.max(0, firstMs - LOOK_MS), undefined, { signal });
  for (;;) {
    const before = times();
    await sleep(LOOK_MS, undefined, { signal });
    const { idle, all } = times();
    if (idle - before.idle > LEAST_IDLE * (all - before.all)) return;
  }
}
