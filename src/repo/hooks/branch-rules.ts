import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { matchGlobs } from '../../util/globs.ts';

/** One line of what git tells a pre-push hook. */
export interface Update {
  /** On the remote. */
  ref: string;
  /** Absent where the ref is being deleted. */
  to?: string;
  /** Absent where the ref is new. This repository need not have it. */
  from?: string;
}

export function parseUpdates(input: string): Update[] {
  const idOf = (id = '') => (/^0*$/.test(id) ? undefined : id);
  const lines = [...input.matchAll(/ ([0-9a-f]+) (\S+) ([0-9a-f]+)$/gm)];
  return lines.map(([, to, ref = '', from]) => ({ ref, to: idOf(to), from: idOf(from) }));
}

export function branchOf({ ref }: Update): string | undefined {
  return /^refs\/heads\/(.+)/.exec(ref)?.[1];
}

export async function checkBranchRules(repository: Repository, policy: Policy, update: Update): Promise<Reason[]> {
  const branch = branchOf(update);
  const { from, to } = update;
  if (branch === undefined) return [];
  const isTarget = branch === policy.target;
  const takesOnlyRequests = matchGlobs(policy.push.protected)(branch) || (isTarget && policy.land.mode === 'pr');

  // A branch that the remote lacks has to get there somehow.
  if (takesOnlyRequests && from) return [refusal('branch-protected', `${branch} changes only through pull requests.`)];
  if (isTarget && !to) return [refusal('target-rewritten', `This would delete the target branch, ${branch}.`)];
  if (isTarget && from && !(await repository.isAncestor(from as CommitId, to as CommitId))) {
    const message = `The remote's ${branch} has commits that this push lacks. Fetch, and build on them.`;
    return [refusal('target-rewritten', message)];
  }
  const { branches } = policy.push;
  if (from || !to || isTarget || takesOnlyRequests || branches.length === 0 || matchGlobs(branches)(branch)) return [];
  return [refusal('branch-name', `A new branch must be named as one of ${branches.join(', ')}, and ${branch} is not.`)];
}
