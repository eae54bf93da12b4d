import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { changedAt } from '../util/ages.ts';
import { orElse } from '../util/errors.ts';
import { removeFolder } from '../util/files.ts';
import { tryLock } from '../util/locks.ts';
import { processHooks } from '../util/process-hooks.ts';
import { homePath } from './home.ts';

// A new owner makes its folder a moment before it holds the lock.
const GRACE_MS = 10_000;
const owned = new Map<string, string>();
let count = 0;

/** A new empty folder, outside every checkout. If it outlasts this process, `sweepScratch` removes it. */
export function makeScratch(label: string): string {
  const folder = join(ownFolder(), `${label}-${++count}`);
  mkdirSync(folder);
  return folder;
}

export async function withScratch<T>(label: string, body: (folder: string) => Promise<T>): Promise<T> {
  const folder = makeScratch(label);
  try {
    return await body(folder);
  } finally {
    await removeFolder(folder);
  }
}

/** Removes what dead processes left behind. */
export async function sweepScratch(): Promise<void> {
  const root = homePath('cache', 'scratch');
  mkdirSync(root, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(root)) {
    const folder = join(root, name);
    const lock = Date.now() - changedAt(folder) > GRACE_MS && tryLock(join(folder, 'lock'));
    if (lock) await removeFolder(folder).finally(lock.release);
  }
}

function ownFolder(): string {
  const root = homePath('cache', 'scratch');
  const known = owned.get(root);
  if (known) return known;
  const folder = join(root, randomBytes(6).toString('hex'));
  tryLock(join(folder, 'lock'));
  if (owned.size === 0) processHooks.atExit?.(removeOwnFolders);
  owned.set(root, folder);
  return folder;
}

function removeOwnFolders(): void {
  // The next sweep can wait and retry; an exit handler cannot.
  for (const folder of owned.values()) orElse(() => rmSync(folder, { recursive: true, force: true }));
}
