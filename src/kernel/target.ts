import { AssayError, orElse } from '../util/errors.ts';
import type { CommitId, Repository } from './git/repository.ts';
import { readFileAt } from './git/trees.ts';
import { POLICY_FILE, parsePolicy } from './policy/policy.ts';
import { targetName } from './target-name.ts';

export interface Target {
  branch: string;
  tip: CommitId;
  /** Set where work lands through pull requests. `tip` is then the branch on that remote, as last fetched. */
  remote?: string;
  /** The branch as this clone has it. */
  localTip: CommitId;
}

/** The branch that work lands on. Its own assay.toml is the policy. */
export async function findTarget(repository: Repository, named?: string): Promise<Target> {
  const branch = named ?? (await targetName(repository));
  // A clone that is on another branch has the target only as its remote's.
  const tip =
    (await repository.findCommit(`refs/heads/${branch}`)) ??
    (await repository.findCommit(`refs/remotes/origin/${branch}`));
  if (!tip) {
    throw new AssayError('no-target', `The target branch "${branch}" has no commit.`, {
      hint: 'Commit your files to it, or name another branch as `target` in assay.toml.',
    });
  }
  const policy = await readFileAt(repository, tip, POLICY_FILE);
  // A broken policy is reported by whoever needs it.
  const land = policy && orElse(() => parsePolicy(policy).land);
  const remote = land?.mode === 'pr' && land.remote;
  if (!remote) return { branch, tip, localTip: tip };
  const fetched = await repository.findCommit(`refs/remotes/${remote}/${branch}`);
  return { branch, remote, localTip: tip, tip: fetched ?? tip };
}
