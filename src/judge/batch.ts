// The merge queue's question: do changes that were each admitted still hold together, on today's base?

import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import { addToGitTree, type Files } from '../kernel/tree.ts';
import type { Move } from '../rules/report.ts';
import { measureBase } from './baseline.ts';
import { Checker, type Trial } from './run/checker.ts';
import { narrowed } from './run/narrow.ts';
import type { Results } from './run/results.ts';
import { install, SetupFailed } from './setup/install.ts';
import { checkEvidence, Findings } from './steps/evidence.ts';
import { settleFlakes } from './steps/flakes.ts';
import { type HeldoutRun, runRepositoryHeldout, runTaskHeldout, summarise } from './steps/heldout.ts';
import { withSecretsMasked } from './steps/masked.ts';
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
  /** Every reason that was approved for one of them, by a person or in advance. */
  waived: Reason[];
  accepted?: Submission['accepted'];
}

/** One full run of each check on the tip, and each task's own tests. What passes is the next baseline. */
export async function judgeBatch(batch: Batch, context: JudgeContext): Promise<Verdict> {
  const checker = await Checker.open(batch.base, context);
  const findings = new Findings(checker, ['baseline', 'checks', 'held-out']);
  findings.waived = batch.waived;
  const baseline = await measureBase(checker);
  findings.add('baseline', { reasons: baseline.reasons });
  if (findings.stopped) return findings.verdict();
  try {
    await judgeTip(checker, batch, baseline.results, findings);
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    findings.add('checks', { reasons: [refusal('setup-failed', error.message, error)] });
  }
  return withSecretsMasked(checker, batch.tip, findings.verdict());
}

async function judgeTip(checker: Checker, batch: Batch, baseline: Results, findings: Findings): Promise<void> {
  const { context } = checker;
  // What only a person could decide was decided when each change was admitted.
  const refusals = (reasons: Reason[]) => abridged(reasons.filter(({ outcome }) => outcome !== 'needs-approval'));
  context.onStep?.('checks');
  const tree = await checker.visible(batch.tip);
  await install(checker, tree);
  const first = await checker.run({ git: tree }, checker.policy.check);
  const tip = await settleFlakes(checker, { tree: { git: checker.tree }, results: baseline }, first);
  findings.checks = checkEvidence(checker, tip.results, baseline);
  const moved = await movesBetween(checker, tree);
  findings.add('checks', { reasons: refusals(await regressions(checker, batch, baseline, tip, moved)) });
  if (findings.stopped) return;
  // A test may have begun to fail on the target since these changes were admitted.
  const after = { tree, results: tip.results, moved, accepted: batch.accepted };
  findings.add('baseline', await checkStillFailing(checker, baseline, after));

  const modules = await context.extensions?.judgeModules?.({ base: checker.base, candidate: batch.tip }, context);
  if (modules) findings.add('modules', { reasons: refusals(modules) });
  if (findings.stopped) return;

  context.onStep?.('held-out');
  const runs: HeldoutRun[] = [];
  for (const { heldout, tests } of batch.submissions) {
    if (Object.keys(heldout).length > 0) runs.push(await runTaskHeldout(checker, tip, heldout, Object.keys(tests)));
  }
  const { finding, heldout } = summarise(checker, [...runs, (await runRepositoryHeldout(checker, tip)) ?? []].flat());
  findings.heldout = heldout;
  findings.add('held-out', { ...finding, reasons: refusals(finding.reasons) });
  if (!findings.stopped) checker.keep(tip);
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

  const taskFiles = batch.submissions.flatMap(({ tests }) => Object.keys(tests));
  // To approve a false alarm, or accept a failure, is not to approve an edit of its file.
  const approved = batch.waived
    .filter(({ code }) => code !== 'secret' && code !== 'still-failing')
    .map(({ where }) => where?.file ?? '');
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
    git: await checker.visible(await addToGitTree(checker.context.project, checker.tree, given)),
  });
  const onBase = async () =>
    (await checker.run(await narrowed(checker, await start(), taskFiles), checker.suites)).results;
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
