// All of the backlog that waits for a person. Tasks that are merely queued or done are never read.

import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { openPlans } from '../tasks/plans.ts';
import type { Task, TaskState } from '../tasks/task.ts';
import { type PlanView, viewPlan } from './plan/decide.ts';
import { isStuck, stuckInQueue } from './status.ts';
import { type TaskView, viewTask } from './task-view.ts';
import { summariesOf } from './waits.ts';

export interface Inbox {
  plans: PlanView[];
  /** The longest wait comes first, so that a new item seldom moves the one that is being read. Failures come last. */
  tasks: TaskView[];
  /** How many items there are, with those that were left off. */
  total: number;
  /** Says so while the day's budget holds up the queue. */
  overBudget?: string;
}

export async function inboxOf(project: Project, most = 10): Promise<Inbox> {
  const backlog = new Backlog(project);
  const oldest = (state: TaskState) => backlog.enteredSince(state, '', most);
  const stuck = stuckIn(backlog);
  const waiting = [...oldest('needs-answer'), ...oldest('needs-approval'), ...stuck];
  waiting.sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  const plans = openPlans(project).slice(0, most);
  const tasks = [...waiting, ...oldest('failed')].slice(0, most - plans.length);
  const total = inboxSize(project, backlog.counts(), stuck);
  const [next] = await summariesOf(project, backlog.enteredSince('queued', '', 1));
  return {
    plans: plans.map((plan) => viewPlan(project, plan)),
    tasks: await Promise.all(tasks.map(({ id }) => viewTask(project, id))),
    total,
    overBudget: next?.waitsFor?.on === 'budget' ? next.waitsFor.why : undefined,
  };
}

export function inboxSize(
  project: Project,
  counts: Record<TaskState, number>,
  stuck = stuckIn(new Backlog(project)),
): number {
  const others = stuck.length + openPlans(project).length;
  return counts['needs-answer'] + counts['needs-approval'] + counts.failed + others;
}

function stuckIn(backlog: Backlog): Task[] {
  return [...backlog.withWhy('admitted').filter(isStuck), ...stuckInQueue(backlog)];
}
