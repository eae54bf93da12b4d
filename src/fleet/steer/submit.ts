// A person hands back what they mended after `task checkout`.

import { uncommittedBeside } from '../../judging/commit.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { diffTrees } from '../../kernel/git/trees.ts';
import { heldoutPaths } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository, whoIsAsking } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { destinationOf, policyFor } from '../../tasks/destination.ts';
import { findLeak } from '../../tasks/heldout.ts';
import { branchOf } from '../../tasks/left-behind.ts';
import { withLandingsSettled } from '../../tasks/settle.ts';
import type { Task } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { AT_REST, change, requireLatest, requireState } from '../actions.ts';
import { handIn } from './by-hand.ts';

const MOST_NAMED = 5;

/** Makes a commit the task's next attempt. The default is the branch that `task checkout` made. */
export function submitWork(project: Project, id: string, revision?: string): Promise<Task> {
  const repository = requireRepository(project);
  return withLandingsSettled(project, async () => {
    const task = new Backlog(project).get(id);
    requireState(task, 'submitted', AT_REST);
    if (task.wave) throw cannotSubmit(`The lane of task ${id} is still being put away.`, 'Try again in a moment.');
    const { commit, branch } =
      revision === undefined ? await mendedBranch(repository, task) : { commit: await repository.commit(revision) };
    const base = await baseOf(repository, task, commit);
    await requireNoHeldout(project, task, base, commit);
    const tree = await repository.treeOf(commit);
    // It would take the place of the work that the task has.
    if (tree === (await repository.treeOf(base)))
      throw cannotSubmit(`${commit.slice(0, 8)} holds no change to submit.`, howToBegin(task));
    const [agent, person] = [task.attempts.findLast(({ byHand }) => !byHand)?.agent, await whoIsAsking(project)];
    const madeBy = agent ? `${agent}, mended by ${person}` : `none (written by ${person})`;
    return handIn(project, { task: id, base, tree, madeBy, branch }, () => {
      requireLatest(project, id, task.attempts.length);
      return change(project, 'submitted', AT_REST, { type: 'task.amended', task: id });
    });
  });
}

/** The one that is checked out, or else that of the latest attempt. */
async function mendedBranch(repository: Repository, task: Task): Promise<{ commit: CommitId; branch?: string }> {
  const branches = task.attempts.map(({ number }) => branchOf(task, number)).reverse();
  const current = await repository.currentBranch();
  for (const branch of current && branches.includes(current) ? [current] : branches) {
    const commit = await repository.findCommit(`refs/heads/${branch}`);
    if (!commit) continue;
    const paths = branch === current ? await uncommittedBeside(repository, commit) : [];
    if (paths.length === 0) return { commit, branch };
    throw cannotSubmit(
      `Your changes to ${paths.slice(0, MOST_NAMED).join(', ')} are not committed.`,
      `Commit them, or leave them out with \`assay task submit ${task.id} HEAD\`.`,
    );
  }
  throw cannotSubmit(`Task ${task.id} has no branch to submit.`, howToBegin(task));
}

function howToBegin({ id }: Task): string {
  return `Run \`assay task checkout ${id}\` and commit there, or name the commit that has your work.`;
}

/** Where the work left the target. The person may have rebased it, or the target may have been rewritten under it. */
async function baseOf(repository: Repository, task: Task, commit: CommitId): Promise<CommitId> {
  const { branch, tip } = await destinationOf(repository, task);
  const fork = (await repository.ask(['merge-base', tip, commit])) as CommitId | undefined;
  if (!fork) throw cannotSubmit(`${commit.slice(0, 8)} shares no history with ${branch}.`, `Rebase it on ${branch}.`);
  for (const { base } of task.attempts.toReversed()) {
    if ((await repository.isAncestor(fork, base)) && (await repository.isAncestor(base, commit))) return base;
  }
  return fork;
}

/** A reviewer, or the next lane, may be shown the change. */
async function requireNoHeldout(project: Project, task: Task, base: CommitId, commit: CommitId): Promise<void> {
  const repository = requireRepository(project);
  const policy = await policyFor(repository, task, base);
  const isHeldout = heldoutPaths(policy);
  const change = (await diffTrees(repository, base, commit)).find(({ path }) => isHeldout(path));
  if (change)
    throw cannotSubmit(
      `${change.path} is held out, so no task may change it.`,
      'Commit that change to the target yourself.',
    );
  const leak = await findLeak(project, policy, commit, [task]);
  if (leak)
    throw cannotSubmit(
      `${leak.path} is a held-out test of task ${leak.task}, and agents would see it.`,
      `Remove it from your work, or show it with \`assay task promote ${leak.task}\`.`,
    );
}

function cannotSubmit(message: string, hint: string): AssayError {
  return new AssayError('cannot-submit', message, { hint, exitCode: 1 });
}
