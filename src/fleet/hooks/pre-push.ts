import { inspectChange } from '../../judge/change/inspect.ts';
import { judgeCommit, type Pair } from '../../judge/commit.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import { AssayError } from '../../kernel/errors.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import { POLICY_FILE, type Policy, policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { type Outcome, outcomeOf, type Reason } from '../../kernel/reason.ts';
import { verifyCommit } from '../../kernel/receipts/commit.ts';
import { logKeyring } from '../../kernel/receipts/trust.ts';
import { targetName } from '../../kernel/target-name.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { acceptedOn } from '../accepted.ts';
import { branchOf, checkBranchRules, type Update } from './branch-rules.ts';
import { findPushedSecrets } from './pushed-secrets.ts';

export interface Push {
  /** A remote's name, or an address. */
  remote: string;
  updates: Update[];
}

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

type Context = Omit<JudgeContext, 'sandbox'>;

/** Cheap steps first, for all the refs, and receipts last. Undefined where no target branch has a policy. */
export async function judgePush(push: Push, context: Context): Promise<PushVerdict | undefined> {
  const repository = requireRepository(context.project);
  const target = await trustedTarget(repository, push);
  if (!target) return undefined;
  const { policy, tip } = target;
  const reasons = (
    await Promise.all(push.updates.map((update) => checkBranchRules(repository, policy, update)))
  ).flat();
  if (reasons.length === 0)
    reasons.push(...(await findPushedSecrets(context.project, policy, await unsentCommits(repository, push))));

  const branches: PushedBranch[] = [];
  for (const update of push.updates) {
    const branch = branchOf(update);
    if (!branch || !update.to || ['refused', 'error'].includes(outcomeOf(reasons))) continue;
    const commit = update.to as CommitId;
    const base = await baseFor(repository, commit, tip, { isNewTarget: branch === policy.target && !target.isRemote });
    const found = await judgeBranch(commit, base, context);
    reasons.push(...found.reasons);
    branches.push({ branch, commit, receipt: found.receipt });
  }
  return { outcome: outcomeOf(reasons), reasons, branches };
}

/** The remote's own target comes first: the local one may hold the very commits that are being pushed. */
async function trustedTarget(repository: Repository, { remote, updates }: Push) {
  const branch = await targetName(repository, [`refs/remotes/${remote}/HEAD`, `refs/remotes/${remote}/main`]);
  const local = `refs/heads/${branch}`;
  const told = updates.find(({ ref }) => ref === local)?.from;
  for (const revision of [...(told ? [told] : []), `refs/remotes/${remote}/${branch}`, local]) {
    const tip = await repository.findCommit(revision);
    if (tip && (await hasPolicy(repository, tip))) {
      return { tip, policy: await policyAt(repository, tip), isRemote: revision !== local };
    }
  }
  return undefined;
}

async function hasPolicy(repository: Repository, commit: CommitId): Promise<boolean> {
  return (await readFileAt(repository, commit, POLICY_FILE)) !== undefined;
}

/** Oldest first. */
async function unsentCommits(repository: Repository, { remote, updates }: Push): Promise<CommitId[]> {
  const input = updates
    .flatMap(({ from, to }) => [...(to ? [`${to}\n`] : []), ...(from ? [`^${from}\n`] : [])])
    .join('');
  const ask = ['rev-list', '--reverse', '--ignore-missing', '--stdin', '--not', `--remotes=${remote}/*`];
  return (await repository.git(ask, { input })).text.split('\n').filter(Boolean) as CommitId[];
}

/** Where the commit left the target. A target that the remote does not have yet is judged by its last commit. */
async function baseFor(
  repository: Repository,
  commit: CommitId,
  tip: CommitId,
  { isNewTarget }: { isNewTarget: boolean },
) {
  if (isNewTarget) return repository.findCommit(`${commit}^`);
  return ((await repository.git(['merge-base', tip, commit], { allow: [1] })).text || undefined) as
    | CommitId
    | undefined;
}

async function judgeBranch(
  commit: CommitId,
  base: CommitId | undefined,
  context: Context,
): Promise<{ receipt: PushedBranch['receipt']; reasons: Reason[] }> {
  const repository = requireRepository(context.project);
  if (!base || !(await hasPolicy(repository, base))) return { receipt: 'no-policy', reasons: [] };
  const [start, candidate] = await Promise.all([repository.treeOf(base), repository.treeOf(commit)]);
  if (start === candidate) return { receipt: 'nothing-new', reasons: [] };
  if (await isAdmitted(context.project, { commit, base })) return { receipt: 'signed-before', reasons: [] };

  const policy: Policy = await policyAt(repository, base);
  if (policy.check.length === 0) {
    const submission = { tests: {}, owns: [], mayEdit: [], proof: 'none' as const };
    const { reasons } = await inspectChange({ repository, policy, start, candidate, submission });
    return { receipt: 'no-check', reasons: reasons.gates };
  }
  const sandbox = await openSandbox(context.project, policy);
  const judging = { ...context, sandbox };
  const { reasons } = await judgeCommit({ commit, base }, judging, await acceptedOn(base, judging));
  return { receipt: 'signed', reasons };
}

/** Whether trusted receipts admit every step from the base to the commit, as they do for tasks that landed. */
async function isAdmitted(project: Project, { commit, base }: Pair): Promise<boolean> {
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
