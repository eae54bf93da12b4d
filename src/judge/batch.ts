// The merge queue's question: do changes that were each admitted still hold together, on today's base?

import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { type Change, diffTrees, editTree } from '../kernel/git/trees.ts';
import type { Reason } from '../kernel/reason.ts';
import { addToGitTree, type Files } from '../kernel/tree.ts';
import type { Move } from '../rules/report.ts';
import { type Judging, runSteps, type StepResult } from './loop.ts';
import { isWorthOverlap, runAhead } from './run/ahead.ts';
import type { Checker, Trial } from './run/checker.ts';
import { knowing, openChecker } from './run/checker.ts';
import { runOnly } from './run/narrow.ts';
import type { Results } from './run/results.ts';
import { judgeModules, keepRuns, measureBaseline, setUp } from './steps/common.ts';
import { checkEvidence, withReasons } from './steps/evidence.ts';
import { settleFlakes } from './steps/flakes.ts';
import { allowGoneScripts } from './steps/gone-scripts.ts';
import { runHeldout } from './steps/heldout.ts';
import { rewrites } from './steps/old-tests.ts';
import { abridged } from './steps/reasons.ts';
import { afterMoves, breakdowns, explainLosses, type Loss, newFailures } from './steps/regressions.ts';
import { requireAllPass } from './steps/required.ts';
import { checkStillFailing } from './steps/still-failing.ts';
import type { JudgeContext, Submission, Verdict } from './verdict.ts';

export interface Batch {
  base: CommitId;
  /** The admitted changes, replayed on `base`. */
  tip: TreeId;
  submissions: Submission[];
  /** Every reason that was approved for one of them, by a person or in advance, or that evidence lifted. */
  waived: Reason[];
  accepted?: Submission['accepted'];
  /** One of them left old tests for the queue to run. */
  hasDeferred?: boolean;
}

// A test may have begun to fail on the target since these changes were admitted, so that alone may ask for a person.
const STEPS = [
  measureBaseline,
  allowGoneScripts,
  setUp,
  beginDeferred,
  onlyRefusals(runOnTip),
  runDeferred,
  checkStillFailing,
  onlyRefusals(judgeModules),
  onlyRefusals(runHeldout),
  keepRuns,
] as const;

/** One full run of each check on the tip, and each task's own tests. What passes is the next baseline. */
export async function judgeBatch(batch: Batch, context: JudgeContext): Promise<Verdict> {
  const { base, tip: candidate, submissions, waived } = batch;
  const given = { checker: await openChecker(base, context), batch, candidate, submissions, waived };
  return runSteps(['baseline', 'checks', 'held-out'], STEPS, given);
}

/** What only a person could decide was decided when each change was admitted. */
function onlyRefusals<Known, Learnt extends StepResult>(step: (known: Known) => Promise<Learnt>) {
  const refusals = (reasons: Reason[]) => abridged(reasons.filter(({ outcome }) => outcome !== 'needs-approval'));
  return async (known: Known): Promise<Learnt> => {
    const learnt = await step(known);
    return { ...learnt, findings: withReasons(learnt.findings, refusals) };
  };
}

async function runOnTip({ checker: onBase, candidate, batch, baseline }: Batched) {
  onBase.context.onStep?.('checks');
  const git = await onBase.without(candidate, onBase.isHidden);
  const tip = await settleFlakes(onBase, baseline, await onBase.run({ git }, onBase.policy.check));
  const checker = knowing(onBase, tip);
  const moved = await movesBetween(checker, git);
  const reasons = await regressions(checker, batch, baseline.results, tip, moved);
  const checks = checkEvidence(checker, tip.results, baseline.results);
  const after = { tree: git, results: tip.results, moved, accepted: batch.accepted };
  return { findings: { checks: { reasons } }, checks, checker, after, ground: tip, reusable: tip };
}

type Batched = Judging & { batch: Batch; baseline: Trial };

/** A new test could hide the failure of an old one, so the old tests also run as their authors wrote them. */
async function beginDeferred(known: Batched): Promise<StepResult & { asAuthored?: TreeId }> {
  const { checker, candidate, batch, baseline } = known;
  if (!batch.hasDeferred) return { findings: {} };
  const tip = await checker.without(candidate, checker.isHidden);
  const settled = new Set([...taskFilesOf(batch), ...approvedFilesOf(batch)]);
  const isAgents = ({ path }: Change) =>
    (checker.isTest(path) || baseline.results.files.has(path)) && !settled.has(path);
  const edits = (await diffTrees(checker.repository, checker.tree, tip)).filter(isAgents);
  const asAuthored = await editTree(
    checker.repository,
    tip,
    edits.map(({ path, before }) => [path, before]),
  );
  const mayOverlap = asAuthored !== tip && isWorthOverlap(baseline);
  return { findings: {}, asAuthored, ...(mayOverlap && runAhead(checker, asAuthored, baseline)) };
}

async function runDeferred(known: Batched & { asAuthored?: TreeId }): Promise<StepResult> {
  const { checker, batch, baseline, asAuthored: git } = known;
  if (!git) return { findings: {} };
  const authored = await settleFlakes(checker, baseline, await checker.run({ git }, checker.suites));
  const reasons = [
    ...(await regressions(checker, batch, baseline.results, authored, [])),
    ...rewrites({ baseline, taskFiles: taskFilesOf(batch) }, authored.results),
  ];
  return { findings: { checks: { reasons: abridged(reasons) } } };
}

function taskFilesOf({ submissions }: Batch): string[] {
  return submissions.flatMap(({ tests }) => Object.keys(tests));
}

/** To approve a false alarm, or accept a failure of the base's or the exam's, is not to approve an edit of its file. */
function approvedFilesOf({ waived }: Batch): string[] {
  return waived
    .filter(({ code }) => !['secret', 'still-failing', 'exam-failed'].includes(code))
    .map(({ where }) => where?.file ?? '');
}

async function regressions(
  checker: Checker,
  batch: Batch,
  baseline: Results,
  tip: Trial,
  moved: Move[],
): Promise<Reason[]> {
  const failures = [...breakdowns(checker, baseline, tip.results), ...newFailures(baseline, tip.results, moved)];
  if (failures.length > 0 || checker.suites.length === 0) return failures;

  const [taskFiles, approved] = [taskFilesOf(batch), approvedFilesOf(batch)];
  const rewritten = new Set([...taskFiles, ...approved]);
  // A changed fixture can take tests away in any file.
  const isFixtureChanged = approved.some((file) => checker.isTest(file) && !checker.testFiles.has(file));
  const placeNow = afterMoves(moved);
  const losses = baseline.tests.flatMap((test): Loss[] => {
    const status = tip.results.statusOf(placeNow(test));
    const isExcused = rewritten.has(test.file) || isFixtureChanged;
    return test.status === 'passed' && (status === 'gone' || status === 'skipped') && !isExcused
      ? [{ test, status }]
      : [];
  });

  const sources = await checker.read(
    tip.tree,
    taskFiles.filter((file) => !approved.includes(file)),
  );
  const given: Files = Object.assign({}, ...batch.submissions.map(({ tests }) => tests));
  const start = async () => ({
    git: await checker.without(await addToGitTree(checker.context, checker.tree, given), checker.isHidden),
  });
  const onBase = async () => runOnly(checker, await start(), taskFiles);
  const own = await requireAllPass('task-test-failed', { sources, results: tip.results, without: baseline, onBase });
  return losses.length > 0 ? [...own, ...(await explainLosses(checker, await start(), losses))] : own;
}

async function movesBetween(checker: Checker, tip: TreeId): Promise<Move[]> {
  const changes = await diffTrees(checker.repository, checker.tree, tip);
  const arrivals = new Map(changes.flatMap(({ path, before, after }) => (after && !before ? [[after.id, path]] : [])));
  return changes.flatMap(({ path, before, after }) => {
    const to = before && !after && arrivals.get(before.id);
    return to ? { from: path, to } : [];
  });
}
