// Results that need no run: the last run's under --resume, and the cache's. Each is held to the contract like any other.

import { VERSION } from '../../kernel/version.ts';
import { isGuest } from '../syntax/ast.ts';
import { NULL } from '../value.ts';
import { assess, execute } from './execute.ts';
import { findKept, keep } from './kept.ts';
import { pinCall, pinElementRules } from './pins.ts';
import type { CodeOutcome, Completed, ReadyNode, RunState, Settled } from './state.ts';

export function resume(run: RunState, ready: ReadyNode): Settled | undefined {
  const kept = findKept(run, ready);
  if (!kept) return undefined;
  if ('failure' in kept) return assess(run, ready, ready.step, kept);
  // A secret file that was written since does not taint what was computed before.
  const then = { ...ready, taint: kept.taint };
  const outcome = assess(run, then, ready.step, kept);
  if (outcome.status !== 'COMPLETED') return undefined;
  ready.taint = kept.taint;
  return { ...outcome, code: kept.code, repairs: kept.repairs, resumed: true };
}

export function keepForResume(run: RunState, ready: ReadyNode, settled: Settled): void {
  if (settled.status !== 'COMPLETED' || settled.resumed) return;
  const { code, repairs } = settled;
  keep(run, ready, { ...completedBy(ready, settled), code, repairs, taint: ready.taint });
}

/** Runs a node's own code, unless --cache has its result. */
export async function executeOrRecall(run: RunState, ready: ReadyNode): Promise<CodeOutcome> {
  const key = run.options.cache ? await cacheKeyOf(run, ready) : undefined;
  const entry = key && run.memo.get<Completed>(key);
  if (entry) return { ...assess(run, ready, ready.step, entry), cached: true };
  const outcome = await execute(run, ready, ready.step);
  const { status, value, failed } = outcome;
  // An element may have failed only for want of time.
  const isWhole = status === 'COMPLETED' && (failed?.json ?? '[]') === '[]';
  if (key && isWhole && !value?.secret) run.memo.set(key, completedBy(ready, outcome));
  return outcome;
}

function completedBy({ step }: ReadyNode, { value, printed = '', failed, validations }: CodeOutcome): Completed {
  const each = step.each && validations?.slice(step.assertions.length);
  return { json: value?.json ?? NULL, printed, failed: failed?.json, each };
}

/** Undefined for a node whose result depends on more than its code and inputs, or must not be stored. */
async function cacheKeyOf(run: RunState, ready: ReadyNode): Promise<unknown[] | undefined> {
  const { level, code, analysis, placeholders } = ready.step;
  const mayReadMore = analysis.volatile || analysis.effects.length > 0 || (level > 0 && analysis.opaque);
  if (ready.taint || level > 1 || mayReadMore || placeholders.length > 0 || !isGuest(code.language)) return undefined;
  const language = code.language === 'SHELL' ? undefined : code.language;
  const { program, stamp } = await run.guests.identity(code.language, language && run.packages?.[language].program);
  const packages = language ? await run.packages?.identity(language, analysis.imports, program) : [];
  return packages && ['pipeline-node', VERSION, stamp, packages, pinCall(ready), pinElementRules(ready)];
}
