import type { Project } from '../../kernel/project.ts';
import type { Reason } from '../../kernel/reason.ts';
import { Backlog } from './backlog.ts';

/**
 * Tells whether a person has approved, in some task, all the text that a secret scan found. The approval holds for the
 * file that they saw; with `anywhere` it holds for a commit's message too, which repeats the task's prompt.
 */
export function falseAlarms(project: Project): (alarm: Reason, options?: { anywhere: boolean }) => boolean {
  let approved: Reason[] | undefined;
  return ({ fingerprints, where }, options) => {
    approved ??= new Backlog(project)
      .all()
      .flatMap(({ attempts }) => attempts)
      .flatMap(({ approvedBy, judged }) => (approvedBy && judged ? project.store.getJson(judged.verdict).reasons : []));
    const here = approved.filter((reason) => options?.anywhere || reason.where?.file === where?.file);
    const known = new Set(here.flatMap((reason) => reason.fingerprints ?? []));
    return fingerprints?.every((each) => known.has(each)) ?? false;
  };
}
