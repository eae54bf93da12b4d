import type { Submission, Verdict } from '../judge/verdict.ts';
import type { Digest } from '../kernel/digest.ts';
import { contentOf, type Project } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { addToGitTree } from '../kernel/tree.ts';
import { submissionOf } from '../tasks/contract.ts';
import { type Attempt, specOf, type Task } from '../tasks/task.ts';
import { messageFor } from './message.ts';

/** An admitted task, with what was judged and what a person let through. */
export interface Admission {
  task: Task;
  attempt: Attempt;
  submission: Submission;
  verdict: Verdict;
  approved: { reason: Reason; by: string }[];
  message: string;
}

export async function admissionOf(project: Project, task: Task): Promise<Admission> {
  const attempt = task.attempts.at(-1);
  if (!attempt?.judged || !attempt.lane?.snapshot) throw new Error(`Task ${task.id} is admitted without a verdict.`);
  const verdict = project.store.getJson(attempt.judged.verdict);
  const { snapshot } = attempt.lane;
  const tree = await addToGitTree(contentOf(project), snapshot.tree, verdict.examined?.lands ?? {});
  const proposed = proposedMessage(task, attempt);
  return {
    task,
    attempt,
    submission: await submissionOf(project, task, attempt, { ...snapshot, tree }),
    verdict,
    approved: [specOf(task), attempt].flatMap((one) => approvalsIn(project, one)),
    message: messageFor(task, proposed && String(project.store.get(proposed))),
  };
}

function approvalsIn({ store }: Project, attempt: Attempt | undefined): Admission['approved'] {
  if (!attempt?.judged) return [];
  const { reasons, waived } = store.getJson(attempt.judged.verdict);
  return [
    ...waived.map((reason) => ({ reason, by: "the task's may_edit" })),
    ...reasons.map((reason) => ({ reason, by: attempt.approvedBy ?? '' })),
  ];
}

/** Its own, or that of the work which it went on from. Work that was thrown away may have done something else. */
function proposedMessage(task: Task, { number, stage, lane, byHand, from }: Attempt): Digest | undefined {
  if (stage === 'spec') return undefined;
  const earlier = task.attempts.findLast((one) =>
    byHand ? one.number < number && one.lane?.snapshot : one.number === from?.attempt,
  );
  return lane?.message ?? (earlier && proposedMessage(task, earlier));
}

export function idOf({ task }: Admission): string {
  return task.id;
}
