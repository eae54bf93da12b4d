// The morning after. A report gets passed around, so it names no held-out test.
import { type Spend, spentSince } from '../agents/oversight/spend.ts';
import type { Project } from '../kernel/project.ts';
import { forAgent, type Reason } from '../kernel/reason.ts';
import { Backlog } from '../tasks/backlog.ts';
import { reasonsOf } from '../tasks/detail.ts';
import { summarize, type TaskSummary, type Wait } from '../tasks/summary.ts';
import { TASK_STATES, type Task } from '../tasks/task.ts';
import { timeFrom } from '../util/when.ts';
import { isStuck } from './status.ts';
import { summariesOf } from './waits.ts';

const ENDED = /^(landed|failed|cancelled|reverted)$/;

/** The reasons of its latest verdict, without their output. */
type WithReasons = TaskSummary & { reasons: Pick<Reason, 'code' | 'message'>[] };

export interface Report {
  since: string;
  until: string;
  /** `known` says how much its verdict showed. Its `reasons` are what `approvedBy` let through. */
  landed: (WithReasons & { known?: string; approvedBy?: string })[];
  /** All that is open now, however old, and what waits for a person first. */
  waiting: (WithReasons & Wait)[];
  failed: WithReasons[];
  /** Those that were reverted too. */
  cancelled: TaskSummary[];
  /** By all agents and models, between the two times. */
  spent: Spend;
}

export async function reportOn(project: Project, options: { since?: string } = {}): Promise<Report> {
  const [since, until] = [timeFrom(options.since ?? '24h').toISOString(), new Date().toISOString()];
  const backlog = new Backlog(project);
  const ended = (pattern: RegExp) =>
    TASK_STATES.filter((state) => pattern.test(state)).flatMap((state) => backlog.enteredSince(state, since));
  const open = TASK_STATES.filter((state) => !ENDED.test(state)).flatMap((state) => backlog.inState(state));
  const summaries = await summariesOf(project, open);
  const waiting = open.map((task, at) => ({
    ...withReasons(project, task),
    ...(summaries[at]?.waitsFor ?? waitOf(task)),
  }));
  return {
    since,
    until,
    landed: ended(/^landed$/).map((task) => {
      const { judged, approvedBy } = task.attempts.at(-1) ?? {};
      const known = judged && project.store.getJson(judged.verdict).evidence.known;
      return { ...withReasons(project, task), known, approvedBy };
    }),
    waiting: waiting.sort((a, b) => Number(b.on === 'person') - Number(a.on === 'person')),
    failed: ended(/^failed$/).map((task) => withReasons(project, task)),
    cancelled: ended(/^(cancelled|reverted)$/).map(summarize),
    spent: spentSince(project, Date.parse(since)),
  };
}

function withReasons(project: Project, task: Task): WithReasons {
  const last = task.attempts.at(-1);
  const found = last?.returned ? project.store.getJson(last.returned.reasons) : last && reasonsOf(project, last);
  return { ...summarize(task), reasons: forAgent(found ?? []).map(({ code, message }) => ({ code, message })) };
}

function waitOf(task: Task): Wait {
  const { state, why, pull } = task;
  if (state === 'running') return { on: 'agent', why: 'It is being worked on.' };
  if (state !== 'admitted' || isStuck(task)) return { on: 'person', why: why ?? 'It needs approval.' };
  return pull && why ? { on: 'github', why } : { on: 'wave', why: 'It lands on the next wave.' };
}
