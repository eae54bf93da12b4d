import { type Spend, spentByHour } from '../../agents/oversight/spend.ts';
import { lastWords } from '../../fleet/lanes/transcript.ts';
import { type ProjectStatus, statusOf } from '../../fleet/status.ts';
import { nextPolicy } from '../../fleet/wave/preflight.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { reasonsOf } from '../../tasks/detail.ts';
import { summarize, type TaskSummary } from '../../tasks/summary.ts';
import type { Task, TaskState } from '../../tasks/task.ts';
import { DAY_MS } from '../../util/timers.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

const SHOWN = 8;
// A week is drawn, and its first hour's total reaches a day further back.
const SPEND_DAYS = 8;

export interface Lane extends TaskSummary {
  agent: string;
  attempt: number;
  phase: 'working' | 'judging';
  /** The last line of its transcript. */
  latest?: string;
}

export interface FleetView extends Omit<ProjectStatus, 'running' | 'needsPerson'> {
  /** `finding` is the first reason of the latest verdict. */
  needsPerson: (TaskSummary & { finding?: string })[];
  lanes: Lane[];
  mergeQueue: TaskSummary[];
  queued: TaskSummary[];
  spentByHour: ({ hour: string } & Spend)[];
  /** The one in force, or why there is none. */
  policy: (Pick<Policy, 'target' | 'limits'> & { error?: never }) | ErrorReply;
}

export async function fleetView(project: Project): Promise<FleetView> {
  const policy = await nextPolicy(project).then(({ target, limits }) => ({ target, limits }), failureOf);
  const backlog = new Backlog(project);
  const { running: _, needsPerson, ...status } = statusOf(project, SHOWN);
  const findingOf = (id: string) => {
    const attempt = backlog.get(id).attempts.at(-1);
    return attempt && reasonsOf(project, attempt)[0]?.message;
  };
  return {
    ...status,
    needsPerson: needsPerson.map((task) => ({ ...task, finding: findingOf(task.id) })),
    lanes: backlog.inState('running').flatMap((task) => laneOf(project, task)),
    mergeQueue: backlog.inState('admitted').slice(0, SHOWN).map(summarize),
    queued: backlog.latest('queued', SHOWN).map(summarize),
    spentByHour: spentByHour(project, Date.now() - SPEND_DAYS * DAY_MS),
    policy,
  };
}

export interface TaskPage {
  /** How many match. */
  total: number;
  /** Newest first. */
  tasks: TaskSummary[];
}

export interface TaskFilter {
  state?: TaskState;
  /** Looked for in the id and the prompt, in any case. */
  text?: string;
  offset?: number;
  limit?: number;
}

export function taskPage(project: Project, { state, text = '', offset = 0, limit = 50 }: TaskFilter): TaskPage {
  const backlog = new Backlog(project);
  const wanted = text.toLowerCase();
  const matching = (state ? backlog.inState(state) : backlog.all())
    .filter(({ id, prompt }) => `${id}\n${prompt}`.toLowerCase().includes(wanted))
    .reverse();
  return { total: matching.length, tasks: matching.slice(offset, offset + limit).map(summarize) };
}

function laneOf(project: Project, task: Task): Lane[] {
  const attempt = task.attempts.at(-1);
  if (!attempt) return [];
  const latest = lastWords(project, task.id, attempt);
  const phase = attempt.lane ? 'judging' : 'working';
  return [
    { ...summarize(task), agent: attempt.agent, attempt: attempt.number, phase, latest: latest?.text.slice(0, 300) },
  ];
}
