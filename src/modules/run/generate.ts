import fc, { type Arbitrary } from 'fast-check';
import { sha256 } from '../../kernel/digest.ts';
import { orElse } from '../../util/errors.ts';
import {
  choicesOf,
  followRef,
  type Keywords,
  merge,
  type Schema,
  type SchemaType,
  tupleOf,
} from '../formats/schema.ts';
import { own } from '../values.ts';
import type { Schemas } from './validate.ts';

const MAX_DEPTH = 5;
const TRIES_PER_INPUT = 20;
const SPAN = 1000;
const WORDS = ['a', 'the', 'The', 'cat', 'Cat', 'dog', 'red', 'x1', '42', 'hello', 'WORLD', 'café', 'two-part', "it's"];
const GAPS = [' ', ' ', ' ', ' ', '  ', ', ', '. ', '\n', '-', '_', '! ', ''];

/** Up to `count` values that `accepts` takes. The same seed always gives the same ones. */
export function generate(
  schema: Schema,
  count: number,
  seed: string,
  accepts: (value: unknown) => boolean,
  root = schema,
): unknown[] {
  const arbitrary = arbitraryOf(schema, root, 0);
  const first = seedOf(seed);
  const found: unknown[] = [];
  for (let round = 0; round < TRIES_PER_INPUT && found.length < count; round++) {
    for (const drawn of fc.sample(arbitrary, { seed: first + round, numRuns: count })) {
      const value: unknown = JSON.parse(JSON.stringify(drawn));
      if (found.length < count && accepts(value)) found.push(value);
    }
  }
  return found;
}

/** Inputs that an operation's schema accepts. */
export function inputsFor(schemas: Schemas, op: string, count: number, seed: string): unknown[] {
  const accepts = (value: unknown) => !schemas.complaint(op, 'in', value);
  return shortestFirst(generate(schemas.operation(op)?.in ?? true, count, seed, accepts));
}

/** So that the first to fail is easy to read. */
export function shortestFirst(values: unknown[]): unknown[] {
  const sized = values.map((value) => ({ value, length: JSON.stringify(value).length }));
  return sized.sort((a, b) => a.length - b.length).map(({ value }) => value);
}

/** Seeded choices: each call gives one of the items that it is shown. It starts again after `count` of them. */
export function dice(seed: string, count: number): <T>(items: T[]) => T | undefined {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed: seedOf(seed), numRuns: count });
  let thrown = 0;
  return (items) => items[(numbers[thrown++ % count] ?? 0) % items.length];
}

function seedOf(text: string): number {
  return Number.parseInt(sha256(text).slice(0, 7), 16);
}

/** It aims at the schema and may miss: the validator has the last word. */
function arbitraryOf(given: Schema, root: Schema, depth: number): Arbitrary<unknown> {
  const schema = followRef(given, root);
  if (depth > MAX_DEPTH * 2) return fc.constant(null);
  if (typeof schema === 'boolean') return fc.oneof(text({}), number({}, true), fc.boolean());
  const { anyOf, oneOf, allOf, ...rest } = schema;
  const inner = (child: Schema) => arbitraryOf(child, root, depth + 1);
  const choices = choicesOf(schema);
  if (choices?.length) return fc.constantFrom(...choices);
  if (schema.$ref) return inner(schema);
  const branches = anyOf ?? oneOf;
  if (branches?.length) return fc.oneof(...branches.map((branch) => inner(merge([{ ...rest, allOf }, branch], root))));
  if (allOf) return inner(merge([rest, ...allOf], root));
  const byType: Record<SchemaType, () => Arbitrary<unknown>> = {
    null: () => fc.constant(null),
    boolean: () => fc.boolean(),
    integer: () => number(schema, true),
    number: () => fc.oneof(number(schema, true), number(schema, false)),
    string: () => text(schema),
    array: () => list(schema, inner, depth >= MAX_DEPTH),
    object: () => object(schema, inner, depth >= MAX_DEPTH),
  };
  const guess = (): SchemaType[] => (schema.properties ? ['object'] : schema.items ? ['array'] : ['string', 'integer']);
  const made = (schema.type?.length ? [schema.type].flat() : guess()).map((type) => byType[type]());
  const examples = Array.isArray(schema.examples) && schema.examples.length > 0 ? schema.examples : undefined;
  return fc.oneof(...made, ...(examples ? [fc.constantFrom(...examples)] : []));
}

function number(schema: Keywords, whole: boolean): Arbitrary<number> {
  const [least, most] = [schema.minimum ?? schema.exclusiveMinimum, schema.maximum ?? schema.exclusiveMaximum];
  const low = least ?? Math.min(0, most ?? 0) - SPAN;
  const high = most ?? Math.max(0, low) + SPAN;
  const step = schema.multipleOf ?? (whole ? 1 : 0.01);
  const safe = (steps: number) => Math.max(-(2 ** 52), Math.min(2 ** 52, steps));
  const [min, max] = [safe(Math.ceil(low / step)), safe(Math.floor(high / step))];
  if (!(min <= max)) return fc.constant((low + high) / 2);
  return fc.integer({ min, max }).map((steps) => (step < 1 ? steps / (1 / step) : steps * step));
}

function text({ pattern, minLength = 0, maxLength = Infinity }: Keywords): Arbitrary<string> {
  const phrase = fc.array(fc.tuple(fc.constantFrom(...GAPS), fc.constantFrom(...WORDS)), { maxLength: 12 });
  const free = fc
    .oneof({ arbitrary: phrase.map((parts) => parts.flat().slice(1).join('')), weight: 3 }, fc.string())
    .map((drawn) => drawn.padEnd(minLength, 'ab').slice(0, maxLength));
  if (pattern === undefined) return free;
  // Nothing can be built from a look-ahead, but free text or the schema's examples may still match.
  return orElse(() => fc.stringMatching(new RegExp(pattern)), free);
}

type Inner = (child: Schema) => Arbitrary<unknown>;

function list(schema: Keywords, inner: Inner, least: boolean): Arbitrary<unknown[]> {
  const tuple = tupleOf(schema);
  if (tuple) return fc.tuple(...tuple.map(inner));
  const minLength = schema.minItems ?? 0;
  const maxLength = Math.max(minLength, least ? 0 : Math.min(schema.maxItems ?? Infinity, minLength + 8));
  if (maxLength === 0) return fc.constant([]);
  const items = fc.array(inner((schema.items as Schema | undefined) ?? true), { minLength, maxLength });
  if (!schema.uniqueItems) return items;
  return items.map((all) => [...new Map(all.map((item) => [JSON.stringify(item), item])).values()]);
}

function object(schema: Keywords, inner: Inner, least: boolean): Arbitrary<unknown> {
  const { properties, required = [], additionalProperties } = schema;
  if (!properties && required.length === 0 && typeof additionalProperties === 'object' && !least) {
    return fc.dictionary(fc.constantFrom(...WORDS), inner(additionalProperties), { maxKeys: 5 });
  }
  const names = new Set([...required, ...(least ? [] : Object.keys(properties ?? {}))]);
  const fields = Object.fromEntries([...names].map((name) => [name, inner(own(properties, name) ?? true)]));
  return fc.record(fields, { requiredKeys: [...new Set(required)] });
}
