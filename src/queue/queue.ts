import type { Judge } from '../judge/questions.ts';
import { failureIn } from '../judge/steps/still-failing.ts';
import type { Verdict } from '../judge/verdict.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { forAgent, type Reason, refusal } from '../kernel/reason.ts';
import type { Target } from '../kernel/target.ts';
import type { TrustedPolicy } from '../kernel/trust/trusted.ts';
import { forgetMended } from '../tasks/accepted.ts';
import { Backlog } from '../tasks/backlog.ts';
import { recordFlakes } from '../tasks/incidents/record.ts';
import { leftBehind } from '../tasks/left-behind.ts';
import { settleLandings } from '../tasks/settle.ts';
import { AssayError } from '../util/errors.ts';
import { withLock } from '../util/locks.ts';
import { type Admission, admissionOf, idOf } from './admission.ts';
import type { MoveResult } from './branch.ts';
import { block, reopen, sendBack, withoutHiddenTests } from './setbacks.ts';
import { judgeStack, type Stack, stackUp, topOf } from './stack.ts';

export const MAX_BATCH = 32;

/** The branch to land on as it is now, with the target's policy and a judge for it. */
export interface TargetState extends Target {
  policy: TrustedPolicy;
  judge: Judge;
  /** The target's commit, for a feature branch whose own assay.toml is not the policy. */
  policyFrom?: CommitId;
}

/** Takes a stack that was judged green to where it goes. */
export type Ship = (onto: TargetState, stack: Stack, verdict: Verdict) => Promise<MoveResult>;

/** A way to the target: moving the branch, or merging pull requests. */
export interface Route {
  /** Those that may land now. It records why each of the others may not. */
  choose(onto: TargetState, admissions: Admission[]): Promise<Admission[]>;
  ship: Ship;
}

interface Leftovers {
  again: string[];
  halve: string[];
}

/**
 * Lands these admitted tasks, or sends them back to a lane, or says what blocks them.
 * They are judged together; a batch that is red is halved until the culprit stands alone.
 */
export function landTasks(
  project: Project,
  ids: string[],
  readTarget: () => Promise<TargetState>,
  route: Route,
  signal?: AbortSignal,
): Promise<void> {
  const landAll = async (batch: string[]): Promise<void> => {
    for (let rest = batch; rest.length > 0; ) {
      signal?.throwIfAborted();
      const { again, halve } = await tryBatch(project, rest, await readTarget(), route);
      const middle = Math.ceil(halve.length / 2);
      await landAll(halve.slice(0, middle));
      await landAll(halve.slice(middle));
      rest = again;
    }
  };
  return withLock(project.lockPath('queue'), () => landAll(ids), signal);
}

async function tryBatch(project: Project, ids: string[], onto: TargetState, route: Route): Promise<Leftovers> {
  await withLock(project.lockPath('branch'), () => settleLandings(project, onto.tip));
  const backlog = new Backlog(project);
  const tasks = ids
    .slice(0, MAX_BATCH)
    .map((id) => backlog.get(id))
    .filter(({ state }) => state === 'admitted');
  const free = await Promise.all(tasks.map(async (task) => unlessHeld(project, await admissionOf(project, task))));
  const admissions = await route.choose(onto, free.flat());
  const { again, halve } = await judgeAndShip(project, admissions, onto, route.ship);
  return { again: [...again, ...ids.slice(MAX_BATCH)], halve };
}

/** Holds back a task whose prerequisite has left the target, or whose work a person has added to. */
async function unlessHeld(project: Project, admission: Admission): Promise<Admission[]> {
  const { task } = admission;
  // A pull request that may have merged must be looked at, whatever else holds.
  if (task.pull?.state === 'merging') return [admission];
  const missing = task.options.after.find((id) => new Backlog(project).get(id).state !== 'landed');
  const why = missing
    ? `It comes after task ${missing}, whose work is no longer on the target.`
    : await leftBehind(requireRepository(project), task);
  if (why) block(project, admission, why);
  return why ? [] : [admission];
}

/** Replays the changes on the target and judges the result. One that conflicts, or is red alone, goes back to a lane. */
export async function judgeAndShip(
  project: Project,
  admissions: Admission[],
  onto: TargetState,
  ship: Ship,
): Promise<Leftovers> {
  const stack = await stackUp(project, admissions, onto.tip, onto.policy, onto.judge);
  // One that conflicts only with a layer below waits, since that layer may not land.
  const conflicts = stack.conflicts.filter(({ withTarget }) => withTarget);
  for (const { admission, paths } of conflicts)
    sendBack(project, admission, 'conflict', paths, paths.map(conflictReason));

  const stacked = stack.layers.map(({ admission }) => admission);
  const handled = [...stacked, ...conflicts.map(({ admission }) => admission)];
  const again = admissions.filter((one) => !handled.includes(one)).map(idOf);
  const [first] = stacked;
  if (!first) return { again, halve: [] };

  const verdict = await judgeStack(project, stack, onto.policy, onto.judge);
  if (verdict.outcome === 'error') throw cannotJudge(verdict.reasons);
  recordFlakes(project, { task: idOf(first), attempt: first.attempt.number }, verdict);
  const move = verdict.outcome === 'admitted' ? await ship(onto, stack, verdict) : undefined;
  if (move?.kind === 'moved') {
    const failing = verdict.evidence.checks.flatMap(({ failedOnBase = [] }) => failedOnBase);
    await forgetMended(project, topOf(stack).commit, failing);
    return { again, halve: [] };
  }
  if (move?.kind === 'target-moved') return { again: [...stacked.map(idOf), ...again], halve: [] };
  if (stacked.length > 1) return { again, halve: stacked.map(idOf) };
  if (move) block(project, first, move.why);
  else if (first.verdict.isDeferred) reopen(project, first);
  // What fails on the target itself is for the user to accept, and no reason to pay the agent again.
  else if (verdict.reasons.every(failureIn))
    block(project, first, verdict.reasons.map(({ message }) => message).join(' '));
  else {
    const cause = first.submission.base === onto.tip ? 'broken' : 'red';
    sendBack(project, first, cause, [], withoutHiddenTests(first, verdict.reasons));
  }
  return { again, halve: [] };
}

function conflictReason(file: string): Reason {
  return refusal('conflict', `${file} was also changed on the target.`, { where: { file } });
}

export function cannotJudge(reasons: Reason[]): AssayError {
  const [first] = forAgent(reasons).filter(({ outcome }) => outcome === 'error');
  return new AssayError(first?.code ?? 'error', `The merge queue could not judge: ${first?.message}`, {
    hint: first?.detail,
  });
}
