// One node, from its gate to its commitment.

import { type Digest, sha256 } from '../../kernel/digest.ts';
import { VERSION } from '../../kernel/version.ts';
import { isFailure } from '../document.ts';
import { touchesFiles } from '../effects/effects.ts';
import { LIMITS, megabytes } from '../limits.ts';
import { EGRESS, leak } from '../plan/gate.ts';
import type { Blocker, Stage, Step } from '../plan/plan.ts';
import { actionOf, isGuest, namesIn, shapeOf } from '../syntax/ast.ts';
import type { JsonText } from '../value.ts';
import { test } from './evaluate.ts';
import { assess, execute, WITHHELD } from './execute.ts';
import { lookupIn, pin, pinAll, readyNodeOf, taintByFile } from './inputs.ts';
import type { CodeOutcome, ReadyNode, RunState, Settled } from './state.ts';

export async function runNode(run: RunState, stage: Stage, step: Step): Promise<void> {
  const started = performance.now();
  const ready = readyNodeOf(run, stage, step);
  const about = { node: step.id.name, intent: step.intent };
  let settled: Settled | undefined = gated(run, step) ?? unmetCondition(ready) ?? exposed(run, ready);
  if (!settled) {
    run.options.onNode?.({ kind: 'started', ...about });
    settled = withinBudget(run, step, await executeAndRepair(run, ready));
  }
  const milliseconds = Math.round(performance.now() - started);
  const taint = ready.taint ?? (settled.value?.secret ? 'Its result holds a secret.' : undefined);
  const commitment = commit(ready, settled);
  run.results.set(about.node, { intent: step.intent, taint, milliseconds, commitment, ...settled });
  const { status, cached } = settled;
  run.options.onNode?.({ kind: 'finished', ...about, status, duration_ms: milliseconds, cached });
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
  const deciding = step.condition ? namesIn(step.condition.expression) : [];
  return (
    [...given].find(([, { secret }]) => secret)?.[0] ??
    deciding.find(({ name }) => read.get(name)?.secret)?.name ??
    (list?.secret ? step.map?.over.name : step.variables[0]) ??
    // A node that a secret would have reached, had it not been skipped, tells of it by its null.
    (step.holdsSecret ? 'an input' : undefined)
  );
}

function blocked({ message, hint }: Pick<Blocker, 'message' | 'hint'>): Settled {
  return { status: 'BLOCKED', error: { message, hint } };
}

async function executeAndRepair(run: RunState, ready: ReadyNode): Promise<Settled> {
  const outcome = await executeOrReuse(run, ready);
  if (outcome.status === 'COMPLETED' || !ready.step.assertions.some(({ retries }) => retries > 0)) return outcome;
  return run.repair?.(run, ready, outcome) ?? outcome;
}

function withinBudget(run: RunState, { outputs }: Step, settled: Settled): Settled {
  const kept = settled.status === 'COMPLETED' ? (settled.value?.json.length ?? 0) * (1 + outputs.length) : 0;
  const bytes = kept + (settled.printed?.length ?? 0) + (settled.beforeRepair?.value?.json.length ?? 0);
  if (run.bytes + bytes > LIMITS.runBytes) {
    const message = `The results of this run come to more than ${megabytes(LIMITS.runBytes)}.`;
    return { status: 'EXEC_ERROR', error: { message, hint: 'Pass large data through files.' } };
  }
  run.bytes += bytes;
  return settled;
}

/** Pins the code that ran, its inputs, its contract and its output. Nothing of time, place or layout is in it. */
function commit({ step, given, read, list }: ReadyNode, { status, value, code = step.code.text }: Settled): Digest {
  const contract = [
    step.intent,
    step.level,
    step.condition ? shapeOf(step.condition.expression) : null,
    step.outputs.map(({ address, type }) => [address.name, type]),
    step.assertions.map((assertion) => [shapeOf(assertion.expression), actionOf(assertion)]),
  ];
  const inputs = [pinAll(given), pinAll(read), step.map ? [step.map.item.name, pin(list)] : null];
  return sha256(JSON.stringify([step.id.name, step.code.language, code, inputs, contract, status, pin(value)]));
}

/** Runs a node's own code, unless --cache has its result. A cached result is held to the contract like any other. */
async function executeOrReuse(run: RunState, ready: ReadyNode): Promise<CodeOutcome> {
  const key = run.options.cache ? await keyOf(run, ready) : undefined;
  const entry = key && run.memo.get<{ json: JsonText; printed: string }>(key);
  if (entry) return { ...assess(run, ready, ready.step, entry), cached: true };
  const outcome = await execute(run, ready, ready.step);
  const { status, value, printed = '' } = outcome;
  if (key && status === 'COMPLETED' && value && !value.secret) run.memo.set(key, { json: value.json, printed });
  return outcome;
}

/** Undefined for a node whose result depends on more than its code and inputs, or must not be stored. */
async function keyOf(run: RunState, { step, given, list, taint }: ReadyNode): Promise<unknown[] | undefined> {
  const { level, code, analysis, map } = step;
  const mayReadMore = analysis.volatile || analysis.effects.length > 0 || (level > 0 && analysis.opaque);
  if (taint || level > 1 || mayReadMore || !isGuest(code.language)) return undefined;
  const items = [...step.given].filter(([, { kind }]) => kind === 'item').map(([name]) => name);
  const interpreter = await run.guests.identity(code.language);
  const inputs = [pinAll(given), map && [items, pin(list)]];
  return ['pipeline-node', VERSION, interpreter, code.language, JSON.stringify(code.text), ...inputs];
}
