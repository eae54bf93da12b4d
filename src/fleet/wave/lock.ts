import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import type { Project } from '../../kernel/project.ts';
import { tryLock } from '../../util/locks.ts';

/** A wave is alive for as long as it holds its lock. Beside it is a file with its pid, which it touches while it is awake. */
export interface WaveLock {
  id: string;
  pulse(): void;
  leave(): void;
}

export function pulsePath(project: Project, wave: string): string {
  return project.lockPath(`wave-${wave}.pid`);
}

/** Ends the id of a wave that takes only some of the backlog. */
const PARTIAL = '_some';

export function takeWaveLock(project: Project, isPartial = false): WaveLock {
  const id = randomBytes(6).toString('hex') + (isPartial ? PARTIAL : '');
  const lock = tryLock(project.lockPath(`wave-${id}`));
  if (!lock) return takeWaveLock(project, isPartial);
  writeFileSync(pulsePath(project, id), String(process.pid));
  return {
    id,
    pulse: () => utimesSync(pulsePath(project, id), new Date(), new Date()),
    leave() {
      removeFiles(project, id);
      lock.release();
    },
  };
}

/** Removes a dead wave's files. Its name is never used again, so nobody can be waiting on that lock. */
export function isAlive(project: Project, wave: string): boolean {
  const lock = tryLock(project.lockPath(`wave-${wave}`));
  if (!lock) return true;
  removeFiles(project, wave);
  lock.release();
  return false;
}

/** Those that have left a lock, alive or not. */
export function knownWaves(project: Project): string[] {
  const folder = project.lockPath('');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => /^wave-(\w+)$/.exec(name)?.[1] ?? []);
}

/** How much of the backlog the living waves take. With `all`, one would take a task that was added now. */
export function reachOfWaves(project: Project): 'all' | 'some' | 'none' {
  // One without a pid may be just about to take its lock.
  const waves = knownWaves(project).filter((wave) => existsSync(pulsePath(project, wave)));
  // If another holds this, it is asking too, and clears away the dead.
  const turn = waves.length > 0 ? tryLock(project.lockPath('recovery')) : undefined;
  try {
    const living = turn ? waves.filter((wave) => isAlive(project, wave)) : waves;
    if (living.length === 0) return 'none';
    return living.every((wave) => wave.endsWith(PARTIAL)) ? 'some' : 'all';
  } finally {
    turn?.release();
  }
}

function removeFiles(project: Project, wave: string): void {
  for (const path of [pulsePath(project, wave), project.lockPath(`wave-${wave}`)]) rmSync(path, { force: true });
}
