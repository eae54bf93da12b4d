import { isFailure } from '../document.ts';
import { watchedBy } from '../plan/graph.ts';
import type { Origin, Stage, Step } from '../plan/plan.ts';
import { fromJson, NULL, type RunValue, toJson, type Value } from '../value.ts';
import { placeholderFor } from '../variables.ts';
import type { ValueLookup } from './evaluate.ts';
import type { Writer } from './secret-writes.ts';
import type { ReadyNode, RunState } from './state.ts';

const NOTHING: RunValue = { json: NULL, secret: false };

export function readyNodeOf(run: RunState, stage: Stage, step: Step): ReadyNode {
  const valueAt = (origin: Origin) =>
    origin.kind === 'failures' ? run.secrets.hold(toJson(failuresFor(run, stage, step))) : runValueAt(run, origin);
  const resolve = (origins: Map<string, Origin>) => {
    const known = [...origins].filter(([, { kind }]) => kind !== 'item' && kind !== 'result');
    return new Map(known.map(([name, origin]) => [name, valueAt(origin) ?? NOTHING]));
  };
  const [given, read] = [resolve(step.given), resolve(step.names)];
  return { step, given, read, list: step.over && (valueAt(step.over) ?? NOTHING), hide: [], retried: 0 };
}

export function taintByFile(run: RunState, ready: ReadyNode, { node, execution_id }: Writer): void {
  const when = execution_id === run.id ? '' : `, in the run ${execution_id}`;
  ready.taint ??= `It can read a file that ${node} wrote while it held a secret${when}.`;
  run.secrets.inherited ||= when !== '';
}

/** Undefined for a node that did not complete. */
export function runValueAt(run: RunState, origin: Origin): RunValue | undefined {
  if (origin.kind === 'node') {
    const result = run.results.get(origin.id);
    return result?.status === 'COMPLETED' ? result[origin.part ?? 'value'] : undefined;
  }
  if (origin.kind === 'placeholder') return { json: toJson(placeholderFor(origin.variable)), secret: false };
  if (origin.kind !== 'constant' && origin.kind !== 'secret') return undefined;
  const value =
    run.constants.get(origin) ??
    (origin.kind === 'constant'
      ? run.secrets.hold(origin.json)
      : { json: toJson(run.secrets.valueOf(origin.variable)), secret: true });
  run.constants.set(origin, value);
  return value;
}

export function failuresFor(run: RunState, { steps }: Stage, handler: Step): object[] {
  return watchedBy(handler, steps).flatMap((node) => {
    const result = run.results.get(node);
    if (!result || !isFailure(result.status)) return [];
    return { node, intent: result.intent, status: result.status, error: result.error?.message ?? '' };
  });
}

/** Parses each value at most once. A name that `read` lacks is the node's own result. */
export function lookupIn(
  read: Map<string, RunValue>,
  result: RunValue = NOTHING,
  parsed = new WeakMap<RunValue, Value>(),
): ValueLookup {
  return (name) => {
    const value = read.get(name) ?? result;
    if (!parsed.has(value)) parsed.set(value, fromJson(value.json));
    return parsed.get(value) ?? null;
  };
}
