import type { JudgeHooks } from '../judge/verdict.ts';
import { workingPolicy } from '../kernel/policy/working.ts';
import { type Project, whoIsAsking } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { examinePolicy } from '../repo/doctor/checks.ts';
import { forgetMended, recordAccepted } from '../tasks/accepted.ts';
import { freeWaitingTasks } from './actions.ts';
import { locatePolicy } from './wave/adopt.ts';
import { TargetReader } from './wave/target-reader.ts';

export interface Acceptance {
  /** Why the target cannot be judged against. Nothing was accepted then. */
  reasons: Reason[];
  accepted: { test: string; cause: string }[];
  /** The tasks that waited only for this. */
  freed: string[];
}

/** Accepts the failures of the target as it is now. */
export async function acceptFailures(project: Project, hooks: JudgeHooks): Promise<Acceptance> {
  const { target, isCommitted } = await locatePolicy(project);
  // Before the first task, the policy is only in the checkout.
  const tried = isCommitted ? undefined : await examinePolicy(project.repository, workingPolicy(project.root));
  const base = tried?.value ?? target.tip;
  const { site } = await new TargetReader(project, target.branch).at(base, hooks);
  const { reasons, failing, unknown } = await site.ask('baseline', { base });
  if (reasons.length > 0) return { reasons, accepted: [], freed: [] };
  const by = await whoIsAsking(project);
  await forgetMended(project, target.tip, failing);
  return project.log.transaction(() => {
    const labels = unknown.map(({ test }) => test);
    recordAccepted(project, labels, target.tip, by);
    return { reasons, accepted: unknown, freed: freeWaitingTasks(project, by) };
  });
}
