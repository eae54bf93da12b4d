import { judgeBatch } from '../../judge/batch.ts';
import { regenerate } from '../../judge/generated.ts';
import { judge } from '../../judge/judge.ts';
import type { JudgeContext, Verdict } from '../../judge/verdict.ts';
import { sha256 } from '../../kernel/digest.ts';
import type { CommitId, TreeId } from '../../kernel/git/repository.ts';
import { readFileAt } from '../../kernel/git/trees.ts';
import { matchGlobs } from '../../kernel/globs.ts';
import { POLICY_FILE, type Policy } from '../../kernel/policy/policy.ts';
import { requireRepository } from '../../kernel/project.ts';
import { outcomeOf } from '../../kernel/reason.ts';
import type { CommitFacts } from '../../kernel/receipts/commit.ts';
import { type Admission, commitMessage, factsOf } from './admission.ts';
import { replay } from './replay.ts';

export interface Layer {
  admission: Admission;
  commit: CommitId;
  tree: TreeId;
}

/** Admitted changes replayed on the target, one commit each. No ref points to them yet. */
export interface Stack {
  base: CommitId;
  layers: Layer[];
  /** Those that conflict with the target itself, or with a layer below them. */
  conflicts: { admission: Admission; paths: string[]; withTarget: boolean }[];
}

/** Changes that are in neither list must wait for a later stack. */
export async function stackUp(
  admissions: Admission[],
  base: CommitId,
  policy: Policy,
  context: JudgeContext,
): Promise<Stack> {
  const repository = requireRepository(context.project);
  const isGenerated = matchGlobs(policy.generated.flatMap(({ files }) => files));
  const stack: Stack = { base, layers: [], conflicts: [] };
  let top = { commit: base, tree: await repository.treeOf(base) };

  for (const admission of admissions) {
    // A change that another policy judged is judged in full again, so it goes alone.
    const alone = admission.verdict.evidence.policy !== policy.digest;
    if (alone && stack.layers.length > 0) break;
    const { base: from, candidate } = admission.submission;
    const replayed = await replay(repository, await repository.treeOf(from), candidate, top.tree, isGenerated);
    if (replayed.conflicts.length > 0) {
      stack.conflicts.push({ admission, paths: replayed.conflicts, withTarget: stack.layers.length === 0 });
      continue;
    }
    const tree = replayed.stale.length > 0 ? await regenerate(base, replayed.tree, context) : replayed.tree;
    top = { commit: await repository.commitTree(tree, [top.commit], commitMessage(admission)), tree };
    stack.layers.push({ admission, ...top });
    if (alone || sha256((await readFileAt(repository, tree, POLICY_FILE)) ?? '') !== policy.digest) break;
  }
  return stack;
}

/** What a layer's receipt says, given what `judgeStack` returned. */
export function factsFor(
  { admission, commit }: Layer,
  { base, layers }: Stack,
  verdict: Verdict | undefined,
): CommitFacts {
  const top = layers.at(-1);
  const rerun = verdict && top && { evidence: verdict.evidence, tip: { commit: top.commit, tree: top.tree } };
  return factsOf(admission, commit, base, rerun);
}

/** Judges the stack's top tree. Undefined where that very tree, on this very base, is what the task's own verdict saw. */
export async function judgeStack(
  { base, layers }: Stack,
  policy: Policy,
  context: JudgeContext,
): Promise<Verdict | undefined> {
  const top = layers.at(-1);
  if (!top) return undefined;
  const { submission, verdict, approved } = top.admission;
  if (layers.length === 1 && submission.base === base) return undefined;
  if (verdict.evidence.policy === policy.digest) {
    const submissions = layers.map(({ admission }) => admission.submission);
    const waived = layers.flatMap(({ admission }) => admission.approved.map(({ reason }) => reason));
    return judgeBatch({ base, tip: top.tree, submissions, waived }, context);
  }
  const again = await judge({ ...submission, base, candidate: top.tree }, context);
  const reasons = again.reasons.filter(
    (found) =>
      !approved.some(
        ({ reason }) =>
          found.outcome === 'needs-approval' && reason.code === found.code && reason.message === found.message,
      ),
  );
  return { ...again, reasons, outcome: outcomeOf(reasons) };
}
