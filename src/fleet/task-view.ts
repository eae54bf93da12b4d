// A task as its page shows it. It is for a person, so it tells of hidden tests.

import type { Usage } from '../agents/agent.ts';
import { NO_USAGE, usageSince } from '../agents/usage.ts';
import type { ExamTest } from '../judge/verdict.ts';
import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { describeTask, type TaskDetail } from '../tasks/detail.ts';
import { type Task, usageOf } from '../tasks/task.ts';
import { GIVEN_UP, isStuck } from './status.ts';
import { summariesOf } from './waits.ts';

/** What a person must settle. `stranded`: it comes after a task that was cancelled or reverted. */
export type Need = 'question' | 'approval' | 'dispute' | 'blocked' | 'stranded' | 'error' | 'failure';

export interface TaskView extends TaskDetail {
  need?: Need;
  /** Those of the tasks that it comes after which were cancelled or reverted. */
  givenUp: Pick<Task, 'id' | 'state'>[];
  costs: Record<'worker' | 'examiner' | 'reviewer', Usage>;
}

export interface ExamView {
  tests: ExamTest[];
  files: { path: string; text: string }[];
  /** The examiner's closing report. */
  report?: string;
}

export async function viewTask(project: Project, id: string): Promise<TaskView> {
  const backlog = new Backlog(project);
  const task = backlog.get(id);
  const [summary] = await summariesOf(project, [task]);
  const detail = { ...describeTask(project, task, 'person'), ...summary };
  const givenUp = task.options.after
    .map((before) => ({ id: before, state: backlog.get(before).state }))
    .filter(({ state }) => GIVEN_UP.includes(state));
  const { examUsage: examiner = NO_USAGE, reviewUsage: reviewer = NO_USAGE } = task;
  const worker = [examiner, reviewer].reduce(usageSince, usageOf(task.attempts));
  return { ...detail, need: needOf(task, givenUp.length > 0), givenUp, costs: { worker, examiner, reviewer } };
}

function needOf(task: Task, isStranded: boolean): Need | undefined {
  const { judged, error } = task.attempts.at(-1) ?? {};
  switch (task.state) {
    case 'needs-answer':
      return 'question';
    case 'needs-approval':
      return judged?.codes.some((code) => /^exam-(failed|disputed)$/.test(code)) ? 'dispute' : 'approval';
    case 'admitted':
      return isStuck(task) ? 'blocked' : undefined;
    case 'queued':
      return isStranded ? 'stranded' : error && task.why ? 'error' : undefined;
    default:
      return task.state === 'failed' ? 'failure' : undefined;
  }
}

export function viewExam(project: Project, id: string): ExamView {
  const { store } = project;
  const { exam, examinations } = new Backlog(project).get(id);
  const { tests = [], files = {} } = exam ? store.getJson(exam) : {};
  const claim = examinations?.at(-1)?.claim;
  return {
    tests,
    files: Object.entries(files).map(([path, { digest }]) => ({ path, text: String(store.get(digest)) })),
    report: claim && String(store.get(claim)),
  };
}
