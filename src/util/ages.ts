// For what clears away old files. Any of them may go at any moment.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tolerating } from './errors.ts';
import { DAY_MS } from './timers.ts';

/** Caches are remade on demand, so they go sooner than records do. */
export const CACHE_DAYS = 7;

export function entriesOf(folder: string): string[] {
  return tolerating(['ENOENT', 'ENOTDIR'], () => readdirSync(folder))?.map((name) => join(folder, name)) ?? [];
}

/** Infinity for what is not there, which is thus never old. */
export function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
}

export function isOlder(path: string, days: number): boolean {
  return changedAt(path) < Date.now() - days * DAY_MS;
}
