import type { JudgeContext, Verdict } from '../../judge/verdict.ts';
import { AssayError } from '../../kernel/errors.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { withLock } from '../../kernel/locks.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { forAgent, type Reason } from '../../kernel/reason.ts';
import { signCommit } from '../../kernel/receipts/commit.ts';
import type { Target } from '../../kernel/target.ts';
import { recordFlakes, recordIncident } from '../incidents/record.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { Return } from '../tasks/task.ts';
import { type Admission, admissionOf, factsOf } from './admission.ts';
import { type Move, moveBranch, uncommittedPaths } from './branch.ts';
import { settleLandings } from './settle.ts';
import { judgeStack, type Stack, stackUp } from './stack.ts';

const MAX_BATCH = 32;

/** The target as it is now, with its policy and a judge for it. */
export interface Ground extends Target {
  policy: Policy;
  context: JudgeContext;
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
): Promise<void> {
  const landAll = async (batch: string[]): Promise<void> => {
    for (let rest = batch; rest.length > 0; ) {
      signal?.throwIfAborted();
      const { again, halve } = await tryBatch(project, rest, await survey());
      const middle = Math.ceil(halve.length / 2);
      await landAll(halve.slice(0, middle));
      await landAll(halve.slice(middle));
      rest = again;
    }
  };
  return withLock(project.lockPath('queue'), () => landAll(ids), signal);
}

async function tryBatch(
  project: Project,
  ids: string[],
  ground: Ground,
): Promise<{ again: string[]; halve: string[] }> {
  await withLock(project.lockPath('branch'), () => settleLandings(project, ground.tip));
  const backlog = new Backlog(project);
  const tasks = ids
    .slice(0, MAX_BATCH)
    .map((id) => backlog.get(id))
    .filter(({ state }) => state === 'admitted');
  const admissions = await withFreePaths(
    project,
    ground,
    await Promise.all(tasks.map((task) => admissionOf(project, task))),
  );
  const stack = await stackUp(admissions, ground.tip, ground.policy, ground.context);
  // One that conflicts only with a layer below waits, since that layer may not land.
  const conflicts = stack.conflicts.filter(({ withTarget }) => withTarget);
  for (const { admission, paths } of conflicts)
    sendBack(project, admission, 'conflict', paths, paths.map(conflictReason));

  const stacked = stack.layers.map(({ admission }) => admission);
  const handled = [...stacked, ...conflicts.map(({ admission }) => admission)];
  const again = [...admissions.filter((one) => !handled.includes(one)).map(idOf), ...ids.slice(MAX_BATCH)];
  const [first] = stacked;
  if (!first) return { again, halve: [] };

  const verdict = await judgeStack(stack, ground.policy, ground.context);
  if (verdict?.outcome === 'error') throw cannotJudge(verdict.reasons);
  if (verdict) recordFlakes(project, { task: idOf(first), attempt: first.attempt.number }, verdict);
  const move = verdict && verdict.outcome !== 'admitted' ? undefined : await ship(project, ground, stack, verdict);
  if (move?.kind === 'moved') return { again, halve: [] };
  if (move?.kind === 'target-moved') return { again: [...stacked.map(idOf), ...again], halve: [] };
  if (stacked.length > 1) return { again, halve: stacked.map(idOf) };
  if (move) block(project, first, move.why);
  else sendBack(project, first, 'red', [], verdict?.reasons ?? []);
  return { again, halve: [] };
}

/** Signs, then logs the intent, then moves the branch: a crash at any point leaves something that recovery can finish. */
async function ship(
  project: Project,
  ground: Ground,
  { base, layers }: Stack,
  verdict: Verdict | undefined,
): Promise<Move> {
  const backlog = new Backlog(project);
  const top = layers.at(-1);
  if (!top) return { kind: 'moved' };
  const rerun = verdict && { evidence: verdict.evidence, tip: { commit: top.commit, tree: top.tree } };
  for (const { admission, commit } of layers)
    await signCommit(project, commit, factsOf(admission, commit, base, rerun));

  return withLock(project.lockPath('branch'), async () => {
    ground.context.signal?.throwIfAborted();
    if (!layers.every(({ admission }) => isCurrent(project, admission))) return { kind: 'target-moved' };
    const recordAll = (type: 'task.landing' | 'task.landed') =>
      project.log.transaction(() => {
        for (const { admission, commit } of layers) backlog.record({ type, task: idOf(admission), commit });
      });
    recordAll('task.landing');
    const move = await moveBranch(requireRepository(project), ground, top.commit);
    if (move.kind === 'moved') recordAll('task.landed');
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
    new Backlog(project).record({ type: 'task.returned', task, cause, paths, reasons });
    const summary =
      cause === 'conflict'
        ? `It conflicts with the target in ${paths.join(', ')}.`
        : 'It passed alone, and fails on the present target.';
    recordIncident(project, { class: 'conflict', task, attempt: admission.attempt.number, summary, evidence: reasons });
  });
}

/** A person may cancel or retry a task while its batch is being judged. */
function isCurrent(project: Project, admission: Admission): boolean {
  const { state, attempts } = new Backlog(project).get(idOf(admission));
  return state === 'admitted' && attempts.length === admission.attempt.number;
}

function conflictReason(file: string): Reason {
  return {
    code: 'conflict',
    outcome: 'refused',
    audience: 'anyone',
    message: `${file} was also changed on the target.`,
    where: { file },
  };
}

function cannotJudge(reasons: Reason[]): AssayError {
  const [first] = forAgent(reasons).filter(({ outcome }) => outcome === 'error');
  return new AssayError(first?.code ?? 'error', `The merge queue could not judge: ${first?.message}`, {
    hint: first?.detail,
  });
}

function idOf({ task }: Admission): string {
  return task.id;
}
