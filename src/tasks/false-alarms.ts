import type { Project } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { Backlog } from './backlog.ts';

/**
 * Tells who has approved, in some task, all the text that a secret scan found. The approval holds for the file that
 * they saw; with `anywhere` it holds for a commit's message too, which repeats the task's prompt.
 */
export function falseAlarms(project: Project): (alarm: Reason, options?: { anywhere: boolean }) => string | undefined {
  let approved: (Reason & { by: string })[] | undefined;
  return ({ fingerprints = [], where }, options) => {
    if (fingerprints.length === 0) return undefined;
    approved ??= new Backlog(project)
      .all()
      .flatMap(({ attempts }) => attempts)
      .flatMap(({ approvedBy: by, judged }) =>
        by && judged ? project.store.getJson(judged.verdict).reasons.map((reason) => ({ ...reason, by })) : [],
      );
    const here = approved.filter((reason) => options?.anywhere || reason.where?.file === where?.file);
    const approvers = fingerprints.map((each) => here.find((reason) => reason.fingerprints?.includes(each))?.by);
    return approvers.every(Boolean) ? approvers[0] : undefined;
  };
}
