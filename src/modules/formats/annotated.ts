import * as z from 'zod/mini';
import { didYouMean } from '../../kernel/suggest.ts';
import { isRecord } from '../values.ts';

/**
 * A table to which people and other tools add keys of their own. Those are dropped, unless one looks like a key that
 * decides something: to pass over `input` or `timeout` would judge by less than its author wrote.
 */
export function annotated<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  const isMeant = (key: string) =>
    known.some((name) => name.startsWith(key) || key.startsWith(name)) || didYouMean(key, known) !== undefined;
  const lessNotes = (table: unknown) =>
    isRecord(table) ? Object.fromEntries(Object.entries(table).filter(([key]) => isMeant(key))) : table;
  return z.pipe(z.transform(lessNotes), z.strictObject(shape));
}
