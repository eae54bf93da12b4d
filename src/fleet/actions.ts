// What a person can do to a task. Each reads its state and records the change in one step.

import { failureIn } from '../judge/steps/still-failing.ts';
import { type Project, requireRepository, whoIsAsking } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import { acceptedFailures, recordAccepted } from '../tasks/accepted.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { TaskEvent } from '../tasks/events.ts';
import { requireNothingLeftBehind } from '../tasks/left-behind.ts';
import { withLandingsSettled } from '../tasks/settle.ts';
import type { Task, TaskState } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';

/** The states from which a task can be queued again. */
export const AT_REST: TaskState[] = [
  'queued',
  'needs-answer',
  'needs-approval',
  'admitted',
  'failed',
  'cancelled',
  'reverted',
];

/** With `attempt`, the approval holds only if that is still the attempt that waits: the one that the person read. */
export async function approveTask(project: Project, id: string, attempt?: number): Promise<Task> {
  const by = await whoIsAsking(project);
  const waiting = new Backlog(project).get(id);
  if (waiting.state === 'needs-approval') await requireNothingLeftBehind(requireRepository(project), waiting);
  return project.log.transaction(() => {
    requireLatest(project, id, attempt);
    const task = change(project, 'approved', ['needs-approval'], { type: 'task.approved', task: id, by });
    const failures = reasonsOf(project, task).flatMap((reason) => failureIn(reason) ?? []);
    const base = task.attempts.at(-1)?.base;
    if (base && failures.length > 0) {
      recordAccepted(project, failures, base, by);
      freeWaitingTasks(project, by);
    }
    return task;
  });
}

export function requireLatest(project: Project, id: string, attempt: number | undefined): void {
  const latest = new Backlog(project).get(id).attempts.length;
  if (attempt !== undefined && attempt !== latest)
    throw new AssayError('wrong-state', `Task ${id} has moved on to attempt ${latest}.`, { exitCode: 1 });
}

/** Approves each task that waits only for failures which are accepted by now, and returns their ids. */
export function freeWaitingTasks(project: Project, by: string): string[] {
  const backlog = new Backlog(project);
  const accepted = new Set<string | undefined>(acceptedFailures(project));
  const isSettled = (reasons: Reason[]) =>
    reasons.length > 0 && reasons.every((reason) => accepted.has(failureIn(reason)));
  return backlog
    .inState('needs-approval')
    .filter((task) => isSettled(reasonsOf(project, task)))
    .map(({ id }) => backlog.record({ type: 'task.approved', task: id, by }).id);
}

function reasonsOf({ store }: Project, { attempts }: Task): Reason[] {
  const verdict = attempts.at(-1)?.judged?.verdict;
  return verdict ? store.getJson(verdict).reasons : [];
}

export function retryTask(project: Project, id: string, note?: string): Promise<Task> {
  return withLandingsSettled(project, async () =>
    change(project, 'retried', AT_REST, { type: 'task.retried', task: id, note }),
  );
}

/** The wave that has its lane sees this, ends the lane and keeps its work. */
export function cancelTask(project: Project, id: string): Promise<Task> {
  const from: TaskState[] = ['queued', 'running', 'needs-answer', 'needs-approval', 'admitted', 'failed'];
  return withLandingsSettled(project, async () =>
    change(project, 'cancelled', from, { type: 'task.cancelled', task: id }),
  );
}

export function change(project: Project, done: string, from: TaskState[], event: TaskEvent): Task {
  const backlog = new Backlog(project);
  return project.log.transaction(() => {
    requireState(backlog.get(event.task), done, from);
    return backlog.record(event);
  });
}

export function requireState({ id, state, pull }: Task, done: string, from: TaskState[]): void {
  const refuse = (why: string, hint?: string) =>
    new AssayError('wrong-state', `Task ${id} cannot be ${done}: ${why}.`, { hint, exitCode: 1 });
  if (state === 'admitted' && pull?.state === 'merging')
    throw refuse('its pull request may have merged', '`assay wave` finds out.');
  const hint =
    state === 'running' && from === AT_REST ? `Wait, or stop it first with \`assay task cancel ${id}\`.` : undefined;
  if (!from.includes(state)) throw refuse(`its state is ${state}`, hint);
}
