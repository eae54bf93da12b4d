import type { Verdict } from '../judge/verdict.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { policyAt } from '../kernel/policy/policy.ts';
import { requireRepository } from '../kernel/project.ts';
import { signCommit } from '../kernel/receipts/commit.ts';
import { cannotJudge } from '../queue/queue.ts';
import { factsFor, judgeStack, type Layer, type Stack } from '../queue/stack.ts';
import { sendReceipts } from '../repo/sync/receipts.ts';
import { pushRefs } from '../repo/sync/remote.ts';
import { Backlog } from '../tasks/backlog.ts';
import { recordIncident } from '../tasks/incidents/record.ts';
import { AssayError } from '../util/errors.ts';
import { GitHubRefusal } from './client.ts';
import { logIntent, note, type PullTurn, pullOf } from './context.ts';
import type { PullRequest } from './github.ts';
import { publicMessage } from './publish.ts';
import type { MergeMethod } from './rules.ts';
import { splitMessage } from './texts.ts';

/** An administrator's token could merge past the branch's rules, so Assay asks first whether they are met. */
export function isMergeable({ state, mergeability }: PullRequest): boolean {
  return state === 'open' && ['clean', 'unstable', 'has_hooks'].includes(mergeability);
}

export interface MergeStep {
  layer: Layer;
  stack: Stack;
  verdict: Verdict;
  /** The pull request as it was when its batch was chosen. */
  judged: PullRequest;
  method: MergeMethod;
  /** Where the target must be: at the stack's base, or at what the layer below became. */
  parent: CommitId;
}

/** Merges one layer of a green stack. Returns its commit only if the next layer can follow as judged. */
export async function mergeLayer(turn: PullTurn, step: MergeStep): Promise<CommitId | undefined> {
  const { project, github, onto } = turn;
  const { layer, judged, method, parent } = step;
  const { admission, tree } = layer;
  const { title, rest } = splitMessage(await publicMessage(turn));
  const now = await github.pull(judged.number, onto.judge.signal);
  if (!isMergeable(now) || now.head !== judged.head || now.base !== judged.base) return undefined;
  // GitHub pins a merge to its head but not to its base, so the base is read as late as can be.
  if ((await turn.fetchTarget()) !== parent) return undefined;

  onto.judge.signal?.throwIfAborted();
  const facts = project.store.putJson(factsFor(layer, step.stack, step.verdict));
  if (!logIntent(turn, { type: 'task.merging', task: admission.task.id, parent, tree, facts })) return undefined;
  const commit = await github.merge(judged, method, `${title} (#${judged.number})`, rest).catch((error) => {
    if (error instanceof GitHubRefusal) note(turn, 'held', error.message);
    throw error;
  });
  return (await confirmMerge(turn, commit, true)) ? commit : undefined;
}

/**
 * Finds GitHub's commit on the target, gives it a receipt, and only then logs the task as landed.
 * Returns whether the commit is the one that was planned. Any other is judged first.
 */
export async function confirmMerge(turn: PullTurn, commit: CommitId, isOwnHead: boolean): Promise<boolean> {
  const { project, remote, onto, admission } = turn;
  const repository = requireRepository(project);
  if (!(await repository.isAncestor(commit, await turn.fetchTarget()))) {
    const why = `GitHub merged it as ${commit}, which is not on ${remote}/${onto.branch}.`;
    // If the target was rewritten it never will be, and a person must be able to retry the task.
    note(turn, 'held', why);
    throw new AssayError('merge-unconfirmed', why);
  }
  const [parent, tree] = await Promise.all([repository.commit(`${commit}^`), repository.treeOf(commit)]);
  const pull = pullOf(turn);
  const plan = pull?.plan?.parent === parent && pull.plan.tree === tree ? pull.plan : undefined;
  const facts = plan
    ? project.store.getJson(plan.facts)
    : isOwnHead && (await judgeAfterwards(turn, { admission, commit, tree }, parent));
  if (facts) {
    await signCommit(project, commit, facts);
    await sendReceipts(project, remote);
  }
  if (pull && isOwnHead) {
    const ref = `refs/heads/${pull.branch}`;
    // A refusal is no fault: GitHub may have deleted it already, or a person may have added to it.
    await pushRefs(repository, remote, [`:${ref}`], { lease: `${ref}:${pull.head}` });
  }
  const why = facts ? undefined : withoutReceipt(commit, isOwnHead);
  new Backlog(project).recordIf('admitted', { type: 'task.landed', task: admission.task.id, commit, why });
  return plan !== undefined;
}

/** A person merged it, or the target moved in the moment before the merge. */
async function judgeAfterwards({ project, onto }: PullTurn, layer: Layer, base: CommitId) {
  const { admission, commit } = layer;
  const stack = { base, layers: [layer], conflicts: [] };
  const verdict = await judgeStack(project, stack, await policyAt(requireRepository(project), base), onto.judge);
  if (verdict.outcome === 'error') throw cannotJudge(verdict.reasons);
  if (verdict.outcome === 'admitted') return factsFor(layer, stack, verdict);
  recordIncident(project, {
    class: 'conflict',
    task: admission.task.id,
    attempt: admission.attempt.number,
    commit,
    summary: 'GitHub merged it into a tree that had not been judged, and that does not pass.',
    evidence: project.store.putJson(verdict),
  });
  return undefined;
}

function withoutReceipt(commit: CommitId, isOwnHead: boolean): string {
  const cause = isOwnHead
    ? 'It was merged into a tree that had not been judged, and that does not pass'
    : 'A person changed it and merged it';
  return `${cause}, so it has no receipt. \`assay judge ${commit.slice(0, 8)}\` judges it as it is.`;
}
