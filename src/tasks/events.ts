import type { Usage } from '../agents/agent.ts';
import { addUsage, NO_USAGE } from '../agents/usage.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Logged } from '../kernel/log/chain.ts';
import type { Reason } from '../kernel/reason.ts';
import type { Stored } from '../kernel/store.ts';
import {
  type Attempt,
  type Examination,
  type LaneResult,
  type MergePlan,
  ownRole,
  type Pull,
  type Push,
  type Return,
  reachedItsEnd,
  type SentLane,
  type Task,
  type TaskRole,
  type TaskState,
} from './task.ts';

type Added = { type: 'task.added' } & Pick<
  Task,
  'prompt' | 'options' | 'tests' | 'heldout' | 'heldoutOrigin' | 'issue' | 'target' | 'item' | 'follows' | 'reverts'
>;

/** What a person says of a task, and may change while it is at rest. */
export type TaskRequest = Pick<Task, 'prompt' | 'options' | 'tests' | 'heldout' | 'heldoutOrigin'>;

type TaskChange =
  | ({ type: 'task.started'; attempt: number; wave?: string } & Pick<Attempt, 'stage' | 'agent' | 'base' | 'byHand'>)
  | ({ type: 'task.carried' } & NonNullable<Attempt['from']>)
  /** A wave takes up work that was finished but never judged. */
  | { type: 'task.resumed'; wave: string }
  /** A lane went to a cluster. It is there until its end is recorded, or it is recalled. */
  | ({ type: 'task.sent'; role: TaskRole } & Omit<SentLane, 'usage'>)
  | { type: 'task.recalled'; role: TaskRole }
  | { type: 'task.spent'; usage: Usage; role?: 'examiner' | 'reviewer' }
  | ({ type: 'task.examined' } & Examination)
  | { type: 'task.strengthened' }
  | ({ type: 'task.lane-ended' } & LaneResult)
  /** Its lane left a question, so nothing was judged. */
  | { type: 'task.asked' }
  | ({ type: 'task.answered' } & NonNullable<Attempt['answer']>)
  | ({ type: 'task.judged' } & NonNullable<Attempt['judged']> & Pick<Task, 'exam'>)
  | { type: 'task.errored'; why: string; reasons: Stored<Reason[]> }
  /** Its wave let go of it with no verdict. */
  | { type: 'task.released'; why: string }
  | { type: 'task.approved'; by: string }
  | ({ type: 'task.returned' } & Return)
  /** The merge queue failed it on tests that its verdict had left out. The same work is judged again, in full. */
  | { type: 'task.reopened' }
  | { type: 'task.blocked'; why: string }
  | { type: 'task.landing'; commit: CommitId }
  /** The target is known not to have moved to that commit. */
  | { type: 'task.not-landed'; commit: CommitId }
  | ({ type: 'task.pushing'; branch: string } & Push)
  | ({ type: 'task.pull-changed'; why: string } & Pick<Pull, 'state' | 'number' | 'url' | 'head'>)
  | ({ type: 'task.merging' } & MergePlan)
  /** `why` says why the commit has no receipt, which only a merge on GitHub can bring about. */
  | { type: 'task.landed'; commit: CommitId; why?: string }
  /** A person took its work off the target: by hand, or through the task that `by` names. */
  | { type: 'task.removed'; why: string; by?: string }
  /** After a person rewrote the target, this commit holds its work. `why` says that it has no receipt. */
  | { type: 'task.found'; commit: CommitId; why?: string }
  /** `target` is where a retry goes, if it failed because the target has changed. */
  | { type: 'task.failed'; why: string; target?: string }
  | { type: 'task.retried'; note?: string }
  /** Without a note, it is a person's own work that comes next. */
  | { type: 'task.amended'; note?: string; reviews?: number[] }
  | ({ type: 'task.edited' } & TaskRequest)
  | { type: 'task.cancelled' }
  | ({ type: 'task.promoted' } & Pick<Task, 'tests' | 'heldout'>);

/** An event about an attempt is about the task's latest. */
export type TaskEvent = (Added | TaskChange) & { task: string };

export function newTask(event: Logged<Added & { task: string }>): Task {
  const { task: id, prompt, options, tests, heldout, heldoutOrigin, target, time } = event;
  const { issue, item, follows, reverts } = event;
  const given = { prompt, options, tests, heldout, heldoutOrigin, target, issue, item, follows, reverts };
  const fresh = { attempts: [], retriedAfter: 0, notes: [], landing: [] };
  return { id, ...given, state: 'queued', added: time, since: time, ...fresh };
}

const NO_EXAM = { exam: undefined, examinations: undefined };

/** A task's whole state machine. */
export function applyEvent(task: Task, event: Logged<TaskChange>): Task {
  const enter = (state: TaskState, why?: string) => ({ state, why, since: event.time });
  const changeLast = (change: Partial<Attempt>) => ({
    attempts: task.attempts.map((attempt, index) =>
      index === task.attempts.length - 1 ? { ...attempt, ...change } : attempt,
    ),
  });
  // A person may have cancelled the task while its wave was still putting the lane away. Their word stands.
  const letGo = (next: Partial<Task>) => ({ wave: undefined, ...(task.state === 'running' && next) });
  const changePull = (change: Partial<Pull>) => task.pull && { pull: { ...task.pull, ...change } };
  const withdraw = () => !/^(taken-over|closed)$/.test(task.pull?.state ?? '') && changePull({ state: 'withdrawn' });
  const last = task.attempts.at(-1);
  const freshRound = {
    retriedAfter: task.attempts.length,
    spec: undefined,
    strengthened: undefined,
    goesOn: undefined,
  };
  const queuedAgain = (note: string | undefined) => ({
    ...enter('queued'),
    ...withdraw(),
    ...freshRound,
    notes: note ? [...task.notes, note] : task.notes,
    // A note may change what is asked for, so it calls for a new exam.
    ...((note || !task.exam) && NO_EXAM),
    removed: undefined,
  });
  const withSent = (role: TaskRole, lane?: SentLane) => {
    const lanes = Object.entries({ ...task.sent, [role]: lane }).filter(([, one]) => one);
    return { sent: lanes.length > 0 ? Object.fromEntries(lanes) : undefined };
  };
  const accepted = () => (last?.stage === 'spec' ? { ...enter('queued'), spec: last.number } : enter('admitted'));

  switch (event.type) {
    case 'task.started': {
      const { attempt: number, stage, agent, base, byHand, wave, time } = event;
      const attempts = [
        ...task.attempts,
        { number, stage, agent, base, byHand, started: time, usage: NO_USAGE, exam: task.exam },
      ];
      return { ...task, ...enter('running'), attempts, wave, sent: undefined };
    }
    case 'task.carried':
      return { ...task, ...changeLast({ from: { attempt: event.attempt, tree: event.tree } }) };
    case 'task.resumed':
      return { ...task, ...enter('running'), ...changeLast({ error: undefined, ended: undefined }), wave: event.wave };
    case 'task.sent': {
      const { role, key, request, label, keysFrom } = event;
      return { ...task, ...withSent(role, { key, request, label, keysFrom, usage: NO_USAGE }) };
    }
    case 'task.recalled':
      return { ...task, ...withSent(event.role) };
    case 'task.spent': {
      const sent = task.sent?.[event.role ?? 'worker'];
      const plus = (before = NO_USAGE) => addUsage(before, event.usage);
      const share = event.role === 'examiner' ? 'examUsage' : 'reviewUsage';
      return {
        ...task,
        ...changeLast({ usage: plus(last?.usage) }),
        ...(event.role && { [share]: plus(task[share]) }),
        ...(sent && withSent(event.role ?? 'worker', { ...sent, usage: plus(sent.usage) })),
      };
    }
    case 'task.examined': {
      const { agent, model, transcript, claim, exam, reasons } = event;
      const examinations = [...(task.examinations ?? []), { agent, model, transcript, claim, exam, reasons }];
      return { ...task, exam, examinations, ...withSent('examiner') };
    }
    case 'task.strengthened':
      return { ...task, strengthened: true };
    case 'task.lane-ended': {
      const { ending, snapshot, model, transcript, claim, gaveUp, dispute, message, question, sightings } = event;
      return {
        ...task,
        ...changeLast({
          lane: { ending, snapshot, model, transcript, claim, gaveUp, dispute, message, question, sightings },
        }),
        ...(last && withSent(ownRole(last))),
      };
    }
    case 'task.asked': {
      const asks = enter('needs-answer', `Its agent asks: ${last?.lane?.question}`);
      return { ...task, ...changeLast({ ended: event.time }), ...letGo(asks) };
    }
    case 'task.answered':
      return { ...task, ...changeLast({ answer: { text: event.text, by: event.by } }), ...enter('queued'), ...NO_EXAM };
    case 'task.judged': {
      const { outcome, verdict, codes, fingerprint, uncharged, exam = task.exam } = event;
      const next = outcome === 'admitted' ? accepted() : enter(outcome === 'refused' ? 'queued' : outcome);
      return {
        ...task,
        ...changeLast({ judged: { outcome, verdict, codes, fingerprint, uncharged }, ended: event.time }),
        exam,
        sent: undefined,
        ...letGo(next),
      };
    }
    case 'task.errored':
      return {
        ...task,
        ...changeLast({ error: event.reasons, ended: event.time }),
        ...letGo(enter('queued', event.why)),
      };
    case 'task.released':
      return { ...task, ...changeLast({ ended: event.time }), ...letGo(enter('queued', event.why)) };
    case 'task.approved':
      return { ...task, ...changeLast({ approvedBy: event.by }), ...accepted() };
    case 'task.returned': {
      const { cause, paths, reasons } = event;
      // The SPEC stage's tree is on the old base, so a staged task starts over.
      const returned = changeLast({ returned: { cause, paths, reasons } });
      return { ...task, ...returned, ...enter('queued'), ...withdraw(), spec: undefined };
    }
    case 'task.reopened': {
      const unjudged = changeLast({ judged: undefined, approvedBy: undefined, reopened: true });
      return { ...task, ...unjudged, ...enter('queued'), ...withdraw() };
    }
    case 'task.blocked':
      return { ...task, why: event.why };
    case 'task.landing':
      return { ...task, landing: [...task.landing, event.commit] };
    case 'task.not-landed':
      return { ...task, landing: task.landing.filter((commit) => commit !== event.commit) };
    case 'task.pushing': {
      const { branch, head, base, attempt, receipt, time } = event;
      const earlier = task.pull?.branch === branch ? task.pull : { branch, pushes: [] };
      const pushes = [...earlier.pushes, { head, base, attempt, receipt, time }];
      return { ...task, why: undefined, pull: { ...earlier, state: 'pushing', pushes, plan: undefined } };
    }
    case 'task.pull-changed': {
      const { state, number, url, head, why } = event;
      return { ...task, why, ...changePull({ state, number, url, head }) };
    }
    case 'task.merging': {
      const { parent, tree, facts } = event;
      return { ...task, why: undefined, ...changePull({ state: 'merging', plan: { parent, tree, facts } }) };
    }
    case 'task.landed': {
      const merged = task.pull?.state === 'merging' && changePull({ state: 'merged' });
      return { ...task, ...enter('landed', event.why), ...merged, commit: event.commit, landing: [] };
    }
    case 'task.removed':
      return {
        ...task,
        ...enter(event.by ? 'reverted' : 'failed', event.why),
        commit: undefined,
        removed: task.commit,
      };
    case 'task.found':
      return { ...task, ...enter('landed', event.why), commit: event.commit, removed: undefined };
    case 'task.failed':
      return { ...task, ...enter('failed', event.why), target: event.target ?? task.target };
    case 'task.retried':
      return {
        ...task,
        ...queuedAgain(event.note),
        ...(wasCutShort(task) && { goesOn: 'cut-short', spec: task.spec }),
      };
    case 'task.amended': {
      const heard =
        event.reviews && changePull({ state: 'withdrawn', heard: [...(task.pull?.heard ?? []), ...event.reviews] });
      return { ...task, ...queuedAgain(event.note), ...heard, goesOn: 'amended', spec: task.spec };
    }
    case 'task.edited': {
      const { prompt, options, tests, heldout, heldoutOrigin } = event;
      const afresh = askedBy(event) !== askedBy(task) && { ...freshRound, ...NO_EXAM };
      const why = task.state === 'queued' ? undefined : task.why;
      return { ...task, ...enter(task.state, why), prompt, options, tests, heldout, heldoutOrigin, ...afresh };
    }
    case 'task.cancelled':
      return { ...task, ...enter('cancelled'), ...withdraw() };
    case 'task.promoted':
      // A SPEC tree or a finished lane lacks the promoted tests, so a fresh round begins.
      return { ...task, tests: event.tests, heldout: event.heldout, ...(task.state === 'queued' && freshRound) };
  }
}

/** Whether its latest work is unfinished, and not because a person stopped it. */
function wasCutShort({ state, attempts }: Task): boolean {
  const { lane, judged } = attempts.findLast(({ lane }) => lane?.snapshot) ?? {};
  return lane !== undefined && state !== 'cancelled' && (!judged || !reachedItsEnd(lane));
}

/** Earlier work and its exam hold only while all of this stays the same. */
function askedBy({ prompt, tests, options: { proof, stages, exam, onto } }: TaskRequest): string {
  return JSON.stringify([prompt, tests, proof, stages, exam, onto]);
}
