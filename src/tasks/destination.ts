// Where a task lands: on the target, or on the branch that `onto` names. The target's policy judges it either way.
import type { CommitId, Repository } from '../kernel/git/repository.ts';
import { type Policy, policyAt } from '../kernel/policy/policy.ts';
import { findTarget } from '../kernel/target.ts';
import { AssayError } from '../util/errors.ts';
import type { Task } from './task.ts';

/** By its whole name, so that nothing such as `main~1` passes for a branch. */
export async function tipOf(repository: Repository, branch: string): Promise<CommitId | undefined> {
  const ask = ['show-ref', '--verify', '--hash', `refs/heads/${branch}`];
  return (await repository.ask(ask, [1, 128])) as CommitId | undefined;
}

export async function requireBranch(repository: Repository, branch: string): Promise<CommitId> {
  const tip = await tipOf(repository, branch);
  if (tip) return tip;
  throw new AssayError('no-branch', `There is no branch "${branch}" to land on.`, {
    hint: 'Make it with `git branch`, or name another with --onto.',
  });
}

export async function destinationOf(repository: Repository, { options: { onto } }: Task) {
  return onto === undefined ? findTarget(repository) : { branch: onto, tip: await requireBranch(repository, onto) };
}

/** The policy for this task's work on that base. A feature branch's own assay.toml never counts. */
export async function policyFor(repository: Repository, { options }: Task, base: CommitId): Promise<Policy> {
  return policyAt(repository, options.onto === undefined ? base : (await findTarget(repository)).tip);
}
