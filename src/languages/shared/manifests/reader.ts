import { isDeepStrictEqual } from 'node:util';
import type { Passage } from '../item.ts';

/** Says how two forms of a manifest differ. It throws where it cannot read one. */
export type ManifestReader = (before: string, after: string, around: Around) => Difference[] | Promise<Difference[]>;

/** `plain` needs nobody, and `installed` nobody where setup installs it. */
export type Weight = 'plain' | 'installed' | 'person';

export interface Difference {
  /** The field, for a person. */
  name: string;
  weight: Weight;
  /** Stands in for its lines, where a few words say all that a person must know. */
  summary?: string;
  lines(): [before: Passage | undefined, after: Passage | undefined];
}

/** What a reader may ask about the rest of the change. */
export interface Around {
  path: string;
  /** The command of `[setup] run`. */
  setup: string;
  has(path: string): boolean;
  isChanged(path: string): boolean;
  isTest(path: string): boolean;
  /** A test or a protected path. */
  isGuarded(path: string): boolean;
  /** Whether a check starts or loads a package of this name. */
  isUsedByChecks(name: string): boolean;
  /** By path. Fixtures are left out. */
  texts(side: 'before' | 'after', named: RegExp): Promise<Map<string, string>>;
}

export type Keys = string[];
export type Table = Record<string, unknown>;

/** A parsed file, which can show where each value is written. */
export interface Document {
  value: Table;
  passage(keys: Keys): Passage | undefined;
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function valueAt(value: unknown, ...keys: Keys): unknown {
  return keys.reduce((from, key) => (isTable(from) && Object.hasOwn(from, key) ? from[key] : undefined), value);
}

export function tableAt(value: unknown, ...keys: Keys): Table {
  const found = valueAt(value, ...keys);
  return isTable(found) ? found : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function without(table: Table, named: RegExp): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !named.test(key)));
}

export function difference(old: Document, now: Document, keys: Keys, weight: Weight): Difference {
  return { name: keys.join('.'), weight, lines: () => [old.passage(keys), now.passage(keys)] };
}

/** The fields that differ. A table that `isWhole` picks is one field, in which the order of keys counts. */
export function changedKeys(old: unknown, now: unknown, isWhole = (_: Keys) => false, keys: Keys = []): Keys[] {
  if (isWhole(keys)) return JSON.stringify(old) === JSON.stringify(now) ? [] : [keys];
  if (isDeepStrictEqual(old, now) && !isTable(old)) return [];
  if (![old, now].every((side) => side === undefined || isTable(side))) return [keys];
  const names = new Set([old, now].flatMap((side) => Object.keys(side ?? {})));
  // That an empty table is there at all may be a setting.
  if (names.size === 0 && !old !== !now) return [keys];
  return [...names].flatMap((name) => changedKeys(valueAt(old, name), valueAt(now, name), isWhole, [...keys, name]));
}

/** A range of versions, as opposed to an address, a path, an alias or a tag. */
export function isRange(value: unknown): boolean {
  const isOne = (word: string) =>
    /^[<>=^~!]*(v?\d[\w.*+!-]*|[*x]|-)?$/.test(word) && !/\.(tgz|tar|gz|zip|whl)$/i.test(word);
  return typeof value === 'string' && value.split(/[\s,|]+/).every(isOne);
}

/** For one runtime dependency that a table gives as a range, or as a table with a `version`. */
export function weighDependency(old: unknown, now: unknown): Weight {
  if (old === undefined) return 'person';
  if (now === undefined) return 'installed';
  const [was, is] = [old, now].map((side): Table => (isTable(side) ? side : { version: side }));
  const isBump = changedKeys(was, is).every(([key]) => key === 'version');
  return isBump && !was?.optional && isRange(was?.version) && isRange(is?.version) ? 'installed' : 'person';
}
