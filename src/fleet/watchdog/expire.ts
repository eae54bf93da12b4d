// Backups are let go of here. Git's own garbage collection then frees their objects.

import { join } from 'node:path';
import { refsUnder, worktreesOf } from '../../kernel/git/refs.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import type { Project } from '../../kernel/project.ts';
import { groupBy } from '../../util/collections.ts';
import { readJsonIfPresent, writeAtomically } from '../../util/files.ts';
import { DAY_MS } from '../../util/timers.ts';
import { BACKUP_REFS, nameOfBranch, nameOfWorktree } from './backup.ts';

const HOUR_MS = 3_600_000;
/** Git rewrites a reflog for each entry that it deletes. The next run takes the rest. */
const THINNED_AT_ONCE = 1000;

/** Returns how many went. */
export async function expireBackups({ repository, stateDir }: Project, days: number): Promise<number> {
  const names = repository ? [...(await refsUnder(repository, BACKUP_REFS)).keys()] : [];
  if (!repository || names.length === 0) return 0;
  const cutOff = Date.now() - days * DAY_MS;
  let dropped = await dropOrphans(repository, names, join(stateDir, 'orphaned-backups.json'), cutOff);

  const ask = ['log', '--walk-reflogs', '--date=unix', '--format=%gD', `--glob=${BACKUP_REFS}*`, '--'];
  const { text } = await repository.git(ask);
  const history = groupBy(text.matchAll(/^(refs\/\S+)@\{(\d+)\}$/gm), ([, ref = '']) => ref);
  for (const [ref, versions] of history) {
    const times = versions.map(([, , seconds]) => Number(seconds) * 1000);
    dropped += await thin(repository, ref, times, cutOff);
  }
  return dropped;
}

/** Those of branches and worktrees that are gone. They age from when that was first seen, and not from their last change. */
async function dropOrphans(repository: Repository, names: string[], record: string, cutOff: number): Promise<number> {
  const live = new Set([
    ...[...(await refsUnder(repository, 'refs/heads/')).keys()].map(nameOfBranch),
    ...(await worktreesOf(repository)).map(({ path }, index) => nameOfWorktree(path, index)),
  ]);
  const seen = readJsonIfPresent<Record<string, number>>(record) ?? {};
  const orphans = names
    .filter((name) => !live.has(name) && !name.startsWith('lanes/'))
    .map((name) => [name, seen[name] ?? Date.now()] as const);
  writeAtomically(record, JSON.stringify(Object.fromEntries(orphans.filter(([, since]) => since >= cutOff))));
  const old = orphans.filter(([, since]) => since < cutOff);
  const input = old.map(([name]) => `delete ${BACKUP_REFS}${name}\ndelete refs/assay/sent/${name}\n`).join('');
  if (input) await repository.git(['update-ref', '--stdin'], { input });
  return old.length;
}

/**
 * Keeps every version for a day, and then the last of each hour. `times` has the newest first.
 * A version ages from when it was replaced: one that stood for months may be all that yesterday's accident left.
 */
async function thin(repository: Repository, ref: string, times: number[], cutOff: number): Promise<number> {
  const oldest = times.find((time) => time < cutOff) ?? 0;
  const left = times.filter((time) => time >= oldest);
  const hourOf = (time: number) => Math.floor(time / HOUR_MS);
  const crowded = left.flatMap((time, index) => {
    const replaced = left[index - 1] ?? Infinity;
    return replaced < Date.now() - DAY_MS && hourOf(replaced) === hourOf(time) ? `${ref}@{${index}}` : [];
  });
  const expire = ['reflog', 'expire', `--expire=${new Date(oldest).toISOString()}`, '--expire-unreachable=never'];
  if (left.length < times.length) await repository.git([...expire, ref]);
  const thinned = crowded.reverse().slice(0, THINNED_AT_ONCE);
  if (thinned.length > 0) await repository.git(['reflog', 'delete', '--rewrite', ...thinned]);
  return times.length - left.length + thinned.length;
}
