import { judgeExtensions } from '../compose.ts';
import { findRange, judgeCommit, uncommittedBeside } from '../judge/commit.ts';
import { policyAt } from '../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { openSandbox } from '../sandbox/open.ts';
import { acceptedOn } from '../tasks/accepted.ts';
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
  const sandbox = await openSandbox(project, await policyAt(repository, range.base));
  const context = { ...hooks, project, sandbox, extensions: judgeExtensions };
  const uncommitted = await uncommittedBeside(repository, range.commit);
  const verdict = await judgeCommit(range, context, await acceptedOn(range.base, context), falseAlarms(project));
  recordFindings(project, { commit: range.commit, evidence: project.store.putJson(verdict) }, verdict);
  return { ...range, verdict: verdict.outcome, reasons: verdict.reasons, evidence: verdict.evidence, uncommitted };
}
