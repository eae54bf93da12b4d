import type { Usage } from '../agents/agent.ts';
import { addUsage, NO_USAGE } from '../agents/usage.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import type { Logged } from '../kernel/log/chain.ts';
import type { Reason } from '../kernel/reason.ts';
import type { Stored } from '../kernel/store.ts';
import type { Attempt, Examination, LaneResult, MergePlan, Pull, Push, Return, Task, TaskState } from './task.ts';

type Added = { type: 'task.added' } & Pick<
  Task,
  'prompt' | 'options' | 'tests' | 'heldout' | 'heldoutOrigin' | 'issue' | 'target'
>;

type TaskChange =
  | ({ type: 'task.started'; attempt: number; wave?: string } & Pick<Attempt, 'stage' | 'agent' | 'base'>)
  /** A wave takes up work that was finished but never judged. */
  | { type: 'task.resumed'; wave: string }
  | { type: 'task.spent'; usage: Usage; role?: 'examiner' }
  | ({ type: 'task.examined' } & Examination)
  | { type: 'task.strengthened' }
  | ({ type: 'task.lane-ended' } & LaneResult)
  | ({ type: 'task.judged' } & NonNullable<Attempt['judged']> & Pick<Task, 'exam'>)
  | { type: 'task.errored'; why: string; reasons: Stored<Reason[]> }
  /** Its wave let go of it with no verdict. */
  | { type: 'task.released'; why: string }
  | { type: 'task.approved'; by: string }
  | ({ type: 'task.returned' } & Return)
  | { type: 'task.blocked'; why: string }
  | { type: 'task.landing'; commit: CommitId }
  /** The target is known not to have moved to that commit. */
  | { type: 'task.not-landed'; commit: CommitId }
  | ({ type: 'task.pushing'; branch: string } & Push)
  | ({ type: 'task.pull-changed'; why: string } & Pick<Pull, 'state' | 'number' | 'url' | 'head'>)
  | ({ type: 'task.merging' } & MergePlan)
  /** `why` says why the commit has no receipt, which only a merge on GitHub can bring about. */
  | { type: 'task.landed'; commit: CommitId; why?: string }
  /** A person took its work off the target. */
  | { type: 'task.removed'; why: string }
  /** After a person rewrote the target, this commit holds its work. `why` says that it has no receipt. */
  | { type: 'task.found'; commit: CommitId; why?: string }
  /** `target` is where a retry goes, if it failed because the target has changed. */
  | { type: 'task.failed'; why: string; target?: string }
  | { type: 'task.retried'; note?: string }
  | { type: 'task.cancelled' }
  | ({ type: 'task.promoted' } & Pick<Task, 'tests' | 'heldout'>);

/** An event about an attempt is about the task's latest. */
export type TaskEvent = (Added | TaskChange) & { task: string };

export function newTask({
  task: id,
  prompt,
  options,
  tests,
  heldout,
  heldoutOrigin,
  issue,
  target,
  time,
}: Logged<Added & { task: string }>): Task {
  const fresh = { attempts: [], retriedAfter: 0, notes: [], landing: [] };
  return {
    id,
    prompt,
    options,
    tests,
    heldout,
    heldoutOrigin,
    issue,
    target,
    state: 'queued',
    added: time,
    since: time,
    ...fresh,
  };
}

/** A task's whole state machine. */
export function applyEvent(task: Task, event: Logged<TaskChange>): Task {
  const enter = (state: TaskState, why?: string) => ({ state, why, since: event.time });
  const amend = (change: Partial<Attempt>) => ({
    attempts: task.attempts.map((attempt, index) =>
      index === task.attempts.length - 1 ? { ...attempt, ...change } : attempt,
    ),
  });
  // A person may have cancelled the task while its wave was still putting the lane away. Their word stands.
  const letGo = (next: Partial<Task>) => ({ wave: undefined, ...(task.state === 'running' && next) });
  const amendPull = (change: Partial<Pull>) => task.pull && { pull: { ...task.pull, ...change } };
  const withdraw = () => !/^(taken-over|closed)$/.test(task.pull?.state ?? '') && amendPull({ state: 'withdrawn' });
  const last = task.attempts.at(-1);
  const freshRound = { retriedAfter: task.attempts.length, spec: undefined, strengthened: undefined };
  const accepted = () => (last?.stage === 'spec' ? { ...enter('queued'), spec: last.number } : enter('admitted'));

  switch (event.type) {
    case 'task.started': {
      const { attempt: number, stage, agent, base, wave, time } = event;
      const attempts = [
        ...task.attempts,
        { number, stage, agent, base, started: time, usage: NO_USAGE, exam: task.exam },
      ];
      return { ...task, ...enter('running'), attempts, wave };
    }
    case 'task.resumed':
      return { ...task, ...enter('running'), ...amend({ error: undefined, ended: undefined }), wave: event.wave };
    case 'task.spent': {
      const examUsage = event.role ? addUsage(task.examUsage ?? NO_USAGE, event.usage) : task.examUsage;
      return { ...task, ...amend({ usage: addUsage(last?.usage ?? NO_USAGE, event.usage) }), examUsage };
    }
    case 'task.examined': {
      const { agent, model, transcript, claim, exam, reasons } = event;
      const examinations = [...(task.examinations ?? []), { agent, model, transcript, claim, exam, reasons }];
      return { ...task, exam, examinations };
    }
    case 'task.strengthened':
      return { ...task, strengthened: true };
    case 'task.lane-ended': {
      const { ending, snapshot, model, transcript, claim, gaveUp, dispute, message, sightings } = event;
      return {
        ...task,
        ...amend({ lane: { ending, snapshot, model, transcript, claim, gaveUp, dispute, message, sightings } }),
      };
    }
    case 'task.judged': {
      const { outcome, verdict, codes, fingerprint, uncharged, exam = task.exam } = event;
      const next = outcome === 'admitted' ? accepted() : enter(outcome === 'refused' ? 'queued' : outcome);
      return {
        ...task,
        ...amend({ judged: { outcome, verdict, codes, fingerprint, uncharged }, ended: event.time }),
        exam,
        ...letGo(next),
      };
    }
    case 'task.errored':
      return { ...task, ...amend({ error: event.reasons, ended: event.time }), ...letGo(enter('queued', event.why)) };
    case 'task.released':
      return { ...task, ...amend({ ended: event.time }), ...letGo(enter('queued', event.why)) };
    case 'task.approved':
      return { ...task, ...amend({ approvedBy: event.by }), ...accepted() };
    case 'task.returned': {
      const { cause, paths, reasons } = event;
      // The SPEC stage's tree is on the old base, so a staged task starts over.
      const returned = amend({ returned: { cause, paths, reasons } });
      return { ...task, ...returned, ...enter('queued'), ...withdraw(), spec: undefined };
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
      return { ...task, why, ...amendPull({ state, number, url, head }) };
    }
    case 'task.merging': {
      const { parent, tree, facts } = event;
      return { ...task, why: undefined, ...amendPull({ state: 'merging', plan: { parent, tree, facts } }) };
    }
    case 'task.landed': {
      const merged = task.pull?.state === 'merging' && amendPull({ state: 'merged' });
      return { ...task, ...enter('landed', event.why), ...merged, commit: event.commit, landing: [] };
    }
    case 'task.removed':
      return { ...task, ...enter('failed', event.why), commit: undefined, removed: task.commit };
    case 'task.found':
      return { ...task, ...enter('landed', event.why), commit: event.commit, removed: undefined };
    case 'task.failed':
      return { ...task, ...enter('failed', event.why), target: event.target ?? task.target };
    case 'task.retried': {
      const notes = event.note ? [...task.notes, event.note] : task.notes;
      // A note may change what is asked for, so it calls for a new exam.
      const exam = (event.note || !task.exam) && { exam: undefined, examinations: undefined };
      return { ...task, ...enter('queued'), ...withdraw(), notes, ...freshRound, ...exam, removed: undefined };
    }
    case 'task.cancelled':
      return { ...task, ...enter('cancelled'), ...withdraw() };
    case 'task.promoted':
      // A SPEC tree or a finished lane lacks the promoted tests, so a fresh round begins.
      return { ...task, tests: event.tests, heldout: event.heldout, ...(task.state === 'queued' && freshRound) };
  }
}
