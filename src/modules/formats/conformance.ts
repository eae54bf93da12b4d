import * as z from 'zod/mini';
import { count, positive, text } from '../../kernel/policy/values.ts';
import type { KeyPath } from '../../util/schema-issue.ts';
import { didYouMean } from '../../util/suggest.ts';
import { isRecord, stepsOf } from '../values.ts';
import { annotated } from './annotated.ts';
import { type Interface, propertyNames } from './interface.ts';
import { badJson, descriptive, parseJson, requireExactIntegers, type SourceFile } from './json.ts';

export const DEFAULT_TIMEOUT_MS = 10_000;
export const DEFAULT_INPUTS = 150;
const MAX_INPUTS = 100_000;

// Any other key of a case or a property could be an expectation, so none is passed over.
const note = z.optional(z.string());
export const described = { ...descriptive, why: note, note, comment: note };
export const input = z._default(z.unknown(), () => ({}));
const substrings = z.optional(z.record(z.string(), z.union([z.string(), z.array(z.string())])));
const subject = z.union([text, z.strictObject({ $: text })], 'must be a path');
const operands = z.optional(z.tuple([subject, z.unknown()], 'must be a list of a path and a value'));
const inputCount = count.check(z.maximum(MAX_INPUTS));

const oneCase = z.strictObject({
  ...described,
  name: z.optional(text),
  op: text,
  in: input,
  expect: z.optional(z.unknown()),
  expectError: z.optional(text),
  expectContains: substrings,
  expectNotContains: substrings,
});

export const claim = z
  .strictObject({
    equal: operands,
    notEqual: operands,
    is: operands,
    atMost: operands,
    atLeast: operands,
    count: operands,
  })
  .check(z.refine((relations) => Object.keys(relations).length === 1, 'needs exactly one comparison'));

const property = z.strictObject({
  ...described,
  name: text,
  op: text,
  propertyInputs: z.optional(inputCount),
  calls: z._default(z.array(z.strictObject({ as: text, op: z.optional(text), in: input })), () => []),
  must: z.array(claim).check(z.minLength(1)),
});

export const conformanceSchema = annotated({
  timeoutMs: z._default(positive, DEFAULT_TIMEOUT_MS),
  propertyInputs: z._default(inputCount, DEFAULT_INPUTS),
  cases: z._default(z.array(oneCase), () => []),
  properties: z._default(z.array(property), () => []),
});

export type Case = z.output<typeof oneCase>;
export type Property = z.output<typeof property>;
export type Relation = keyof z.output<typeof claim>;
export type Conformance = z.output<typeof conformanceSchema> & { file: string };

export function parseConformance(source: SourceFile, face: Interface): Conformance {
  const names = propertyNames(face);
  const parsed = parseJson(source, conformanceSchema, (key) => names.has(key));
  requireExactIntegers(source);
  const operations = Object.keys(face.operations);
  const requireOperation = (op: string, path: KeyPath) => {
    if (operations.includes(op)) return;
    throw badJson(source, [...path, 'op'], `the interface has no operation "${op}".`, didYouMean(op, operations));
  };
  parsed.cases.forEach((one, index) => {
    if (one.expectError === undefined) requireOperation(one.op, ['cases', index]);
    else if (one.expect !== undefined || one.expectContains || one.expectNotContains) {
      throw badJson(source, ['cases', index, 'expectError'], 'a case expects an error or an output, not both.');
    }
  });
  parsed.properties.forEach((one, index) => {
    const roots = ['in', 'out'];
    const requireRoots = (paths: string[], at: KeyPath) => {
      const lost = paths.find((path) => !roots.includes(stepsOf(path)[0] ?? ''));
      if (lost === undefined) return;
      const message = `the path "${lost}" starts at none of: ${roots.join(', ')}.`;
      throw badJson(source, ['properties', index, ...at], message, 'To compare with a literal string, use "is".');
    };
    requireOperation(one.op, ['properties', index]);
    one.calls.forEach((call, nth) => {
      requireOperation(call.op ?? one.op, ['properties', index, 'calls', nth]);
      requireRoots(pathsIn(call.in), ['calls', nth, 'in']);
      roots.push(call.as);
    });
    conditionsOf(one).forEach(({ path, operand }, nth) => {
      requireRoots([path, ...pathsIn(operand)], ['must', nth]);
    });
  });
  return { ...parsed, file: source.file };
}

export interface Condition {
  relation: Relation;
  path: string;
  /** A value, in which each path has the form `{"$": path}`. */
  operand: unknown;
}

export function conditionsOf({ must }: Pick<Property, 'must'>): Condition[] {
  const entries = must.flatMap((one) => Object.entries(one) as [Relation, [z.output<typeof subject>, unknown]][]);
  return entries.map(([relation, [path, x]]) => {
    // Whoever marks one path with `$` means a bare string as a string.
    if (typeof path !== 'string') return { relation, path: path.$, operand: x };
    return { relation, path, operand: typeof x === 'string' && relation !== 'is' ? { $: x } : x };
  });
}

export function pathOf(value: unknown): string | undefined {
  return isRecord(value) && typeof value.$ === 'string' && Object.keys(value).length === 1 ? value.$ : undefined;
}

/** The paths that a value draws on. */
export function pathsIn(value: unknown): string[] {
  const path = pathOf(value);
  if (path !== undefined) return [path];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(pathsIn) : [];
}
