import { AssayError } from './errors.ts';
import type { CommitId, Repository } from './git/repository.ts';
import { workingPolicy } from './policy/policy.ts';

export interface Target {
  branch: string;
  tip: CommitId;
}

/** The branch that work lands on. Only its name is read from the working tree; its own assay.toml is the policy. */
export async function findTarget(
  repository: Repository,
  branch = workingPolicy(repository.root).target,
): Promise<Target> {
  // A clone that is on another branch has the target only as its remote's.
  const tip =
    (await repository.findCommit(`refs/heads/${branch}`)) ??
    (await repository.findCommit(`refs/remotes/origin/${branch}`));
  if (tip) return { branch, tip };
  throw new AssayError('no-target', `The target branch "${branch}" has no commit.`, {
    hint: 'Commit your files to it, or name another branch as `target` in assay.toml.',
  });
}
