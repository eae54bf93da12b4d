import type { Judge } from '../judge/questions.ts';
import type { Verdict } from '../judge/verdict.ts';
import { sha256 } from '../kernel/digest.ts';
import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { readFileAt } from '../kernel/git/trees.ts';
import { POLICY_FILE, type Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import { requireRepository } from '../kernel/project.ts';
import { forAgent, outcomeOf } from '../kernel/reason.ts';
import type { CommitFacts } from '../kernel/receipts/commit.ts';
import type { Waiver } from '../kernel/receipts/evidence.ts';
import { acceptedOn } from '../tasks/accepted.ts';
import { specOf } from '../tasks/task.ts';
import { matchGlobs } from '../util/globs.ts';
import type { Admission } from './admission.ts';
import { withoutApproved } from './approvals.ts';
import { replay } from './replay.ts';

export interface Layer {
  admission: Admission;
  commit: CommitId;
  tree: TreeId;
  /** It followed a rename on the target. */
  isDisplaced?: boolean;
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
  project: Project,
  admissions: Admission[],
  base: CommitId,
  policy: Policy,
  judge: Judge,
): Promise<Stack> {
  const repository = requireRepository(project);
  const isGenerated = matchGlobs(policy.generated.flatMap(({ files }) => files));
  const stack: Stack = { base, layers: [], conflicts: [] };
  const target = await repository.treeOf(base);
  let top = { commit: base, tree: target };

  for (const admission of admissions) {
    // A change that another policy judged is judged in full again, so it goes alone.
    const alone = admission.verdict.evidence.policy !== policy.digest;
    if (alone && stack.layers.length > 0) break;
    const { base: from, candidate } = admission.submission;
    const replayed = await replay(repository, await repository.treeOf(from), candidate, top.tree, isGenerated, target);
    if (replayed.conflicts.length > 0) {
      stack.conflicts.push({ admission, paths: replayed.conflicts, withTarget: stack.layers.length === 0 });
      continue;
    }
    // So is one that has come to other paths, where other rules may hold.
    const { isDisplaced } = replayed;
    if (isDisplaced && stack.layers.length > 0) break;
    const { tree } =
      replayed.stale.length > 0 ? await judge.ask('regenerate', { base, tree: replayed.tree }) : replayed;
    top = { commit: await repository.commitTree(tree, [top.commit], admission.message), tree };
    stack.layers.push({ admission, ...top, isDisplaced });
    if (alone || isDisplaced || sha256((await readFileAt(repository, tree, POLICY_FILE)) ?? '') !== policy.digest)
      break;
  }
  return stack;
}

/** What a landing commit's receipt says: the task's own verdict, with the checks as `judgeStack` ran them. */
export function factsFor({ admission, commit }: Layer, stack: Stack, rerun: Verdict): CommitFacts {
  const top = topOf(stack);
  const { task, attempt, verdict, submission, approved } = admission;
  const { policy, sandbox, toolchain, checks } = rerun.evidence;
  const approvals = approved.flatMap(({ reason, by }): Waiver[] =>
    forAgent([reason]).map(({ code, message }) => ({ code, message, by })),
  );
  const workers = [verdict, rerun].flatMap(({ evidence }) => evidence.workers ?? []);
  return {
    ...verdict.evidence,
    workers: workers.length > 0 ? workers : undefined,
    policy,
    sandbox,
    toolchain,
    checks,
    steps: verdict.evidence.steps.map((step) =>
      step.status === 'needs-approval' ? { ...step, status: 'approved' } : step,
    ),
    verdict: 'admitted',
    base: stack.base,
    ran: top.commit !== commit ? { on: 'batch-tip', commit: top.commit, tree: top.tree } : { on: 'own-tree' },
    proposed: {
      base: submission.base,
      tree: attempt.lane?.snapshot?.tree ?? submission.candidate,
      spec: specOf(task)?.lane?.snapshot?.tree,
    },
    task: task.id,
    agent: { name: attempt.agent, model: attempt.lane?.model },
    approvals,
  };
}

/**
 * Runs every check on the stack's top tree. A task's own verdict may have run its old and new tests apart, so this is
 * never skipped; where that verdict did run this very tree in full, it costs nothing.
 */
export async function judgeStack(project: Project, stack: Stack, policy: Policy, judge: Judge): Promise<Verdict> {
  const { base, layers } = stack;
  const top = topOf(stack);
  const accepted = await acceptedOn(project, base, judge);
  if (top.isDisplaced || top.admission.verdict.evidence.policy !== policy.digest) {
    const anew = await judgeAnew(project, top, base, accepted, judge);
    if (anew.outcome !== 'admitted') return anew;
  }
  const submissions = layers.map(({ admission }) => admission.submission);
  const waived = layers.flatMap(({ admission: { approved, verdict } }) => [
    ...approved.map(({ reason }) => reason),
    ...(verdict.lifted ?? []),
  ]);
  const hasDeferred = layers.some(({ admission }) => admission.verdict.isDeferred);
  return judge.ask('batch', { base, tip: top.tree, submissions, waived, accepted, hasDeferred });
}

/** The whole verdict again, less what a person has approved already. */
async function judgeAnew(
  project: Project,
  { admission, tree }: Layer,
  base: CommitId,
  accepted: string[],
  judge: Judge,
): Promise<Verdict> {
  const submission = { ...admission.submission, base, candidate: tree, accepted };
  const verdict = await judge.ask('change', submission);
  const reasons = await withoutApproved(requireRepository(project), verdict.reasons, submission, admission);
  return { ...verdict, reasons, outcome: outcomeOf(reasons) };
}

export function topOf({ layers }: Stack): Layer {
  const top = layers.at(-1);
  if (!top) throw new Error('The stack is empty.');
  return top;
}
