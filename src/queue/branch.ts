import { existsSync, readdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { worktreesOf } from '../kernel/git/refs.ts';
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import { runGit, splitRecords } from '../kernel/git/run.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import type { Target } from '../kernel/target.ts';
import { AssayError, diskFull, messageOf } from '../util/errors.ts';
import { readLineIfPresent } from '../util/files.ts';
import { Undo } from './undo.ts';

const LOCK_RETRIES = 20;
/** Git says these before it has touched a file. */
const REFUSED = /would be (overwritten|removed)|would lose|index\.lock': File exists/;
const FULL_BYTES = 2 ** 20;

export type MoveResult = { kind: 'moved' } | { kind: 'target-moved' } | { kind: 'blocked'; why: string };

async function checkoutOf(repository: Repository, branch: string): Promise<string | undefined> {
  return (await worktreesOf(repository)).find((worktree) => worktree.branch === branch)?.path;
}

/** The paths that the user has changed or added, and not committed, where the branch is checked out. */
export async function uncommittedPaths(repository: Repository, branch: string): Promise<Set<string>> {
  const checkout = await checkoutOf(repository, branch);
  if (!checkout) return new Set();
  const status = ['--no-optional-locks', 'status', '--porcelain', '-z'];
  const scope = ['--no-renames', '--untracked-files=all', '--ignore-submodules'];
  return new Set(splitRecords(await runGit(checkout, [...status, ...scope])).map((record) => record.slice(3)));
}

/** Fast-forwards the branch from its known tip. Where it is checked out, index and files move with it, or nothing moves. */
export async function moveBranch(repository: Repository, { branch, tip }: Target, to: CommitId): Promise<MoveResult> {
  const ref = `refs/heads/${branch}`;
  const env = { ...(await repository.identity()), GIT_REFLOG_ACTION: 'assay' };
  for (let tries = 0; ; tries++) {
    if (isBeingRebased(repository, ref)) return { kind: 'blocked', why: `${branch} is being rebased.` };
    const checkout = await checkoutOf(repository, branch);
    const current = await repository.findCommit(ref);
    if (current && current !== tip) return { kind: 'target-moved' };
    try {
      if (checkout) await fastForward(repository, checkout, { branch, tip }, to, env);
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

/** A merge that fails half way leaves the checkout as it was. */
async function fastForward(
  repository: Repository,
  checkout: string,
  { branch, tip }: Pick<Target, 'branch' | 'tip'>,
  to: CommitId,
  env: Record<string, string>,
): Promise<void> {
  const [changes, { text: gitDir }] = await Promise.all([
    diffTrees(repository, tip, to),
    runGit(checkout, ['rev-parse', '--absolute-git-dir']),
  ]);
  const paths = changes.map(({ path }) => path);
  const undo = new Undo(checkout, paths, join(gitDir, 'index'), join(repository.gitDir, 'assay/undo'));
  const merge = ['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  try {
    // The branch's own merge options could turn this into a squash.
    await runGit(checkout, ['-c', `branch.${branch}.mergeOptions=`, ...merge, to], { env });
  } catch (error) {
    const { bavail, bsize } = statfsSync(checkout);
    const isRefused = REFUSED.test(messageOf(error));
    if (!isRefused && (await repository.findCommit(`refs/heads/${branch}`)) === tip) undo.restore();
    // Git does not always say why it could not write.
    throw !isRefused && bavail * bsize < FULL_BYTES ? diskFull(error) : error;
  } finally {
    undo.release();
  }
}

/** During a rebase the branch looks free, but the rebase would fail at its end if the branch had moved. */
function isBeingRebased({ gitDir }: Repository, ref: string): boolean {
  const linked = join(gitDir, 'worktrees');
  const gitDirs = [gitDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
  const states = gitDirs.flatMap((folder) => [join(folder, 'rebase-merge'), join(folder, 'rebase-apply')]);
  return states.some((state) => readLineIfPresent(join(state, 'head-name')) === ref);
}
