// The hashes that name a node. Nothing of time, place or layout is in them.
import { type Digest, sha256 } from '../../kernel/digest.ts';
import type { Stage } from '../plan/plan.ts';
import { actionOf, type Contract, shapeOf } from '../syntax/ast.ts';
import type { RunValue } from '../value.ts';
import type { ReadyNode, RunState, Settled } from './state.ts';

/** Pins the code that ran, its inputs, its contract and its output. */
export function commitmentOf(
  ready: ReadyNode,
  { status, value, failed, code = ready.step.code.text }: Settled,
): Digest {
  const { step, given, read, list } = ready;
  const condition = step.condition ? shapeOf(step.condition.expression) : null;
  const contract = [step.intent, step.level, condition, ...pinContract(step)];
  const inputs = [pinAll(given), pinAll(read), step.map ? [step.map.item.name, pin(list)] : null];
  const rules = pinElementRules(ready);
  const parts = [step.id.name, step.code.language, code, inputs, contract, status, pin(value)];
  return sha256(JSON.stringify(rules ? [...parts, rules, pin(failed)] : parts));
}

/** All that a node's code is given. */
export function pinCall({ step, given, list }: ReadyNode): unknown[] {
  const items = [...step.given].filter(([, { kind }]) => kind === 'item').map(([name]) => name);
  return [step.code.language, JSON.stringify(step.code.text), pinAll(given), step.map ? [items, pin(list)] : null];
}

/** Null for a node with neither ::EACH nor ::FAILED. */
export function pinElementRules({ step: { each, failedTo }, read }: ReadyNode): unknown[] | null {
  return each || failedTo ? [each ? pinContract(each) : null, failedTo?.name ?? null, pinAll(read)] : null;
}

/**
 * Equal identities are the same work, which --resume does not do twice. The inputs do not show a change in a node
 * upstream that writes files or whose result is secret, so its identity is handed down as `lineage`.
 * Roots run in order, so a node that only reads files may read what an earlier root wrote, with no edge to show it.
 */
export function identityOf({ results, earlierWrites }: RunState, ready: ReadyNode): Digest {
  const { id, level, access, variables, placeholders } = ready.step;
  const upstream = [lineageAbove(results, ready), access.files === 'read' && earlierWrites];
  return sha256(JSON.stringify([id.name, level, variables, placeholders, pinCall(ready), upstream]));
}

/** `earlierWrites`, once this root has run too. */
export function pinWrites({ results, earlierWrites }: RunState, { steps }: Stage): Digest {
  const writers = steps.filter(({ access }) => access.files === 'write').map(({ id }) => results.get(id.name));
  const completed = writers.flatMap((result) => (result?.status === 'COMPLETED' ? [result.lineage] : []));
  return sha256(JSON.stringify([earlierWrites, completed]));
}

export function lineageOf({ results }: RunState, ready: ReadyNode): string | undefined {
  if (ready.identity && (ready.taint || ready.step.level >= 2)) return ready.identity;
  const above = lineageAbove(results, ready);
  return above.length > 1 ? sha256(above.join()) : above[0];
}

function lineageAbove(results: RunState['results'], { step }: ReadyNode): string[] {
  return step.needs.flatMap((id) => results.get(id)?.lineage ?? []).sort();
}

function pinContract({ outputs, assertions }: Contract): unknown[] {
  return [
    outputs.map(({ address, type }) => [address.name, type]),
    assertions.map((assertion) => [shapeOf(assertion.expression), actionOf(assertion)]),
  ];
}

/** What stands for a value in a hash. A secret leaves no trace there, so none can be guessed from one. */
function pin(value: RunValue | undefined): string | null {
  if (!value) return null;
  if (value.secret) return 'secret';
  value.digest ??= sha256(value.json);
  return value.digest;
}

function pinAll(values: Map<string, RunValue>): [string, string | null][] {
  return [...values.keys()].sort().map((name) => [name, pin(values.get(name))]);
}
