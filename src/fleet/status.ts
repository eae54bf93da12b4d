import { type Halt, haltOf } from '../agents/oversight/halt.ts';
import { activePauses, type Pause } from '../agents/oversight/pauses.ts';
import { type Spend, spentToday } from '../agents/oversight/spend.ts';
import type { WorkerFacts } from '../cluster/protocol.ts';
import { shownWorkers } from '../cluster/shown.ts';
import type { Project } from '../kernel/project.ts';
import { landingNotices } from '../queue/landings.ts';
import { Backlog } from '../tasks/backlog.ts';
import { summarize, type TaskSummary } from '../tasks/summary.ts';
import type { Task, TaskState } from '../tasks/task.ts';
import { type WatchdogState, watchdogState } from './watchdog/heartbeat.ts';

export const GIVEN_UP: TaskState[] = ['cancelled', 'reverted'];

export interface ProjectStatus {
  counts: Record<TaskState, number>;
  /** The latest few of each kind. `counts` has the totals. */
  needsPerson: TaskSummary[];
  running: TaskSummary[];
  landed: TaskSummary[];
  /** Of landed work that has since lost its receipt, or left the target. */
  notices: string[];
  spentToday: Spend;
  halt: Halt | null;
  pauses: Pause[];
  watchdog: WatchdogState;
  /** Those that are alive. Absent unless a wave is at work on a cluster. */
  workers?: WorkerFacts[];
}

/** Reads a bounded number of rows, however long the log is. */
export function statusOf(project: Project, most = 10): ProjectStatus {
  const backlog = new Backlog(project);
  const latest = (state: TaskState) => backlog.latest(state, most).map(summarize);
  return {
    counts: backlog.counts(),
    needsPerson: [
      ...latest('needs-answer'),
      ...latest('needs-approval'),
      ...backlog.withWhy('admitted').filter(isStuck).slice(-most).reverse().map(summarize),
      ...latest('failed'),
      ...stuckInQueue(backlog)
        .slice(0, most)
        .map((task) => withWait(backlog, task)),
    ],
    running: backlog.inState('running').map(summarize),
    landed: latest('landed'),
    notices: landingNotices(project),
    spentToday: spentToday(project),
    halt: haltOf(project) ?? null,
    pauses: activePauses(project),
    watchdog: watchdogState(),
    workers: shownWorkers(project),
  };
}

/** Of an admitted task: whether it needs a person before it can land. */
export function isStuck({ why, pull }: Pick<TaskSummary, 'why' | 'pull'>): boolean {
  return Boolean(why) && pull?.state !== 'checking' && pull?.state !== 'queued';
}

/** The queued tasks that no wave will get further with. */
export function stuckInQueue(backlog: Backlog): Task[] {
  const tasks = [...backlog.queuedAfter(GIVEN_UP), ...backlog.withWhy('queued').filter((task) => whyStuck(task, []))];
  return [...new Map(tasks.map((task) => [task.id, task])).values()];
}

function withWait(backlog: Backlog, task: Task): TaskSummary {
  const comesAfter = task.options.after.map((id) => backlog.get(id));
  return { ...summarize(task), waitsFor: { on: 'person', why: whyStuck(task, comesAfter) ?? '' } };
}

export function whyStuck({ id, why, attempts }: Task, comesAfter: Task[]): string | undefined {
  const before = comesAfter.find(({ state }) => GIVEN_UP.includes(state));
  if (!before) return attempts.at(-1)?.error && why;
  const ways = `\`assay task retry ${before.id}\`, or \`assay task edit ${id} --clear after\``;
  return `It comes after task ${before.id}, which was ${before.state}. Run ${ways}.`;
}
