// What each open task waits for. It is worked out when asked, since most of it changes with no event of the task's own.

import { haltOf } from '../agents/oversight/halt.ts';
import { activePauses } from '../agents/oversight/pauses.ts';
import { describeDayBudget, spentDayBudget, spentToday } from '../agents/oversight/spend.ts';
import { shownWorkers } from '../cluster/shown.ts';
import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { summarize, type TaskSummary, type Wait } from '../tasks/summary.ts';
import type { Task } from '../tasks/task.ts';
import { remembered } from '../util/collections.ts';
import { whyStuck } from './status.ts';
import { clashWith } from './wave/schedule.ts';

/** With `waitsFor` on each task that is queued. */
export async function summariesOf(project: Project, tasks: Task[]): Promise<TaskSummary[]> {
  const waitOf = tasks.some(({ state }) => state === 'queued') ? await queueWaits(project, tasks) : undefined;
  return tasks.map((task) => ({ ...summarize(task), waitsFor: task.state === 'queued' ? waitOf?.(task) : undefined }));
}

async function queueWaits(project: Project, tasks: Task[]): Promise<(task: Task) => Wait> {
  const backlog = new Backlog(project);
  const known = new Map(tasks.map((task) => [task.id, task]));
  const taskOf = (id: string) => remembered(known, id, () => backlog.get(id));
  const [halt, pauses, running] = [haltOf(project), activePauses(project), backlog.inState('running')];
  const atWork = [...running, ...backlog.inState('admitted')];
  const { usd, tokens } = spentToday(project);
  const policy = pauses.length + usd + tokens > 0 ? await policyOf(project) : undefined;
  const spent = policy && spentDayBudget(project, policy.limits);
  const workers = shownWorkers(project);

  return (task) => {
    const before = task.options.after.map(taskOf).filter(({ state }) => state !== 'landed');
    const stuck = whyStuck(task, before);
    if (stuck) return { on: 'person', why: stuck };
    const named = before.map(({ id, state }) => `${id} (${state})`).join(', ');
    if (named) return { on: 'task', why: `It starts once these have landed: ${named}.` };
    if (halt)
      return { on: 'person', why: `Work is halted until \`assay resume${halt.scope === 'all' ? ' --all' : ''}\`.` };
    const pause = pauses.find(({ agent }) => agent === (task.options.agent ?? policy?.agent));
    if (pause?.cause === 'login') return { on: 'person', why: pause.message };
    if (pause) return { on: 'provider', why: `Agent ${pause.agent} is paused until ${pause.until}.` };
    if (spent) return { on: 'budget', why: describeDayBudget(spent) };
    const rival = clashWith(task, atWork);
    if (rival) return { on: 'task', why: `Task ${rival.id} holds some of its paths.` };
    const { label } = task.options;
    if (workers?.every(({ labels }) => label !== undefined && !labels.includes(label)))
      return { on: 'wave', why: `It waits for a worker${label ? ` with the label ${label}` : ''}.` };
    return { on: 'wave', why: running.length > 0 ? 'It waits for a free lane.' : 'It waits for `assay wave`.' };
  };
}

/** A broken policy is reported by whoever needs it. */
async function policyOf(project: Project) {
  return (await import('../tasks/target-policy.ts')).targetPolicy(project).catch(() => undefined);
}
