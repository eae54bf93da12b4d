// Runs a §MAP's code for each element of its list.

import { allEnded } from '../../util/slots.ts';
import type { ValidationResult } from '../document.ts';
import { failed, type GuestFailure, Printed, returned, withAdvice } from '../guests/guest.ts';
import { LIMITS } from '../limits.ts';
import { actionOf, type Contract } from '../syntax/ast.ts';
import { KIND_WORDS } from '../types.ts';
import {
  elementsOf,
  type JsonText,
  kindOfJson,
  listOf,
  NULL,
  type RunValue,
  TOO_LARGE,
  toJson,
  type Value,
} from '../value.ts';
import { holdTo } from './contract.ts';
import { lookupIn } from './inputs.ts';
import { elementPlaces, findKept, keep } from './kept.ts';
import { type NodeTry, untilPassed } from './retry.ts';
import type { Invoke, Produced, ReadyNode, RefusedAnswer, RunState } from './state.ts';

/** `json` is its result, if it has one, and `failure` is set if it did not pass. */
type Element = NodeTry & { printed: string; json?: JsonText; failure?: GuestFailure };

const NO_CONTRACT: Contract = { outputs: [], assertions: [] };

/** Elements start in order, so the failure that is reported is the first in the list, however many run at once. */
export async function mapOver(
  run: RunState,
  ready: ReadyNode,
  list: JsonText,
  each: (item: JsonText, index: number) => Promise<Element>,
): Promise<Produced> {
  const { map, failedTo } = ready.step;
  const kind = kindOfJson(list);
  if (kind !== 'array') return failed(`${map?.over.name} is ${KIND_WORDS[kind]}, not a list.`);
  const items = elementsOf(list, LIMITS.mapLength);
  if (items.length > LIMITS.mapLength)
    return failed(`${map?.over.name} has more than ${LIMITS.mapLength.toLocaleString('en')} elements.`);

  const elements: Element[] = [];
  const endsMap = ({ failure, isFinal }: Element) => Boolean(failure && (!failedTo || isFinal));
  let [next, bytes, stopped] = [0, 0, false];
  const work = async () => {
    while (next < items.length && !stopped) {
      const index = next++;
      const element = await each(items[index] ?? NULL, index).catch((error) => {
        stopped = true;
        throw error;
      });
      elements[index] = element;
      bytes += element.printed.length + (element.failure?.message ?? element.json ?? '').length;
      stopped ||= endsMap(element) || bytes > LIMITS.valueBytes + LIMITS.printedBytes;
    }
  };
  await allEnded(Array.from({ length: Math.min(run.slots.size, items.length) }, work));
  const index = elements.findIndex(endsMap);
  if (index >= 0) return endedBy(elements.slice(0, index + 1));
  return elements.length < items.length ? failed(TOO_LARGE, printedBy(elements)) : gather(ready, elements, items);
}

/** Runs one element until it passes ::EACH. With `reuses`, one that the last run completed is not run again. */
export function elementRunner(
  run: RunState,
  ready: ReadyNode,
  once: Invoke,
  reuses: boolean,
  earlier: RefusedAnswer[],
) {
  const { each = NO_CONTRACT, retries } = ready.step;
  const judge = elementJudge(run, ready, each);
  const placeOf = reuses && run.checkpoints ? elementPlaces(run, ready) : undefined;
  return async (item: JsonText, index: number): Promise<Element> => {
    const place = placeOf?.(item, index);
    const kept = place && findKept(run, ready, place);
    const reused = kept && judge(item, kept);
    if (reused?.status === 'COMPLETED' || reused?.isFinal) return reused;
    const attempt = async (refused: RefusedAnswer[]) => judge(item, await once(item, [...earlier, ...refused]));
    const element = await untilPassed(run, ready, { ...each, retries }, attempt);
    const { json, printed, failure } = element;
    if (place && json && !failure) keep(run, ready, { json, printed }, place);
    return element;
  };
}

function elementJudge(run: RunState, { step, read, taint }: ReadyNode, contract: Contract) {
  const itemNames = [...step.given].flatMap(([name, { kind }]) => (kind === 'item' ? name : []));
  const parsed = new WeakMap<RunValue, Value>();
  return (item: JsonText, produced: Produced): Element => {
    if ('failure' in produced) return { status: 'EXEC_ERROR', error: produced.failure, ...produced };
    if (contract === NO_CONTRACT) return { ...produced, status: 'COMPLETED' };
    const hold = (json: JsonText) => run.secrets.hold(json, Boolean(taint));
    const [element, result] = [hold(item), hold(produced.json)];
    const scope = new Map([...read, ...itemNames.map((name) => [name, element] as const)]);
    for (const { address } of contract.outputs) scope.set(address.name, result);
    const judged = holdTo(contract, result, scope, lookupIn(scope, result, parsed));
    const failure = judged.error && { message: judged.error.message, gist: 'It does not pass ::EACH.', frames: [] };
    return { ...produced, ...judged, failure };
  };
}

/** The last of these elements failed. */
function endedBy(elements: Element[]): Produced {
  const index = elements.length - 1;
  const { status, failure, error, validations, isFinal } = elements[index] as Element;
  const { message, gist, ...rest } = failure as GuestFailure;
  const numbered = (text = '') => `Element ${index}: ${text}`;
  const each = validations?.map((entry) => (entry.passed ? entry : { ...entry, reason: numbered(entry.reason) }));
  const whole = { message: numbered(message), gist: numbered(gist), ...rest };
  return { printed: printedBy(elements), failure: whole, status, at: error?.at, each, isFinal };
}

/** A failed element leaves a null in its place, so that the results stay in step with the list. */
function gather({ step }: ReadyNode, elements: Element[], items: JsonText[]): Produced {
  const results = listOf(elements.map(({ json = NULL, failure }) => (failure ? NULL : json)));
  const failures = elements.flatMap(({ failure }, index) =>
    failure ? (`{"index":${index},"item":${items[index]},"error":${toJson(withAdvice(failure))}}` as JsonText) : [],
  );
  return {
    ...returned(results, printedBy(elements)),
    each: step.each?.assertions.map((assertion, place) => ({
      assertion: assertion.text,
      action: actionOf(assertion),
      ...resultOfAll(elements.map(({ validations }) => validations?.[place])),
    })),
    failed: step.failedTo && listOf(failures),
    answer: step.code.language === 'MODEL' ? '' : undefined,
  };
}

function resultOfAll(results: (ValidationResult | undefined)[]): Pick<ValidationResult, 'passed' | 'reason'> {
  const [first, ...more] = results.flatMap((result, index) => (result?.passed === false ? index : []));
  if (first === undefined) return { passed: true };
  const others = more.length > 0 ? `, and ${more.length} more` : '';
  return { passed: false, reason: `Element ${first}${others}: ${results[first]?.reason}` };
}

function printedBy(elements: Element[]): string {
  const printed = new Printed();
  for (const element of elements) if (element.printed) printed.add(Buffer.from(element.printed));
  return printed.text();
}
