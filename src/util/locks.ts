import { setTimeout as sleep } from 'node:timers/promises';
import { Database } from './database.ts';
import { errorCode } from './errors.ts';

const LONGEST_POLL_MS = 100;

export interface Lock {
  release(): void;
}

// The driver closes a database that is garbage collected, which would drop its lock.
const held = new Set<Database>();

/**
 * Takes the lock unless someone, in this process or another, holds it.
 * It is a write transaction on an empty database, so the operating system frees it when its holder dies.
 */
export function tryLock(path: string): Lock | undefined {
  const database = new Database(path, 0);
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
  } catch (error) {
    database.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
  held.add(database);
  return {
    release() {
      if (!held.delete(database)) return;
      database.exec('ROLLBACK');
      database.close();
    },
  };
}

export function isLocked(path: string): boolean {
  const lock = tryLock(path);
  lock?.release();
  return !lock;
}

export async function withLock<T>(path: string, body: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let lock = tryLock(path);
  for (let wait = 5; !lock; wait = Math.min(wait * 1.5, LONGEST_POLL_MS)) {
    await sleep(wait, undefined, { signal });
    lock = tryLock(path);
  }
  try {
    return await body();
  } finally {
    lock.release();
  }
}
