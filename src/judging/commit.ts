// `assay judge`: the verdict on a commit that anyone made. It signs a receipt, and lands nothing.

import { judgeHere } from '../judge/questions.ts';
import type { JudgeHooks, Verdict } from '../judge/verdict.ts';
import type { CommitId, Repository, TreeId } from '../kernel/git/repository.ts';
import { splitRecords } from '../kernel/git/run.ts';
import { policyAt } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { forAgent, type Outcome, type Reason } from '../kernel/reason.ts';
import { signCommit } from '../kernel/receipts/commit.ts';
import type { Stored } from '../kernel/store.ts';
import { findTarget } from '../kernel/target.ts';
import { openSandbox } from '../sandbox/open.ts';
import { acceptedOn } from '../tasks/accepted.ts';
import { AssayError } from '../util/errors.ts';
import { judgeContext } from './context.ts';

export interface JudgedEvent {
  type: 'judge.judged';
  commit: CommitId;
  base: CommitId;
  outcome: Outcome;
  /** The codes that an agent may see. The stored verdict has the reasons in full. */
  reasons: string[];
  verdict: Stored<Verdict>;
}

export interface CommitRange {
  commit: CommitId;
  base: CommitId;
}

/**
 * Without a named base, it is where the commit left the target branch: the branch's earlier commits are unjudged,
 * and must not supply the policy. For a commit on the target itself, it is the parent.
 */
export async function findRange(
  repository: Repository,
  revision = 'HEAD',
  baseRevision?: string,
): Promise<CommitRange> {
  const commit = await repository.commit(revision);
  const fork = await forkOf(repository, commit, baseRevision);
  const base = fork === commit && !baseRevision ? await repository.findCommit(`${commit}^`) : fork;
  if (base && base !== commit) return { commit, base };
  throw new AssayError('no-base', `There is no earlier commit to judge ${commit.slice(0, 8)} against.`, {
    hint: 'Name one of its ancestors with --base. In a shallow clone, fetch more history first.',
  });
}

/** Where the commit left that revision, or else the target. Undefined where they share no history. */
export async function forkOf(repository: Repository, commit: CommitId, revision?: string) {
  const other = revision ? await repository.commit(revision) : (await findTarget(repository)).tip;
  return (await repository.ask(['merge-base', other, commit])) as CommitId | undefined;
}

/** The paths in which the checkout differs from this commit, where it is the one checked out. No verdict covers them. */
export async function uncommittedBeside(repository: Repository, commit: CommitId): Promise<string[]> {
  if ((await repository.findCommit('HEAD')) !== commit) return [];
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--ignore-submodules=dirty'];
  const records = splitRecords(await repository.git(['--no-optional-locks', 'status', ...flags]));
  return [...new Set(records.map((record) => record.slice(3)))];
}

/** A person's own work, of which no proof is asked. */
export async function judgeTree(
  project: Project,
  base: CommitId,
  candidate: TreeId,
  hooks: JudgeHooks,
): Promise<Verdict> {
  const sandbox = await openSandbox(project, await policyAt(requireRepository(project), base));
  const judge = judgeHere(judgeContext(project, sandbox, hooks));
  const accepted = await acceptedOn(project, base, judge);
  return judge.ask('change', {
    base,
    candidate,
    tests: {},
    heldout: {},
    owns: [],
    mayEdit: [],
    proof: 'none',
    accepted,
  });
}

/** A receipt is signed for every outcome but `error`, when nothing was judged. `approverOf` knows the false alarms. */
export async function judgeCommit(
  project: Project,
  { commit, base }: CommitRange,
  hooks: JudgeHooks,
  approverOf?: (alarm: Reason) => string | undefined,
): Promise<Verdict> {
  const verdict = await judgeTree(project, base, await requireRepository(project).treeOf(commit), hooks);
  const { outcome, evidence } = verdict;
  const visible = forAgent(verdict.reasons);
  const reasons = [...new Set(visible.map(({ code }) => code))];
  project.log.append<JudgedEvent>({
    type: 'judge.judged',
    commit,
    base,
    outcome,
    reasons,
    verdict: project.store.putJson(verdict),
  });
  if (outcome === 'error') return verdict;
  const approvals = visible
    .filter((reason) => reason.outcome === 'needs-approval')
    .map((reason) => ({ code: reason.code, message: reason.message, by: approverOf?.(reason) }));
  await signCommit(project, commit, { ...evidence, verdict: outcome, base, ran: { on: 'own-tree' }, approvals });
  return verdict;
}
