// What a dashboard shows of the fleet.

import { statSync } from 'node:fs';
import type { Sighting } from '../agents/agent.ts';
import { transcriptAt } from '../agents/lane/transcript.ts';
import { type Halt, haltOf } from '../agents/oversight/halt.ts';
import { activePauses, type Pause } from '../agents/oversight/pauses.ts';
import { type Spend, spentByHour, spentToday } from '../agents/oversight/spend.ts';
import { shownWorkers } from '../cluster/shown.ts';
import type { Verdict } from '../judge/verdict.ts';
import { digestOf } from '../kernel/digest.ts';
import type { Project } from '../kernel/project.ts';
import type { Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import type { Stored } from '../kernel/store.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { IncidentEvent } from '../tasks/incidents/record.ts';
import { openPlans, planFile } from '../tasks/plans.ts';
import { summarize, type TaskSummary } from '../tasks/summary.ts';
import type { Task, TaskState } from '../tasks/task.ts';
import { sum } from '../util/collections.ts';
import { AssayError } from '../util/errors.ts';
import { DAY_MS } from '../util/timers.ts';
import { inboxSize } from './inbox.ts';
import { lastWords, liveTranscriptPath, type TranscriptLine, wholeLines } from './lanes/transcript.ts';
import { type ProjectStatus, statusOf } from './status.ts';
import { summariesOf } from './waits.ts';
import { watchdogState } from './watchdog/heartbeat.ts';
import { WAVE_DIED } from './wave/recover.ts';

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
  lanes: Lane[];
  mergeQueue: TaskSummary[];
  queued: TaskSummary[];
  spentByHour: ({ hour: string } & Spend)[];
}

export async function overviewOf(project: Project): Promise<Overview> {
  const backlog = new Backlog(project);
  const { running: _, needsPerson: __, ...status } = statusOf(project, SHOWN);
  return {
    ...status,
    lanes: backlog.inState('running').flatMap((task) => laneOf(project, task)),
    mergeQueue: backlog.enteredSince('admitted', '', SHOWN).map(summarize),
    queued: await summariesOf(project, backlog.latest('queued', SHOWN)),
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
  if (text === '') {
    const counts = backlog.counts();
    const tasks = await summariesOf(project, backlog.page(state, offset, limit));
    return { total: state ? counts[state] : sum(Object.values(counts)), tasks };
  }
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
  /** Changes with the log, and with what lives outside it: halts, pauses, the watchdog, workers and the files of plans. */
  version: string;
  /** The length of each running lane's transcript. */
  transcripts: number[];
  counts: Record<TaskState, number>;
  /** How many items the inbox holds. */
  needsPerson: number;
  spentToday: Spend;
  halt: Halt | null;
  pauses: Pause[];
  /** The queued tasks whose wave died under them. */
  abandoned: string[];
}

/** The server looks at this several times a second, so it reads only counts and the tasks that are in flight. */
export function pulseOf(project: Project): Pulse {
  const backlog = new Backlog(project);
  const { seq, digest } = project.log.head();
  const counts = backlog.counts();
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  const transcripts = backlog
    .inState('running')
    .map(({ id, attempts }) => statOf(liveTranscriptPath(project, id, attempts.length))?.size ?? 0);
  const plans = openPlans(project).map(({ id }) => statOf(planFile(project, id))?.mtimeMs);
  const [halt, spent, pauses] = [haltOf(project) ?? null, spentToday(project), activePauses(project)];

  return {
    seq,
    version: digestOf([digest, halt, spent, pauses, watchdogState(), plans, shownWorkers(project)]).slice(0, 16),
    transcripts,
    counts,
    needsPerson: inboxSize(project, counts),
    pauses,
    abandoned: backlog.withWhy('queued').flatMap(({ id, why }) => (why === WAVE_DIED ? id : [])),
    spentToday: spent,
    halt,
  };
}

/** What shows an incident. Each kind fills the parts that it has. */
export interface IncidentEvidence {
  reasons?: Reason[];
  evidence?: Evidence;
  sighting?: Sighting;
  transcript?: TranscriptLine[];
}

export function incidentEvidence({ log, store }: Project, seq: number): IncidentEvidence {
  const [incident] = log.events<IncidentEvent>(seq - 1, ['incident.recorded']);
  if (incident?.seq !== seq || !incident.evidence || !store.has(incident.evidence)) {
    throw new AssayError('no-such-evidence', `There is no evidence for line ${seq}. \`assay gc\` may have cleared it.`);
  }
  if (incident.class === 'stall') return { transcript: wholeLines(transcriptAt(store.pathOf(incident.evidence))) };
  const found = store.getJson(incident.evidence as Stored<Verdict | Reason[] | Sighting>);
  if (Array.isArray(found)) return { reasons: found };
  return 'reasons' in found ? { reasons: found.reasons, evidence: found.evidence } : { sighting: found };
}
