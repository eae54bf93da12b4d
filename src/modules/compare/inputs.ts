// Inputs on which two implementations may part. Chance alone seldom hits `n === 4096`, so their own constants are tried too.

import { canonicalJson } from '../../kernel/digest.ts';
import { groupBy } from '../../util/collections.ts';
import { generate, shortestFirst } from '../run/generate.ts';
import type { Schemas } from '../run/validate.ts';
import { isRecord } from '../values.ts';

type Constant = number | string;
type Place = { path: string; value: unknown; put(value: unknown): unknown };

const CONSTANT = /(["'`])((?:\\.|(?!\1)[^\\\n]){1,80})\1|(?<![\w.])\d[\d_]*(?:\.\d+)?(?:e\d+)?/g;
const EDGES: Constant[] = [0, 1, -1, 0.5, 2 ** 31, '', ' ', 'É', '😀', '\n'];
const MOST_BASES = 20;
const LONGEST = 1024;

/** The lines that not all `sources` share come first. Those have the text of each implementation, and `known` the inputs of the visible cases. */
export function probesFor(schemas: Schemas, op: string, count: number, sources: string[], known: unknown[]): unknown[] {
  const found = new Map<string, unknown>();
  const fill = (candidates: Iterable<unknown>, share: number) => {
    let tries = 50 * count;
    for (const input of candidates) {
      if (found.size >= count * share || tries-- === 0) return;
      if (!schemas.complaint(op, 'in', input)) found.set(canonicalJson(input), input);
    }
  };
  const isValid = (value: unknown) => !schemas.complaint(op, 'in', value);
  const drawn = generate(schemas.operation(op)?.in ?? true, 2 * count, op, isValid);
  const given = [...known.slice(0, MOST_BASES), ...shortestFirst(drawn.slice(0, MOST_BASES)).reverse()];
  const plain = shortestFirst(given.map(plainOf).filter(isValid)).reverse().slice(0, 2);
  const bases = [...plain, ...given];
  const lines = sources.map((source) => new Set(source.split('\n').map((line) => line.trim())));
  const all = [...new Set(lines.flatMap((each) => [...each]))];
  const unshared = all.filter((line) => !lines.every((each) => each.has(line)));
  const constantsOf = (texts: string[]) => [...new Set(texts.flatMap(constantsIn))];
  fill(oneAtATime(bases, constantsOf(unshared)), 0.2);
  fill(inTurn(unshared.map((line) => twoAtATime(bases.slice(0, 2), constantsOf([line])))), 0.5);
  fill(oneAtATime(bases, [...EDGES, ...constantsOf(all)]), 0.65);
  fill(drawn, 1);
  return shortestFirst([...found.values()]);
}

function constantsIn(line: string): Constant[] {
  const found = [...line.matchAll(CONSTANT)].map(([digits, , text]) => text ?? Number(digits.replaceAll('_', '')));
  return found.filter((constant) => typeof constant === 'string' || Math.abs(constant) < 2 ** 52);
}

/** With one item in each list and each number 1, a constant that is put in comes through sums and products whole. */
function plainOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, 1).map(plainOf);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plainOf(item)]));
  return typeof value === 'number' ? 1 : value;
}

/** Each constant comes to each kind of place, before any comes to a second place of one kind. */
function* oneAtATime(bases: unknown[], constants: Constant[]): Generator<unknown> {
  const kinds = groupBy(
    bases.flatMap((base) => placesIn(base)),
    ({ path }) => path,
  );
  for (const { value, put } of inTurn([...kinds.values()].map((places) => places.values()))) {
    for (const constant of constants) yield* variantsOf(value, constant).map(put);
  }
}

/** Constants that share a line are often parts of one condition. */
function* twoAtATime(bases: unknown[], constants: Constant[]): Generator<unknown> {
  for (const base of bases) {
    for (const [index, first] of constants.entries()) {
      for (const { path, put } of placesIn(base).filter(({ value }) => typeof value === typeof first)) {
        const others = placesIn(put(first)).filter((place) => place.path !== path);
        for (const second of constants.slice(index + 1)) {
          yield* others.flatMap((place) =>
            typeof place.value === typeof second ? variantsOf(place.value, second).map(place.put) : [],
          );
        }
      }
    }
  }
}

function* inTurn<T>(sources: Iterator<T>[]): Generator<T> {
  const open = new Set(sources);
  while (open.size > 0) {
    for (const source of open) {
      const next = source.next();
      if (next.done) open.delete(source);
      else yield next.value;
    }
  }
}

/** A number may be meant as a value or as a length, and a text as the whole or a part. */
function variantsOf(value: unknown, constant: Constant): unknown[] {
  if (typeof constant === 'string')
    return typeof value === 'string' ? [constant, constant + value, value + constant] : [];
  if (typeof value === 'number') return [constant, constant + 1, constant - 1, 0 - constant];
  const lengths = Number.isInteger(constant) && constant >= 0 && constant <= LONGEST ? [constant, constant + 1] : [];
  if (typeof value === 'string') return lengths.map((length) => value.padEnd(length, 'ab').slice(0, length));
  const items = Array.isArray(value) && value.length > 0 ? value : undefined;
  return items ? lengths.map((length) => Array.from({ length }, (_, index) => items[index % items.length])) : [];
}

function placesIn(value: unknown, path = '', put: Place['put'] = (whole) => whole): Place[] {
  if (isRecord(value)) {
    return Object.entries(value).flatMap(([key, item]) =>
      placesIn(item, `${path}.${key}`, (other) => put({ ...value, [key]: other })),
    );
  }
  const items: unknown[] = Array.isArray(value) ? value : [];
  const inside = items
    .slice(0, 3)
    .flatMap((item, index) => placesIn(item, `${path}[]`, (other) => put(items.with(index, other))));
  return [{ path, value, put }, ...inside];
}
