import { isDeepStrictEqual } from 'node:util';
import type { Case } from '../formats/conformance.ts';
import { isRecord, own, show, stepsOf } from '../values.ts';
import type { Answer, NoAnswer } from './guest.ts';
import type { Schemas } from './validate.ts';

/** What went wrong in one case or property. `what` completes a sentence about it. */
export interface CaseFailure {
  code: string;
  what: string;
  detail?: string;
}

export interface CaseRunner {
  schemas: Schemas;
  ask(op: string, input: unknown): Promise<Answer>;
}

export async function runCase(one: Case, { schemas, ask }: CaseRunner): Promise<CaseFailure | undefined> {
  const badInput = one.expectError === undefined && schemas.complaint(one.op, 'in', one.in);
  if (badInput) return { code: 'bad-input', what: `its own input breaks the schema: ${badInput}` };
  const answer = await ask(one.op, one.in);
  if (answer.kind === 'silence') return failureOf(answer);
  const detail = exchange(one.op, one.in, answer);
  const badOutput = answer.kind === 'out' && schemas.complaint(one.op, 'out', answer.out);
  if (badOutput && !one.expectError)
    return { code: 'bad-output', what: `the output breaks its schema: ${badOutput}`, detail };
  const what = mismatch(one, answer);
  return what === undefined ? undefined : { code: 'case-failed', what, detail };
}

export function failureOf({ code, what, stderr }: NoAnswer): CaseFailure {
  return { code: code === 'EPROTOCOL' ? 'no-answer' : code, what: `the module ${what}`, detail: stderr || undefined };
}

export function exchange(op: string, input: unknown, answer: Answer): string {
  if (answer.kind === 'silence') return `${op}(${show(input)}) ${answer.what}`;
  const result =
    answer.kind === 'out' ? `returned ${show(answer.out)}` : `threw ${show(answer.code)}: ${show(answer.message)}`;
  return `${op}(${show(input)}) ${result}`;
}

function mismatch(one: Case, answer: Exclude<Answer, NoAnswer>): string | undefined {
  if (answer.kind === 'error') {
    if (answer.code === one.expectError) return undefined;
    return `expected ${one.expectError ?? 'an output'}, got the error ${show(answer.code)}`;
  }
  if (one.expectError) return `expected the error ${one.expectError}, got an output`;
  return (
    (one.expect === undefined ? undefined : difference(one.expect, answer.out, 'out')) ??
    substringFault(one.expectContains, answer.out, true) ??
    substringFault(one.expectNotContains, answer.out, false)
  );
}

/** Objects may have more fields than are expected. Lists may not have more items. */
export function difference(expected: unknown, actual: unknown, path: string): string | undefined {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length !== actual.length) return `${path} has length ${actual.length}, not ${expected.length}`;
    return expected.map((item, index) => difference(item, actual[index], `${path}.${index}`)).find(Boolean);
  }
  if (isRecord(expected) && isRecord(actual)) {
    const fields = Object.entries(expected);
    return fields.map(([key, item]) => difference(item, own(actual, key), `${path}.${key}`)).find(Boolean);
  }
  return isSame(expected, actual) ? undefined : `${path} is ${show(actual)}, not ${show(expected)}`;
}

/** As JSON sees it, to which -0 is 0. */
export function isSame(a: unknown, b: unknown): boolean {
  const plain = (value: unknown) => JSON.parse(JSON.stringify([value]));
  return a === b || (typeof a === 'object' && typeof b === 'object' && isDeepStrictEqual(plain(a), plain(b)));
}

/** Two errors are the same if their codes are. */
export function isSameAnswer(a: Answer, b: Answer): boolean {
  if (a.kind === 'out' || b.kind === 'out') return a.kind === 'out' && b.kind === 'out' && isSame(a.out, b.out);
  return a.kind === b.kind && a.code === b.code;
}

function substringFault(fields: Case['expectContains'], out: unknown, wanted: boolean): string | undefined {
  for (const [field, substrings] of Object.entries(fields ?? {})) {
    const text = (isRecord(out) ? own(out, field) : undefined) ?? valueAt(out, field);
    if (typeof text !== 'string') return `out.${field} is ${show(text)}, not a string`;
    const wrong = [substrings].flat().find((substring) => text.includes(substring) !== wanted);
    if (wrong !== undefined) return `out.${field} ${wanted ? 'lacks' : 'holds'} ${show(wrong)}`;
  }
  return undefined;
}

export function valueAt(root: unknown, path: string): unknown {
  return stepsOf(path).reduce((value, step) => {
    if (isRecord(value)) return own(value, step);
    if (step === 'length') return sizeOf(value);
    return Array.isArray(value) ? value[Number(step)] : undefined;
  }, root);
}

/** Text is counted in code points, as JSON Schema counts it. */
export function sizeOf(value: unknown): number | undefined {
  if (typeof value === 'string' || Array.isArray(value)) return [...value].length;
  return isRecord(value) ? Object.keys(value).length : undefined;
}
