import { distance } from 'fastest-levenshtein';
import * as z from 'zod/mini';
import { isRecord } from '../values.ts';

/**
 * A table to which people and other tools add keys of their own. Those are dropped, unless one looks like a key that
 * decides something: to pass over `input` or `timeout` would judge by less than its author wrote.
 */
export function annotated<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  const isMeant = (key: string) => known.some((name) => looksLike(key, name));
  const lessNotes = (table: unknown) =>
    isRecord(table) ? Object.fromEntries(Object.entries(table).filter(([key]) => isMeant(key))) : table;
  return z.pipe(z.transform(lessNotes), z.strictObject(shape));
}

/** Stricter than a suggestion, which would take `note` for `name`. */
function looksLike(key: string, name: string): boolean {
  const letters = (word: string) => [...word].sort().join('');
  const isSlip = distance(key, name) <= Math.max(1, key.length / 3) || letters(key) === letters(name);
  return isSlip || name.startsWith(key) || key.startsWith(name);
}
