// For what clears away old files. Any of them may go at any moment.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from './errors.ts';
import { DAY_MS } from './timers.ts';

/** Caches are remade on demand, so they go sooner than records do. */
export const CACHE_DAYS = 7;

export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test(errorCode(error) ?? '')) return [];
    throw error;
  }
}

/** Infinity for what is not there, which is thus never old. */
export function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
}

export function isOlder(path: string, days: number): boolean {
  return changedAt(path) < Date.now() - days * DAY_MS;
}
