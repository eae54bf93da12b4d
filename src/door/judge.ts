import { findRange, judgeCommit, uncommittedBeside } from '../judging/commit.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { falseAlarms } from '../tasks/false-alarms.ts';
import { recordFindings } from '../tasks/incidents/record.ts';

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
