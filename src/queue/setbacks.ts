import type { Project } from '../kernel/project.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import { Backlog } from '../tasks/backlog.ts';
import { recordIncident } from '../tasks/incidents/record.ts';
import { describeReturn, outOfAttempts, type Return } from '../tasks/task.ts';
import { type Admission, idOf } from './admission.ts';

export function block(project: Project, admission: Admission, why: string): void {
  if (admission.task.why !== why)
    new Backlog(project).recordIf('admitted', { type: 'task.blocked', task: idOf(admission), why });
}

/** Only the whole verdict can say whether a test that it left to the queue refuses it, or is a person's question. */
export function reopen(project: Project, admission: Admission): void {
  project.log.transaction(() => {
    if (isCurrent(project, admission)) new Backlog(project).record({ type: 'task.reopened', task: idOf(admission) });
  });
}

export function sendBack(
  project: Project,
  admission: Admission,
  cause: Return['cause'],
  paths: string[],
  found: Reason[],
): void {
  const task = idOf(admission);
  const reasons = project.store.putJson(found);
  project.log.transaction(() => {
    if (!isCurrent(project, admission)) return;
    const backlog = new Backlog(project);
    const returned = backlog.record({ type: 'task.returned', task, cause, paths, reasons });
    const place = { task, attempt: admission.attempt.number, evidence: reasons };
    recordIncident(project, {
      class: cause === 'broken' ? 'test-pollution' : 'conflict',
      ...place,
      summary: describeReturn({ cause, paths }),
    });
    const why = outOfAttempts(returned);
    if (why) backlog.record({ type: 'task.failed', task, why });
  });
}

/** The queue runs the tree that would land, with the exam's hidden tests in it. The next lane may not hear of those. */
export function withoutHiddenTests({ verdict: { examined } }: Admission, reasons: Reason[]): Reason[] {
  const hidden = examined?.exam.tests.filter(({ hidden }) => hidden) ?? [];
  if (!examined || hidden.length === 0) return reasons;
  const { exam, lands = {} } = examined;
  const isHidden = ({ where: { file = '', test } = {} }: Reason) =>
    (lands[file] && lands[file].digest !== exam.visible[file]?.digest) || hidden.some(({ name }) => name === test);
  const told = reasons
    .filter((reason) => !isHidden(reason))
    .map((reason) => (reason.where?.file || reason.audience === 'person' ? reason : { ...reason, detail: undefined }));
  const summary = refusal('exam-failed', "Some of the exam's hidden tests fail on the present target.");
  return reasons.some(isHidden) ? [...told, summary] : told;
}

/** A person may cancel or retry a task while its batch is being judged. */
export function isCurrent(project: Project, admission: Admission): boolean {
  const { state, attempts } = new Backlog(project).get(idOf(admission));
  return state === 'admitted' && attempts.length === admission.attempt.number;
}
