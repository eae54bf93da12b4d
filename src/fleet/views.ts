// What a dashboard shows of the fleet.

import { statSync } from 'node:fs';
import { transcriptAt } from '../agents/lane/transcript.ts';
import { type Halt, haltOf } from '../agents/oversight/halt.ts';
import { activePauses } from '../agents/oversight/pauses.ts';
import { type Spend, spentByHour, spentToday } from '../agents/oversight/spend.ts';
import { digestOf } from '../kernel/digest.ts';
import type { Project } from '../kernel/project.ts';
import { Backlog } from '../tasks/backlog.ts';
import { reasonsOf } from '../tasks/detail.ts';
import type { IncidentEvent } from '../tasks/incidents/record.ts';
import { summarize, type TaskSummary } from '../tasks/summary.ts';
import type { Task, TaskState } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';
import { DAY_MS } from '../util/timers.ts';
import { lastWords, liveTranscriptPath } from './lanes/transcript.ts';
import { isStuck, type ProjectStatus, statusOf, stuckInQueue } from './status.ts';
import { summariesOf } from './waits.ts';
import { watchdogState } from './watchdog/heartbeat.ts';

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

export interface Overview extends Omit<ProjectStatus, 'running' | 'needsPerson'> {
  /** `finding` is the first reason of the latest verdict. */
  needsPerson: (TaskSummary & { finding?: string })[];
  lanes: Lane[];
  mergeQueue: TaskSummary[];
  queued: TaskSummary[];
  spentByHour: ({ hour: string } & Spend)[];
}

export function overviewOf(project: Project): Overview {
  const backlog = new Backlog(project);
  const { running: _, needsPerson, ...status } = statusOf(project, SHOWN);
  const findingOf = (id: string) => {
    const attempt = backlog.get(id).attempts.at(-1);
    return attempt && reasonsOf(project, attempt)[0]?.message;
  };
  return {
    ...status,
    needsPerson: needsPerson.map((task) => ({ ...task, finding: task.waitsFor?.why ?? findingOf(task.id) })),
    lanes: backlog.inState('running').flatMap((task) => laneOf(project, task)),
    mergeQueue: backlog.inState('admitted').slice(0, SHOWN).map(summarize),
    queued: backlog.latest('queued', SHOWN).map(summarize),
    spentByHour: spentByHour(project, Date.now() - SPEND_DAYS * DAY_MS),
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

export async function taskPage(
  project: Project,
  { state, text = '', offset = 0, limit = 50 }: TaskFilter,
): Promise<TaskPage> {
  const backlog = new Backlog(project);
  const wanted = text.toLowerCase();
  const matching = (state ? backlog.inState(state) : backlog.all())
    .filter(({ id, prompt }) => `${id}\n${prompt}`.toLowerCase().includes(wanted))
    .reverse();
  return { total: matching.length, tasks: await summariesOf(project, matching.slice(offset, offset + limit)) };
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

export interface Pulse {
  /** The log's last line. */
  seq: number;
  /** Changes with the log, and with what lives outside it: halts, pauses, the watchdog and transcripts. */
  version: string;
  counts: Record<TaskState, number>;
  needsPerson: number;
  spentToday: Spend;
  halt: Halt | null;
}

/** A page asks for this every second, so it reads only counts and the tasks that are in flight. */
export function pulseOf(project: Project): Pulse {
  const backlog = new Backlog(project);
  const { seq } = project.log.head();
  const counts = backlog.counts();
  const blocked = backlog.inState('admitted').filter(isStuck).length + stuckInQueue(backlog, SHOWN).length;
  const transcripts = backlog
    .inState('running')
    .map(({ id, attempts }) => statSync(liveTranscriptPath(project, id, attempts.length), { throwIfNoEntry: false }));
  const [halt, spent] = [haltOf(project) ?? null, spentToday(project)];
  const outside = [halt, spent, activePauses(project), watchdogState(), transcripts.map((stat) => stat?.size)];
  return {
    seq,
    version: digestOf([seq, ...outside]).slice(0, 16),
    counts,
    needsPerson: counts['needs-answer'] + counts['needs-approval'] + counts.failed + blocked,
    spentToday: spent,
    halt,
  };
}

export function incidentEvidence({ log, store }: Project, seq: number): { text: string } {
  const [incident] = log.events<IncidentEvent>(seq - 1, ['incident.recorded']);
  if (incident?.seq !== seq || !incident.evidence || !store.has(incident.evidence)) {
    throw new AssayError('no-such-evidence', `There is no evidence for line ${seq}. \`assay gc\` may have cleared it.`);
  }
  const isTranscript = incident.class === 'stall';
  return { text: String(isTranscript ? transcriptAt(store.pathOf(incident.evidence)) : store.get(incident.evidence)) };
}
