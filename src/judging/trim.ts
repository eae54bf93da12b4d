import { rmSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { homePath } from '../kernel/home.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import { withScratch } from '../kernel/scratch.ts';
import { CACHE_DAYS, changedAt, entriesOf, isOlder } from '../util/ages.ts';
import { ignoring } from '../util/errors.ts';

const INSTALLS_KEPT = 5;
const DAY_MINUTES = 24 * 60;

/** Removes every project's installs that have long gone unused, and all but this project's latest. Returns how many. */
export async function trimSetupCache(project: Project, { minutes }: Policy['limits']): Promise<number> {
  // One that was asked for more lately may still be mounted in a lane or a check.
  const inUseDays = Math.max(60, 2 * minutes) / DAY_MINUTES;
  let removed = 0;
  for (const folder of entriesOf(homePath('cache', 'setup'))) {
    const entries = entriesOf(folder);
    const installs = entries.filter((path) => !path.endsWith('.lock')).sort((a, b) => changedAt(b) - changedAt(a));
    for (const [rank, path] of installs.entries()) {
      const isSurplus = basename(folder) === project.id && rank >= INSTALLS_KEPT;
      if (!isOlder(path, isSurplus ? inUseDays : CACHE_DAYS)) continue;
      await discard(path);
      removed++;
    }
    for (const path of entries) if (path.endsWith('.lock') && isOlder(path, CACHE_DAYS)) rmSync(path, { force: true });
  }
  return removed;
}

/** Moved first, since half of an install would pass for a whole one. */
function discard(path: string): Promise<void> {
  return withScratch('trim', (scratch) => rename(path, join(scratch, 'old')).catch(ignoring('ENOENT')));
}
