import type { Submission, Verdict } from '../judge/verdict.ts';
import { contentOf, type Project } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { addToGitTree } from '../kernel/tree.ts';
import { submissionOf } from '../tasks/contract.ts';
import { type Attempt, specOf, type Task, titleOf } from '../tasks/task.ts';

/** An admitted task, with what was judged and what a person let through. */
export interface Admission {
  task: Task;
  attempt: Attempt;
  submission: Submission;
  verdict: Verdict;
  approved: { reason: Reason; by: string }[];
}

export async function admissionOf(project: Project, task: Task): Promise<Admission> {
  const attempt = task.attempts.at(-1);
  if (!attempt?.judged || !attempt.lane?.snapshot) throw new Error(`Task ${task.id} is admitted without a verdict.`);
  const verdict = project.store.getJson(attempt.judged.verdict);
  const { snapshot } = attempt.lane;
  const tree = await addToGitTree(contentOf(project), snapshot.tree, verdict.examined?.lands ?? {});
  return {
    task,
    attempt,
    submission: await submissionOf(project, task, attempt, { ...snapshot, tree }),
    verdict,
    approved: [specOf(task), attempt].flatMap((one) => approvalsIn(project, one)),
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

export function commitMessage({ task }: Admission): string {
  if (task.issue) return `${withoutCommands(titleOf(task))}\n\nCloses #${task.issue}\n\nAssay-Task: ${task.id}\n`;
  const prompt = task.prompt.trim();
  const subject = titleOf(task);
  const body = prompt.startsWith(subject) ? prompt.slice(subject.length).trim() : prompt;
  return `${[subject, body, `Assay-Task: ${task.id}`].filter(Boolean).join('\n\n')}\n`;
}

/** GitHub obeys a commit's message: it skips workflows, notifies people and closes issues. A stranger's title may not. */
function withoutCommands(title: string): string {
  return title
    .replace(/[[\]@]/g, '')
    .replace(/\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s*(?:\S*#\d|GH-\d|https?:))/gi, '$1 issue');
}

export function idOf({ task }: Admission): string {
  return task.id;
}
