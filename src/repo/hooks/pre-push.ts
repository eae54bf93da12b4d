import type { JudgeHooks } from '../../judge/verdict.ts';
import { type CommitRange, judgeCommit } from '../../judging/commit.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { type Policy, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { type Outcome, outcomeOf, type Reason } from '../../kernel/reason.ts';
import { verifyCommit } from '../../kernel/receipts/commit.ts';
import { logKeyring } from '../../kernel/receipts/trust.ts';
import { inspectChange } from '../../rules/inspect.ts';
import { falseAlarms } from '../../tasks/false-alarms.ts';
import { AssayError } from '../../util/errors.ts';
import { branchOf, checkBranchRules } from './branch-rules.ts';
import { findPushedSecrets } from './pushed-secrets.ts';
import { hasPolicy, type PushRequest, requireWholeHistory, trustedTarget } from './trusted-target.ts';

export interface PushedBranch {
  branch: string;
  commit: CommitId;
  /** The last three say why there is no receipt. */
  receipt: 'signed' | 'signed-before' | 'nothing-new' | 'no-policy' | 'no-check';
}

export interface PushVerdict {
  /** `needs-approval` does not stop a push. */
  outcome: Outcome;
  reasons: Reason[];
  branches: PushedBranch[];
}

/** Cheap steps first, for all the refs, and receipts last. Undefined where no target branch has a policy. */
export async function judgePush(
  project: Project,
  push: PushRequest,
  hooks: JudgeHooks,
): Promise<PushVerdict | undefined> {
  const repository = requireRepository(project);
  const target = await trustedTarget(project, push);
  if (!target) return undefined;
  const { tip } = target;
  const policy = await policyAt(repository, tip);
  const ruled = await Promise.all(push.updates.map((update) => checkBranchRules(repository, policy, update)));
  const reasons = ruled.flat();
  if (reasons.length === 0)
    reasons.push(...(await findPushedSecrets(project, policy, await unsentCommits(repository, push))));

  const branches: PushedBranch[] = [];
  for (const update of push.updates) {
    const branch = branchOf(update);
    if (!branch || !update.to || ['refused', 'error'].includes(outcomeOf(reasons))) continue;
    const commit = update.to as CommitId;
    // Where the commit left the target. A target that the remote does not have yet is judged by its last commit.
    const base =
      branch === policy.target && !target.isRemote
        ? await repository.findCommit(`${commit}^`)
        : ((await repository.ask(['merge-base', tip, commit])) as CommitId | undefined);
    if (!base) await requireWholeHistory(repository, push.remote, branch);
    const found = await judgeBranch(project, commit, base, hooks);
    reasons.push(...asOfPush(project, found.reasons));
    branches.push({ branch, commit, receipt: found.receipt });
  }
  return { outcome: outcomeOf(reasons), reasons, branches };
}

/** A reviewer can settle the rest, but not a secret that has been sent, nor what a failing test leaves unchecked. */
function asOfPush(project: Project, reasons: Reason[]): Reason[] {
  const isApproved = falseAlarms(project);
  const stops = ({ outcome, code }: Reason) =>
    outcome === 'needs-approval' && (code === 'secret' || code === 'still-failing');
  return reasons
    .filter((reason) => !isApproved(reason))
    .map((reason) => (stops(reason) ? { ...reason, outcome: 'refused' } : reason));
}

/** Oldest first. */
async function unsentCommits(repository: Repository, { remote, updates }: PushRequest): Promise<CommitId[]> {
  const input = updates
    .flatMap(({ from, to }) => [...(to ? [`${to}\n`] : []), ...(from ? [`^${from}\n`] : [])])
    .join('');
  const ask = ['rev-list', '--reverse', '--ignore-missing', '--stdin', '--not', `--remotes=${remote}/*`];
  return (await repository.git(ask, { input })).text.split('\n').filter(Boolean) as CommitId[];
}

async function judgeBranch(
  project: Project,
  commit: CommitId,
  base: CommitId | undefined,
  hooks: JudgeHooks,
): Promise<{ receipt: PushedBranch['receipt']; reasons: Reason[] }> {
  const repository = requireRepository(project);
  if (!base || !(await hasPolicy(repository, base))) return { receipt: 'no-policy', reasons: [] };
  const [start, candidate] = await Promise.all([repository.treeOf(base), repository.treeOf(commit)]);
  if (start === candidate) return { receipt: 'nothing-new', reasons: [] };
  if (await isAdmitted(project, { commit, base })) return { receipt: 'signed-before', reasons: [] };

  const policy: Policy = await policyAt(repository, base);
  if (policy.check.length === 0) {
    const submission = { tests: {}, owns: [], mayEdit: [], proof: 'none' as const };
    const { reasons } = await inspectChange({ repository, policy, start, candidate, submission });
    return { receipt: 'no-check', reasons: reasons.gates };
  }
  const { reasons } = await judgeCommit(project, { commit, base }, hooks, falseAlarms(project));
  return { receipt: 'signed', reasons };
}

/** Whether trusted receipts admit every step from the base to the commit, as they do for tasks that landed. */
async function isAdmitted(project: Project, { commit, base }: CommitRange): Promise<boolean> {
  const repository = requireRepository(project);
  try {
    const keyring = await logKeyring(project);
    for (let at = commit; !(await repository.isAncestor(at, base)); ) {
      const { predicate } = await verifyCommit(repository, at, keyring);
      if (predicate.verdict !== 'admitted') return false;
      at = predicate.base;
    }
    return true;
  } catch (error) {
    if (error instanceof AssayError) return false;
    throw error;
  }
}
