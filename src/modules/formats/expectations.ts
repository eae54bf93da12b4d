// What a scenario expects, in the forms that people write, and in the one form that is played.

import * as z from 'zod/mini';
import { count, text } from '../../kernel/policy/values.ts';
import type { KeyPath } from '../../util/schema-issue.ts';
import { isRecord, stepsOf } from '../values.ts';
import { claim, pathOf } from './conformance.ts';
import { propertyNames } from './interface.ts';
import type { Schema } from './schema.ts';

/** `step` is a step's `as`, or its number from 1. */
const failure = z.strictObject({
  code: z.optional(text),
  step: z.optional(z.union([count, text])),
  node: z.optional(text),
  op: z.optional(text),
});

export const expectFailure = z.optional(
  z.union([text, z.boolean(), failure], 'must be an error code, true, or an object of code, step, node and op'),
);

export type Failure = z.output<typeof failure>;

export function failureIn(written: z.output<typeof expectFailure>): Failure | undefined {
  if (typeof written === 'string') return { code: written };
  return written === true ? {} : written || undefined;
}

/** Whether this is a step at which the failure is expected. */
export function isFailingStep(
  { step, node, op }: Failure,
  one: { node: string; op: string; as?: string },
  index: number,
): boolean {
  return [undefined, index + 1, one.as].includes(step) && (node ?? one.node) === one.node && (op ?? one.op) === one.op;
}

export interface Expected {
  /** Each with the key that it was written under, if any. */
  values: { path: string; value: unknown; at: KeyPath }[];
  claims: z.output<typeof claim>[];
}

/**
 * `out` is the schema of the last output, and `kept` has the names that a path may start at before any field of it.
 * A field comes before a key of `given`, which no artifact could change. Undefined where `expect` has no known form.
 */
export function expectedIn(expect: unknown, out: Schema, kept: string[]): Expected | undefined {
  if (expect === undefined) return { values: [], claims: [] };
  if (isRecord(expect) && !pathOf(expect)) {
    const fields = propertyNames({ operations: { last: { in: true, out, errors: [] } } });
    const isField = (root = '') => !kept.includes(root) && (fields.size === 0 || fields.has(root));
    const values = Object.entries(expect).map(([key, value]) => ({
      path: isField(stepsOf(key)[0]) ? `out.${key}` : key,
      value,
      at: [key],
    }));
    return { values, claims: [] };
  }
  const isObject = typeof out === 'object' && out.type === 'object';
  const { data: claims } = z.array(claim).safeParse(expect);
  if (claims && (claims.length > 0 || isObject)) return { values: [], claims };
  return isObject && !pathOf(expect) ? undefined : { values: [{ path: 'out', value: expect, at: [] }], claims: [] };
}
