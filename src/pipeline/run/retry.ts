import { setTimeout as sleep } from 'node:timers/promises';
import type { Contract } from '../syntax/ast.ts';
import { askingBudget, type HeldOutcome } from './contract.ts';
import type { Produced, ReadyNode, RefusedAnswer, RunState } from './state.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

export type NodeTry = HeldOutcome & Pick<Produced, 'answer' | 'isFinal'>;

/**
 * Tries a node, or one element of a map, until it passes. A model whose answer is refused is asked again at once, as
 * often as RETRY allows. After any other failure it waits, and tries again as often as `retries` allows.
 */
export async function untilPassed<T extends NodeTry>(
  run: RunState,
  ready: ReadyNode,
  { assertions, retries }: Pick<Contract, 'assertions'> & { retries: number },
  attempt: (refused: RefusedAnswer[]) => Promise<T>,
): Promise<T> {
  const { id, intent } = ready.step;
  const refused: RefusedAnswer[] = [];
  for (let waits = 0; ; ) {
    const tried = await attempt(refused);
    const { status, isFinal, answer, error } = tried;
    const asksAgain = answer !== undefined && refused.length < askingBudget(assertions, tried);
    if (status === 'COMPLETED' || isFinal || (!asksAgain && waits === retries)) return tried;
    run.options.onNode?.({ kind: 'retrying', node: id.name, intent, attempt: ++ready.retried });
    if (asksAgain) refused.push({ answer, why: error?.message ?? '' });
    else await backOff(waits++, run.signal);
  }
}

/** Part of each wait is left to chance, so that elements which failed together do not return together. */
async function backOff(waits: number, signal: AbortSignal): Promise<void> {
  const ms = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** waits) * (0.75 + Math.random() / 4);
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
