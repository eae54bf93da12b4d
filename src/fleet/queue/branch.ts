import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AssayError } from '../../kernel/errors.ts';
import { readIfPresent } from '../../kernel/files.ts';
import { worktreesOf } from '../../kernel/git/refs.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { runGit, splitRecords } from '../../kernel/git/run.ts';
import type { Target } from '../../kernel/target.ts';

const LOCK_RETRIES = 20;

export type Move = { kind: 'moved' } | { kind: 'target-moved' } | { kind: 'blocked'; why: string };

async function checkoutOf(repository: Repository, branch: string): Promise<string | undefined> {
  return (await worktreesOf(repository)).find((worktree) => worktree.branch === branch)?.path;
}

/** The paths that the user has changed or added, and not committed, where the branch is checked out. */
export async function uncommittedPaths(repository: Repository, branch: string): Promise<Set<string>> {
  const checkout = await checkoutOf(repository, branch);
  if (!checkout) return new Set();
  const status = [
    '--no-optional-locks',
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules',
  ];
  return new Set(splitRecords(await runGit(checkout, status)).map((record) => record.slice(3)));
}

/** Fast-forwards the branch from its known tip. Where it is checked out, index and files move with it, or nothing moves. */
export async function moveBranch(repository: Repository, { branch, tip }: Target, to: CommitId): Promise<Move> {
  const ref = `refs/heads/${branch}`;
  const env = { ...(await repository.identity()), GIT_REFLOG_ACTION: 'assay' };
  for (let tries = 0; ; tries++) {
    if (isBeingRebased(repository, ref)) return { kind: 'blocked', why: `${branch} is being rebased.` };
    const checkout = await checkoutOf(repository, branch);
    const current = await repository.findCommit(ref);
    if (current && current !== tip) return { kind: 'target-moved' };
    const merge = [
      'merge',
      '--quiet',
      '--ff-only',
      '--no-autostash',
      '--no-overwrite-ignore',
      '--no-verify-signatures',
      to,
    ];
    // The branch's own merge options could turn this into a squash.
    const plainMerge = ['-c', `branch.${branch}.mergeOptions=`, ...merge];
    try {
      if (checkout) await runGit(checkout, plainMerge, { env });
      else await repository.git(['update-ref', '-m', 'assay', ref, to, current ?? ''], { env });
      return { kind: 'moved' };
    } catch (error) {
      if (!(error instanceof AssayError) || error.code !== 'git-failed') throw error;
      if ((await repository.findCommit(ref)) !== current) return { kind: 'target-moved' };
      // An editor's own git calls take the index's lock for a moment.
      if (!error.message.includes('.lock') || tries === LOCK_RETRIES)
        return { kind: 'blocked', why: error.message.replace(/\s+/g, ' ') };
      await sleep(100);
    }
  }
}

/** During a rebase the branch looks free, but the rebase would fail at its end if the branch had moved. */
function isBeingRebased({ gitDir }: Repository, ref: string): boolean {
  const linked = join(gitDir, 'worktrees');
  const gitDirs = [gitDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
  return gitDirs.some((folder) =>
    ['rebase-merge', 'rebase-apply'].some(
      (state) =>
        readIfPresent(join(folder, state, 'head-name'))
          ?.toString()
          .trim() === ref,
    ),
  );
}
