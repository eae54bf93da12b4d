import { sha256 } from '../kernel/digest.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { requireRepository } from '../kernel/project.ts';
import { type CommitFacts, signCommit } from '../kernel/receipts/commit.ts';
import { statementIn } from '../kernel/receipts/envelope.ts';
import type { Admission } from '../queue/admission.ts';
import { judgeAndShip } from '../queue/queue.ts';
import { finalCommits } from '../queue/sign.ts';
import { factsFor } from '../queue/stack.ts';
import { sendReceipts } from '../repo/sync/receipts.ts';
import { pushRefs } from '../repo/sync/remote.ts';
import { maskSecrets } from '../rules/gates/secrets.ts';
import type { Push } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';
import { logIntent, note, type PullContext, type PullTurn, pullOf } from './context.ts';
import { pullBody, receiptComment, STATUS_CONTEXT, splitMessage, statusText } from './texts.ts';

export const BRANCH_PREFIX = 'assay/';
export const WAITS_FOR_GITHUB = 'It waits for GitHub to look at it.';

/** A branch, and the commit of Assay's own that it is at, if it exists. */
export interface PullBranch {
  branch: string;
  head?: CommitId;
}

/** Two people's clones each have a task t1, so the name alone would not do. */
export function freshBranch({ task, attempt }: Admission): PullBranch {
  return { branch: `${BRANCH_PREFIX}${task.id}-${sha256(task.added + attempt.started).slice(0, 8)}` };
}

/** A prompt may hold a secret, and this message leaves the machine. */
export function publicMessage({ token, admission }: PullTurn): Promise<string> {
  return maskSecrets(admission.message, [token]);
}

/** Puts the change on its branch as one commit on the target's tip, judged there. If it fails there, it goes back to a lane. */
export async function publish(turn: PullTurn, target: PullBranch): Promise<void> {
  const { project, remote, onto, admission } = turn;
  const repository = requireRepository(project);
  await judgeAndShip(project, [admission], onto, async (_, judged, verdict) => {
    const stack = await finalCommits(repository, judged, () => publicMessage(turn));
    if ('why' in stack) return stack;
    for (const layer of stack.layers) {
      const head = layer.commit;
      const receipt = project.store.putJson(await signCommit(project, head, factsFor(layer, stack, verdict)));
      const push = { head, base: stack.base, attempt: admission.attempt.number, receipt };
      // The push starts the workflows, and one of them may look for the receipt.
      await sendReceipts(project, remote);
      onto.judge.signal?.throwIfAborted();
      if (!logIntent(turn, { type: 'task.pushing', task: admission.task.id, branch: target.branch, ...push })) break;
      const ref = `refs/heads/${target.branch}`;
      const refusal = await pushRefs(repository, remote, [`${head}:${ref}`], { lease: `${ref}:${target.head ?? ''}` });
      if (refusal) throw new AssayError('push-refused', `${remote} refused the branch ${target.branch}: ${refusal}`);
      await announce(turn, target.branch, push);
    }
    return { kind: 'moved' };
  });
}

/** Makes sure of one pull request for the branch, with the head's receipt on it. It may be repeated from any point. */
export async function announce(turn: PullTurn, branch: string, { head, receipt }: Push): Promise<void> {
  const { github, project, onto } = turn;
  const { task } = turn.admission;
  const envelope = project.store.getJson(receipt);
  const facts = statementIn(envelope).predicate as CommitFacts;
  await github.setStatus(head, STATUS_CONTEXT, 'success', statusText(facts, envelope.signatures[0]?.keyid ?? ''));

  const known = pullOf(turn);
  const { number, url } =
    (known?.number ? { number: known.number, url: known.url } : await github.findPull(branch)) ??
    (await github.openPull({
      head: branch,
      base: onto.branch,
      title: splitMessage(await publicMessage(turn)).title,
      body: pullBody(task.id, await maskSecrets(task.prompt, [turn.token]), task.issue),
    }));
  await github.commentOnce(number, receiptComment(head, facts, envelope));
  note(turn, 'checking', WAITS_FOR_GITHUB, { number, url, head });
}

/** A sent-back change's head must not go on looking ready. Why it was sent back stays on this machine. */
export function retract({ github }: PullContext, head: CommitId): Promise<void> {
  const text = 'It does not hold on the present target. An agent is making the change again.';
  return github.setStatus(head, STATUS_CONTEXT, 'failure', text);
}
