// The usual way to the target: the branch itself moves.

import type { Verdict } from '../judge/verdict.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { signCommit } from '../kernel/receipts/commit.ts';
import { Backlog } from '../tasks/backlog.ts';
import { withLock } from '../util/locks.ts';
import { type Admission, idOf } from './admission.ts';
import { type MoveResult, moveBranch, uncommittedPaths } from './branch.ts';
import type { Route, TargetState } from './queue.ts';
import { block, isCurrent } from './setbacks.ts';
import { finalCommits } from './sign.ts';
import { factsFor, type Stack, topOf } from './stack.ts';

export function branchRoute(project: Project): Route {
  return {
    choose: (onto, admissions) => withFreePaths(project, onto, admissions),
    ship: (onto, stack, verdict) => shipToBranch(project, onto, stack, verdict),
  };
}

/** Signs, then logs the intent, then moves the branch: a crash at any point leaves something that recovery can finish. */
async function shipToBranch(project: Project, onto: TargetState, judged: Stack, verdict: Verdict): Promise<MoveResult> {
  const stack = await finalCommits(requireRepository(project), judged, ({ message }) => message);
  if ('why' in stack) return stack;
  const { layers } = stack;
  const backlog = new Backlog(project);
  for (const layer of layers)
    await signCommit(project, layer.commit, { ...factsFor(layer, stack, verdict), policyFrom: onto.policyFrom });

  return withLock(project.lockPath('branch'), async () => {
    onto.judge.signal?.throwIfAborted();
    if (!layers.every(({ admission }) => isCurrent(project, admission))) return { kind: 'target-moved' };
    const recordAll = (type: 'task.landing' | 'task.landed' | 'task.not-landed') =>
      project.log.transaction(() => {
        for (const { admission, commit } of layers) backlog.record({ type, task: idOf(admission), commit });
      });
    recordAll('task.landing');
    const move = await moveBranch(requireRepository(project), onto, topOf(stack).commit);
    if (move.kind === 'moved') recordAll('task.landed');
    if (move.kind === 'blocked') recordAll('task.not-landed');
    return move;
  });
}

/** Leaves out those that the user's uncommitted changes are in the way of. */
async function withFreePaths(project: Project, { branch }: TargetState, admissions: Admission[]): Promise<Admission[]> {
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
