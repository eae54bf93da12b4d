// Tasks as people and programs read them: the log's state, with what it names by digest filled in.

import type { AgentEnding, Usage } from '../agents/agent.ts';
import { NO_USAGE } from '../agents/usage.ts';
import type { Digest } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { forAgent, type Outcome, type Reason } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import { AssayError } from '../util/errors.ts';
import { summarize, type TaskSummary } from './summary.ts';
import type { Attempt, Snapshot, Task, TaskOptions } from './task.ts';

export interface AttemptDetail
  extends Pick<
    Attempt,
    'number' | 'stage' | 'agent' | 'base' | 'started' | 'ended' | 'usage' | 'approvedBy' | 'answer'
  > {
  /** Null while it runs, and for a lane that was cut short. */
  verdict: Outcome | null;
  reasons: Reason[];
  /** One line that says how much the verdict shows. */
  known?: string;
  evidence?: Evidence;
  ending?: AgentEnding;
  model?: string;
  snapshot?: CommitId;
  aside?: Snapshot['aside'];
  claim?: string;
  gaveUp?: string;
  dispute?: string;
  question?: string;
  /** The attempt whose work it went on from. */
  from?: number;
  /** The commit message that the agent proposed. */
  message?: string;
  /** Why the merge queue sent it back. */
  returned?: Reason[];
}

export interface ExamDetail {
  agent: string;
  model?: string;
  /** Absent while no exam is kept. */
  proof?: 'red-green' | 'unchanged';
  tests: number;
  hidden: number;
  /** It is part of the task's own. */
  usage: Usage;
  /** Why each exam that was not kept was not. An agent is not told: they may quote a solution. */
  refused?: Reason[][];
}

export interface TaskDetail extends TaskSummary {
  prompt: string;
  options: TaskOptions;
  notes: string[];
  /** The landed task that it amends. */
  follows?: string;
  hasHeldout: boolean;
  exam?: ExamDetail;
  /** Where the work fails its exam and a person must say which is wrong: the failures, and each side's argument. */
  question?: { failures: Reason[]; worker?: string; examiner?: string };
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
    follows: task.follows?.task,
    hasHeldout: task.heldout !== undefined,
    exam: describeExam(project, task, audience),
    question: audience === 'person' ? questionOf(project, task, all.at(-1)) : undefined,
    attempts: all.filter(({ verdict }) => verdict !== null),
    unjudged: all.filter(({ verdict }) => verdict === null),
  };
}

function describeExam({ store }: Project, task: Task, audience: 'person' | 'agent'): ExamDetail | undefined {
  const last = task.examinations?.at(-1);
  if (!last) return undefined;
  const { proof, tests = [] } = task.exam ? store.getJson(task.exam) : {};
  const refused = task.examinations?.flatMap(({ reasons }) => (reasons ? [store.getJson(reasons)] : []));
  return {
    agent: last.agent,
    model: last.model,
    proof,
    tests: tests.length,
    hidden: tests.filter(({ hidden }) => hidden).length,
    usage: task.examUsage ?? NO_USAGE,
    refused: audience === 'person' ? refused : undefined,
  };
}

function questionOf({ store }: Project, task: Task, last: AttemptDetail | undefined): TaskDetail['question'] {
  const failures = last?.reasons.filter(({ code }) => code === 'exam-failed') ?? [];
  if (task.state !== 'needs-approval' || failures.length === 0) return undefined;
  const report = task.examinations?.at(-1)?.claim;
  return {
    failures,
    worker: last?.dispute ?? last?.gaveUp ?? last?.claim,
    examiner: report && String(store.get(report)),
  };
}

function describeAttempt(project: Project, attempt: Attempt, filter: (reasons: Reason[]) => Reason[]): AttemptDetail {
  const { number, stage, agent, base, started, ended, usage, approvedBy, lane, judged, error, returned } = attempt;
  const evidence = judged && project.store.getJson(judged.verdict).evidence;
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
    known: evidence?.known,
    evidence,
    ending: lane?.ending,
    model: lane?.model,
    snapshot: lane?.snapshot?.commit,
    aside: lane?.snapshot?.aside,
    claim: read(lane?.claim),
    gaveUp: read(lane?.gaveUp),
    dispute: read(lane?.dispute),
    question: lane?.question,
    answer: attempt.answer,
    from: attempt.from?.attempt,
    message: read(lane?.message),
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
