// One node, from its gate to its commitment.

import { sum } from '../../util/collections.ts';
import { isFailure } from '../document.ts';
import { touchesFiles } from '../effects/effects.ts';
import { LIMITS, megabytes } from '../limits.ts';
import { decidingNames } from '../plan/bind.ts';
import { EGRESS, leak } from '../plan/gate.ts';
import type { Blocker, Stage, Step } from '../plan/plan.ts';
import { asksForRepair, namesIn } from '../syntax/ast.ts';
import { WITHHELD } from './contract.ts';
import { test } from './evaluate.ts';
import { lookupIn, readyNodeOf, taintByFile } from './inputs.ts';
import { commitmentOf, identityOf, lineageOf } from './pins.ts';
import { executeOrRecall, keepForResume, resume } from './reuse.ts';
import type { ReadyNode, RunState, Settled } from './state.ts';

export async function runNode(run: RunState, stage: Stage, step: Step): Promise<void> {
  const started = performance.now();
  const ready = readyNodeOf(run, stage, step);
  const about = { node: step.id.name, intent: step.intent };
  let settled: Settled | undefined = gated(run, step) ?? unmetCondition(ready) ?? exposed(run, ready);
  if (!settled) {
    run.options.onNode?.({ kind: 'started', ...about });
    if (run.checkpoints) ready.identity = identityOf(run, ready);
    const made = resume(run, ready) ?? (await executeAndRepair(run, ready));
    keepForResume(run, ready, made);
    settled = withinBudget(run, step, made);
  }
  const milliseconds = Math.round(performance.now() - started);
  const taint = ready.taint ?? (settled.value?.secret ? 'Its result holds a secret.' : undefined);
  const commitment = commitmentOf(ready, settled);
  const history = { milliseconds, retried: ready.retried, lineage: lineageOf(run, ready) };
  run.results.set(about.node, { intent: step.intent, taint, commitment, ...history, ...settled });
  const { status, cached, resumed } = settled;
  run.options.onNode?.({ kind: 'finished', ...about, status, duration_ms: milliseconds, cached, resumed });
}

function gated(run: RunState, { blocker, needs }: Step): Settled | undefined {
  if (blocker) return blocker.code === 'cannot-run' ? { ...blocked(blocker), status: 'EXEC_ERROR' } : blocked(blocker);
  for (const need of needs) {
    const result = run.results.get(need);
    const cause = result && (isFailure(result.status) ? need : result.cause);
    if (!cause) continue;
    const what = run.results.get(cause)?.status === 'BLOCKED' ? 'was blocked' : 'failed';
    return { status: 'SKIPPED', cause, error: { message: `It depends on ${cause}, which ${what}.` } };
  }
  return undefined;
}

function unmetCondition({ step: { condition }, read }: ReadyNode): Settled | undefined {
  const truth = condition && test(condition.expression, lookupIn(read));
  if (!truth || truth.holds) return undefined;
  if (truth.evaluated) return { status: 'SKIPPED', error: { message: `Its condition is false: ${condition.text}` } };
  const readsSecret = namesIn(condition.expression).some(({ name }) => read.get(name)?.secret);
  const why = readsSecret ? `It cannot be evaluated. ${WITHHELD}` : truth.why;
  return { status: 'ERROR', error: { message: `The condition ${condition.text} failed. ${why}`, at: condition.at } };
}

/** Works out what taints the node, which may block it. */
function exposed(run: RunState, ready: ReadyNode): Settled | undefined {
  const { id, level, access, analysis } = ready.step;
  const secret = secretTakenBy(ready);
  if (secret && access.network && run.plan.threshold < EGRESS)
    return blocked(leak(id.name, `${secret}, which is secret`));
  if (secret) ready.taint = `It reads ${secret}, which is secret.`;
  if (access.files === 'none') return undefined;

  const { refusal } = run.folder;
  if (refusal) {
    const needsFiles = level < 4 && analysis.effects.some(({ kind }) => touchesFiles(kind));
    return needsFiles ? blocked({ message: refusal, hint: "Run it from a project's own folder." }) : undefined;
  }
  const exposure = run.secretFiles.exposureOf(level === 4 ? { ...analysis, opaque: true } : analysis);
  if (exposure.kind === 'tainted') taintByFile(run, ready, exposure.by);
  else if (!ready.taint) [ready.hide, ready.clearance] = [exposure.hide, exposure.clearance];
  return undefined;
}

function secretTakenBy({ step, given, read, list }: ReadyNode): string | undefined {
  return (
    [...given].find(([, { secret }]) => secret)?.[0] ??
    decidingNames(step).find((name) => read.get(name)?.secret) ??
    (list?.secret ? step.map?.over.name : step.variables[0]) ??
    // A node that a secret would have reached, had it not been skipped, tells of it by its null.
    (step.holdsSecret ? 'an input' : undefined)
  );
}

function blocked({ message, hint }: Pick<Blocker, 'message' | 'hint'>): Settled {
  return { status: 'BLOCKED', error: { message, hint } };
}

async function executeAndRepair(run: RunState, ready: ReadyNode): Promise<Settled> {
  const outcome = await executeOrRecall(run, ready);
  if (outcome.status === 'COMPLETED' || !asksForRepair(ready.step)) return outcome;
  return run.repair?.(run, ready, outcome) ?? outcome;
}

function withinBudget(run: RunState, { outputs }: Step, settled: Settled): Settled {
  const kept = settled.status === 'COMPLETED' ? (settled.value?.json.length ?? 0) * (1 + outputs.length) : 0;
  const besides = [settled.failed?.json, settled.failed?.json, settled.printed, settled.beforeRepair?.value?.json];
  const bytes = kept + sum(besides.map((text) => text?.length ?? 0));
  if (run.bytes + bytes > LIMITS.runBytes) {
    const message = `The results of this run come to more than ${megabytes(LIMITS.runBytes)}.`;
    return { status: 'EXEC_ERROR', error: { message, hint: 'Pass large data through files.' } };
  }
  run.bytes += bytes;
  return settled;
}
