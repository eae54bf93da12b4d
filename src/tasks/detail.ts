// Tasks as people and programs read them: the log's state, with what it names by digest filled in.
import type { AgentEnding } from '../agents/agent.ts';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { forAgent, type Outcome, type Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import { AssayError } from '../util/errors.ts';
import { summarize, type TaskSummary } from './summary.ts';
import type { Attempt, Snapshot, Task, TaskOptions } from './task.ts';

export interface AttemptDetail
  extends Pick<Attempt, 'number' | 'stage' | 'agent' | 'base' | 'started' | 'ended' | 'usage' | 'approvedBy'> {
  /** Null while it runs, and for a lane that was cut short. */
  verdict: Outcome | null;
  reasons: Reason[];
  evidence?: Evidence;
  ending?: AgentEnding;
  model?: string;
  snapshot?: CommitId;
  aside?: Snapshot['aside'];
  claim?: string;
  gaveUp?: string;
  /** Why the merge queue sent it back. */
  returned?: Reason[];
}

export interface TaskDetail extends TaskSummary {
  prompt: string;
  options: TaskOptions;
  notes: string[];
  hasHeldout: boolean;
  /** Those with a verdict. */
  attempts: AttemptDetail[];
  /** Lanes that are still running, or were cut short. They spend no attempt. */
  unjudged: AttemptDetail[];
}

export function describeTask(project: Project, task: Task, audience: 'person' | 'agent'): TaskDetail {
  const all = task.attempts.map((attempt) =>
    describeAttempt(project, attempt, audience === 'person' ? (reasons) => reasons : forAgent),
  );
  return {
    ...summarize(task),
    prompt: task.prompt,
    options: task.options,
    notes: task.notes,
    hasHeldout: task.heldout !== undefined,
    attempts: all.filter(({ verdict }) => verdict !== null),
    unjudged: all.filter(({ verdict }) => verdict === null),
  };
}

function describeAttempt(project: Project, attempt: Attempt, filter: (reasons: Reason[]) => Reason[]): AttemptDetail {
  const { number, stage, agent, base, started, ended, usage, approvedBy, lane, judged, error, returned } = attempt;
  const read = (digest: Digest | undefined) => digest && project.store.get(digest).toString();
  return {
    number,
    stage,
    agent,
    base,
    started,
    ended,
    usage,
    approvedBy,
    verdict: judged?.outcome ?? (error ? 'error' : null),
    reasons: filter(reasonsOf(project, attempt)),
    evidence: judged && project.store.getJson(judged.verdict).evidence,
    ending: lane?.ending,
    model: lane?.model,
    snapshot: lane?.snapshot?.commit,
    aside: lane?.snapshot?.aside,
    claim: read(lane?.claim),
    gaveUp: read(lane?.gaveUp),
    returned: returned && filter(project.store.getJson(returned.reasons)),
  };
}

export function reasonsOf({ store }: Project, { judged, error }: Attempt): Reason[] {
  if (judged) return store.getJson(judged.verdict).reasons;
  return error ? store.getJson(error) : [];
}

/** The attempt with that number, or the latest of those that pass the test. */
export function chooseAttempt(
  task: Task,
  number: number | undefined,
  usable: (attempt: Attempt) => unknown,
): Attempt | undefined {
  if (number === undefined) return task.attempts.findLast(usable);
  const attempt = task.attempts[number - 1];
  if (!attempt) throw new AssayError('unknown-attempt', `Task ${task.id} has no attempt ${number}.`);
  return attempt;
}

/** The work of one attempt: by default the latest that left any. */
export async function workOf(
  project: Project,
  task: Task,
  number?: number,
): Promise<{ attempt: Attempt; snapshot: Snapshot }> {
  const attempt = chooseAttempt(task, number, ({ lane }) => lane?.snapshot);
  const snapshot = attempt?.lane?.snapshot;
  if (attempt && snapshot && (await requireRepository(project).findCommit(snapshot.commit)))
    return { attempt, snapshot };
  const message = snapshot
    ? `The lanes of task ${task.id} were cleared by gc.`
    : `Task ${task.id} has no work to show yet.`;
  throw new AssayError('no-work', message, { exitCode: 1, hint: task.commit && `It landed as ${task.commit}.` });
}
