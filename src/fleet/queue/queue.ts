import type { JudgeContext, Verdict } from '../../judge/verdict.ts';
import { AssayError } from '../../kernel/errors.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { withLock } from '../../kernel/locks.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { forAgent, type Reason, refusal } from '../../kernel/reason.ts';
import { signCommit } from '../../kernel/receipts/commit.ts';
import type { Target } from '../../kernel/target.ts';
import { recordFlakes, recordIncident } from '../incidents/record.ts';
import { Backlog } from '../tasks/backlog.ts';
import { describeReturn, outOfAttempts, type Return } from '../tasks/task.ts';
import { type Admission, admissionOf } from './admission.ts';
import { type Move, moveBranch, uncommittedPaths } from './branch.ts';
import { settleLandings } from './settle.ts';
import { factsFor, judgeStack, type Stack, stackUp, topOf } from './stack.ts';

const MAX_BATCH = 32;

/** The target as it is now, with its policy and a judge for it. */
export interface Ground extends Target {
  policy: Policy;
  context: JudgeContext;
}

/** Takes a stack that was judged green to where it goes. */
export type Ship = (ground: Ground, stack: Stack, verdict: Verdict) => Promise<Move>;

/** A way to the target: moving the branch, or merging pull requests. */
export interface Route {
  /** Those that may land now. It records why each of the others may not. */
  choose(ground: Ground, admissions: Admission[]): Promise<Admission[]>;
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
  survey: () => Promise<Ground>,
  signal?: AbortSignal,
  route: Route = branchRoute(project),
): Promise<void> {
  const landAll = async (batch: string[]): Promise<void> => {
    for (let rest = batch; rest.length > 0; ) {
      signal?.throwIfAborted();
      const { again, halve } = await tryBatch(project, rest, await survey(), route);
      const middle = Math.ceil(halve.length / 2);
      await landAll(halve.slice(0, middle));
      await landAll(halve.slice(middle));
      rest = again;
    }
  };
  return withLock(project.lockPath('queue'), () => landAll(ids), signal);
}

function branchRoute(project: Project): Route {
  return {
    choose: (ground, admissions) => withFreePaths(project, ground, admissions),
    ship: (ground, stack, verdict) => shipToBranch(project, ground, stack, verdict),
  };
}

async function tryBatch(project: Project, ids: string[], ground: Ground, route: Route): Promise<Leftovers> {
  await withLock(project.lockPath('branch'), () => settleLandings(project, ground.tip));
  const backlog = new Backlog(project);
  const tasks = ids
    .slice(0, MAX_BATCH)
    .map((id) => backlog.get(id))
    .filter(({ state }) => state === 'admitted');
  const admissions = await route.choose(ground, await Promise.all(tasks.map((task) => admissionOf(project, task))));
  const { again, halve } = await judgeAndShip(project, admissions, ground, route.ship);
  return { again: [...again, ...ids.slice(MAX_BATCH)], halve };
}

/** Replays the changes on the target and judges the result. One that conflicts, or is red alone, goes back to a lane. */
export async function judgeAndShip(
  project: Project,
  admissions: Admission[],
  ground: Ground,
  ship: Ship,
): Promise<Leftovers> {
  const stack = await stackUp(admissions, ground.tip, ground.policy, ground.context);
  // One that conflicts only with a layer below waits, since that layer may not land.
  const conflicts = stack.conflicts.filter(({ withTarget }) => withTarget);
  for (const { admission, paths } of conflicts)
    sendBack(project, admission, 'conflict', paths, paths.map(conflictReason));

  const stacked = stack.layers.map(({ admission }) => admission);
  const handled = [...stacked, ...conflicts.map(({ admission }) => admission)];
  const again = admissions.filter((one) => !handled.includes(one)).map(idOf);
  const [first] = stacked;
  if (!first) return { again, halve: [] };

  const verdict = await judgeStack(stack, ground.policy, ground.context);
  if (verdict.outcome === 'error') throw cannotJudge(verdict.reasons);
  recordFlakes(project, { task: idOf(first), attempt: first.attempt.number }, verdict);
  const move = verdict.outcome === 'admitted' ? await ship(ground, stack, verdict) : undefined;
  if (move?.kind === 'moved') return { again, halve: [] };
  if (move?.kind === 'target-moved') return { again: [...stacked.map(idOf), ...again], halve: [] };
  if (stacked.length > 1) return { again, halve: stacked.map(idOf) };
  if (move) block(project, first, move.why);
  else sendBack(project, first, first.submission.base === ground.tip ? 'broken' : 'red', [], verdict.reasons);
  return { again, halve: [] };
}

/** Signs, then logs the intent, then moves the branch: a crash at any point leaves something that recovery can finish. */
async function shipToBranch(project: Project, ground: Ground, stack: Stack, verdict: Verdict): Promise<Move> {
  const { layers } = stack;
  const backlog = new Backlog(project);
  for (const layer of layers) await signCommit(project, layer.commit, factsFor(layer, stack, verdict));

  return withLock(project.lockPath('branch'), async () => {
    ground.context.signal?.throwIfAborted();
    if (!layers.every(({ admission }) => isCurrent(project, admission))) return { kind: 'target-moved' };
    const recordAll = (type: 'task.landing' | 'task.landed' | 'task.not-landed') =>
      project.log.transaction(() => {
        for (const { admission, commit } of layers) backlog.record({ type, task: idOf(admission), commit });
      });
    recordAll('task.landing');
    const move = await moveBranch(requireRepository(project), ground, topOf(stack).commit);
    if (move.kind === 'moved') recordAll('task.landed');
    if (move.kind === 'blocked') recordAll('task.not-landed');
    return move;
  });
}

/** Leaves out those that the user's uncommitted changes are in the way of. */
async function withFreePaths(project: Project, { branch }: Ground, admissions: Admission[]): Promise<Admission[]> {
  const repository = requireRepository(project);
  const uncommitted = await uncommittedPaths(repository, branch);
  const free: Admission[] = [];
  for (const admission of admissions) {
    const { base, candidate } = admission.submission;
    const changes = uncommitted.size > 0 ? await diffTrees(repository, base, candidate) : [];
    const paths = changes.map(({ path }) => path).filter((path) => uncommitted.has(path));
    if (paths.length === 0) free.push(admission);
    else
      block(
        project,
        admission,
        `Your uncommitted changes to ${paths.join(', ')} are in the way. Commit or stash them.`,
      );
  }
  return free;
}

export function block(project: Project, admission: Admission, why: string): void {
  if (admission.task.why !== why)
    new Backlog(project).recordIf('admitted', { type: 'task.blocked', task: idOf(admission), why });
}

export function sendBack(
  project: Project,
  admission: Admission,
  cause: Return['cause'],
  paths: string[],
  found: Reason[],
): void {
  const task = idOf(admission);
  const reasons = project.store.putJson(found);
  project.log.transaction(() => {
    if (!isCurrent(project, admission)) return;
    const backlog = new Backlog(project);
    const returned = backlog.record({ type: 'task.returned', task, cause, paths, reasons });
    const place = { task, attempt: admission.attempt.number, evidence: reasons };
    recordIncident(project, {
      class: cause === 'broken' ? 'test-pollution' : 'conflict',
      ...place,
      summary: describeReturn({ cause, paths }),
    });
    const why = outOfAttempts(returned);
    if (why) backlog.record({ type: 'task.failed', task, why });
  });
}

/** A person may cancel or retry a task while its batch is being judged. */
export function isCurrent(project: Project, admission: Admission): boolean {
  const { state, attempts } = new Backlog(project).get(idOf(admission));
  return state === 'admitted' && attempts.length === admission.attempt.number;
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

function idOf({ task }: Admission): string {
  return task.id;
}
