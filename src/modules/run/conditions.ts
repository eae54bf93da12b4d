import { type Condition, pathOf, type Relation } from '../formats/conformance.ts';
import { isRecord, show } from '../values.ts';
import { isSame, sizeOf, valueAt } from './cases.ts';

/** The values that paths start from. */
export type PathRoots = Record<string, unknown>;

const numbers = (holds: (a: number, b: number) => boolean) => (a: unknown, b: unknown) =>
  typeof a === 'number' && typeof b === 'number' && holds(a, b);

const RELATIONS: Record<Relation, { words: string; holds(actual: unknown, operand: unknown): boolean }> = {
  equal: { words: 'equal', holds: isSame },
  is: { words: 'be', holds: isSame },
  notEqual: { words: 'differ from', holds: (a, b) => !isSame(a, b) },
  atMost: { words: 'be at most', holds: numbers((a, b) => a <= b) },
  atLeast: { words: 'be at least', holds: numbers((a, b) => a >= b) },
  count: { words: 'have the length', holds: (a, b) => sizeOf(a) !== undefined && sizeOf(a) === (sizeOf(b) ?? b) },
};

/** How a condition fails to hold, if it does. */
export function breach({ relation, path, operand }: Condition, scope: PathRoots): string | undefined {
  const [actual, expected] = [valueAt(scope, path), substitute(operand, scope)];
  const { words, holds } = RELATIONS[relation];
  if (actual !== undefined && expected !== undefined && holds(actual, expected)) return undefined;
  const other = pathOf(operand) ? `${pathOf(operand)}, which is ${show(expected)}` : show(expected);
  return `${path} is ${show(actual)}, and must ${words} ${other}`;
}

/** Puts its value in the place of each `{"$": path}`. */
export function substitute(template: unknown, scope: PathRoots): unknown {
  const path = pathOf(template);
  if (path !== undefined) return valueAt(scope, path);
  if (Array.isArray(template)) return template.map((item) => substitute(item, scope) ?? null);
  if (!isRecord(template)) return template;
  const fields = Object.entries(template).map(([key, item]) => [key, substitute(item, scope)]);
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}
