import { findRange, forkOf, judgeCommit, judgeTree, uncommittedBeside } from '../judging/commit.ts';
import { workingTreeOf } from '../kernel/git/working-tree.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { falseAlarms } from '../tasks/false-alarms.ts';
import { recordFindings } from '../tasks/incidents/record.ts';
import { AssayError } from '../util/errors.ts';

export interface JudgeOptions {
  /** Whose policy and tests judge it. The default is where it left the target branch. */
  base?: string;
  signal?: AbortSignal;
  onStep?(step: string): void;
}

export async function judgeRevision(project: Project, revision: string | undefined, { base, ...hooks }: JudgeOptions) {
  const repository = requireRepository(project);
  const range = await findRange(repository, revision, base);
  const uncommitted = await uncommittedBeside(repository, range.commit);
  const verdict = await judgeCommit(project, range, hooks, falseAlarms(project));
  recordFindings(project, { commit: range.commit, evidence: project.store.putJson(verdict) }, verdict);
  return { ...range, verdict: verdict.outcome, reasons: verdict.reasons, evidence: verdict.evidence, uncommitted };
}

/** What `git add -A` and `git commit` would make of the checkout. There is no commit to sign, so no verdict is recorded. */
export async function judgeWorktree(project: Project, { base: named, ...hooks }: JudgeOptions) {
  const repository = requireRepository(project);
  const base = await forkOf(repository, await repository.commit('HEAD'), named);
  if (!base) {
    throw new AssayError('no-base', 'The checkout shares no commit with its base.', {
      hint: 'Name one of its ancestors with --base. In a shallow clone, fetch more history first.',
    });
  }
  const tree = await workingTreeOf(repository.root);
  if (tree === (await repository.treeOf(base))) {
    throw new AssayError('no-change', `The checkout is as ${base.slice(0, 8)} has it, so there is nothing to judge.`, {
      hint: '`assay judge` judges the last commit.',
    });
  }
  const { outcome, reasons, evidence } = await judgeTree(project, base, tree, hooks);
  return { tree, base, verdict: outcome, reasons, evidence };
}
