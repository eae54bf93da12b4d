// The old tests run in full, as their authors wrote them. Then the agent's tests run on its own tree.

import { posix } from 'node:path';
import { type Reason, refusal } from '../../kernel/reason.ts';
import { openlyEdits } from '../../rules/report.ts';
import { isFixture } from '../../rules/test-paths.ts';
import type { Trial } from '../run/checker.ts';
import { knowing } from '../run/checker.ts';
import { narrowed, suitesFor } from '../run/narrow.ts';
import { brokeDown, Results, type Run, type Test } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import { checkByExitCodes } from './exit-codes.ts';
import { settleFlakes } from './flakes.ts';
import { compareWithBase } from './old-tests.ts';
import { abridged, neverRun } from './reasons.ts';
import { breakdowns, newFailures } from './regressions.ts';

/**
 * A new test can break an old one, which only a full run of the exact tree shows. For a task, the merge queue makes
 * that run. A lone commit gets it here, if the checks are this quick.
 */
const QUICK_SECONDS = 5;

export interface Checked {
  reasons: Reason[];
  /** The fullest run of every check, which the receipt counts. */
  counted: Results;
  /** The full run that the later steps build on. */
  ground: Trial;
  /** The old tests, as their authors wrote them, on the new code. */
  authored: Results;
  /** Stands in for that where no check has a runner. Absent where the old forms did not run. */
  oldFormFails?: boolean;
  /** The run that has the agent's own tests. */
  exact: Trial;
  /** What ran in full on the exact tree, and so can be the baseline once it lands. */
  reusable: Trial;
  /** False where a check broke down, and so the task's tests are missing for a reason that is given already. */
  hasResults: boolean;
  note?: string;
}

/** The change that it returns knows the test files of these runs. */
export async function runChecks(opened: JudgedChange): Promise<{ change: JudgedChange; checked: Checked }> {
  const { baseline, report, edits } = opened;
  const plain = await checkByExitCodes(opened);
  const first = await opened.checker.run({ git: opened.authored }, opened.checker.suites);
  const checker = knowing(opened.checker, first);
  const authored = await settleFlakes(checker, baseline, first, (test) => openlyEdits(report, test));
  const { exact, whole } = await runAgentTests({ ...opened, checker }, authored);
  const change = { ...opened, checker: knowing(checker, exact) };

  const full = whole ? exact : authored;
  const statusNow = (test: Test) => (whole || isChanged(change, test) ? exact : authored).results.statusOf(test);
  const broken = breakdowns(checker, baseline.results, full.results);
  const isOldFormBroken = edits.length > 0 && authored.results.runs.some((run) => lostItsWay(run, baseline.results));
  const ground = isOldFormBroken ? exact : authored;
  // Where only the agent's files ran on its tree, the other files' results are those of the full run.
  const elsewhere = whole
    ? []
    : failuresOf(change, authored, ground).filter(({ where }) => !isChanged(change, { file: where?.file ?? '' }));
  const own = [...broken, ...elsewhere, ...failuresOf(change, exact, ground)];
  const forms = { authored: authored.results, exact: exact.results };
  const reasons = [...plain.reasons, ...own, ...(await compareWithBase(change, forms, statusNow, own))];
  const ranAgentTests = exact !== authored || change.authored === change.exact;
  if (reasons.length === 0 && ranAgentTests) reasons.push(...missingTests(change, authored.results, exact.results));
  const onExact = full.tree.git === change.exact ? full.results.runs : [];
  const checked = {
    reasons: abridged(reasons),
    counted: new Results([...(whole ? exact.results : withNewTests(change, authored, exact)).runs, ...plain.runs]),
    ground: plain.ground ?? ground,
    authored: authored.results,
    oldFormFails: plain.oldFormFails,
    exact,
    reusable: { tree: { git: change.exact }, results: new Results([...onExact, ...plain.runs]) },
    hasResults: broken.length === 0,
    note: noteOn(change, whole),
  };
  return { change, checked };
}

async function runAgentTests(change: JudgedChange, authored: Trial): Promise<{ exact: Trial; whole: boolean }> {
  const { checker, baseline, report, edits } = change;
  const tree = { git: change.exact };
  const failed = (results: Results) => newFailures(baseline.results, results, report.moved).length > 0;
  // Where no edit could excuse a failure, the verdict is known.
  if (change.authored === change.exact || (edits.length === 0 && failed(authored.results))) {
    return { exact: authored, whole: true };
  }
  const files = change.testChanges.filter(({ after }) => after).map(({ path }) => path);
  const holders = files.filter((path) => checker.testFiles.has(path) || isMovedTest(change, path));
  const isQuick = change.submission.proof === 'none' && baseline.results.seconds < QUICK_SECONDS;
  const isUnsettled =
    authored.results.runs.some(brokeDown) ||
    newFailures(baseline.results, authored.results).some(
      ({ where }) => !isChanged(change, { file: where?.file ?? '' }),
    );
  const sound = (results: Results) =>
    holders.every((file) => results.files.has(file)) &&
    !results.runs.some((run) => run.tests.length > 0 && brokeDown(run)) &&
    !failed(results);

  const whole = isQuick || isUnsettled || (await touchesSharedFiles(change, holders));
  const few = whole
    ? undefined
    : await checker.run(await narrowed(checker, tree, holders), suitesFor(checker, holders));
  if (few && sound(few.results)) return { exact: few, whole: false };
  return { exact: await settleFlakes(checker, baseline, await checker.run(tree, checker.suites)), whole: true };
}

/** A helper or fixture may bear on any test, unless it is new and one of the agent's own test files names it. */
async function touchesSharedFiles({ checker, exact, testChanges }: JudgedChange, holders: string[]): Promise<boolean> {
  const shared = testChanges.filter(({ path }) => !checker.testFiles.has(path) && !holders.includes(path));
  const texts = shared.length > 0 ? [...(await checker.read({ git: exact }, holders)).values()] : [];
  return shared.some(({ path, before }) => before || !texts.some((text) => text.includes(posix.parse(path).name)));
}

function isMovedTest({ checker, report }: JudgedChange, path: string): boolean {
  return report.moved.some(({ from, to }) => to === path && checker.testFiles.has(from));
}

function isChanged({ testChanges }: JudgedChange, { file }: { file: string }): boolean {
  return testChanges.some(({ path }) => path === file);
}

function failuresOf({ baseline, report, taskFiles }: JudgedChange, { results }: Trial, ground: Trial): Reason[] {
  // The task's own tests are the next step's to report.
  const reportedLater = new Set(
    newFailures(baseline.results, ground.results).flatMap(({ where, message }) =>
      taskFiles.includes(where?.file ?? '') ? message : [],
    ),
  );
  return newFailures(baseline.results, results, report.moved).filter(({ message }) => !reportedLater.has(message));
}

/** Whether tests in other files could not even start, as when one old file no longer compiles. */
function lostItsWay(run: Run, baseline: Results): boolean {
  const hasNewFault = run.faults.some(({ file }) => !file) && !baseline.faults.some(({ file }) => !file);
  return hasNewFault || (brokeDown(run) && run.tests.length === 0);
}

function missingTests(change: JudgedChange, authored: Results, exact: Results): Reason[] {
  const { checker, report } = change;
  if (checker.suites.length === 0 || report.documentationOnly) return [];
  // Tests that an index file loads, or that a report does not place, are known only by being new.
  const isUnplaced = (test: Test) => !authored.find(test) && !isChanged(change, test);
  const notRun = exact.tests.some(isUnplaced) ? [] : report.newTestFiles.filter((file) => !exact.files.has(file));
  const reasons = notRun.filter((file) => !checker.isHidden(file) && !isFixture(file)).map(neverRun);
  const ranAny = [authored, exact].some(({ tests }) => tests.some(({ status }) => status !== 'skipped'));
  // In a project that has no test yet, the exam's are the first, and a later step runs them.
  return ranAny || change.submission.exam?.tests.length
    ? reasons
    : [...reasons, refusal('no-tests', 'The checks ran no test at all.')];
}

/** The full run, with the agent's files counted as they are now. */
function withNewTests(change: JudgedChange, authored: Trial, exact: Trial): Results {
  return new Results(
    authored.results.runs.map((run) => {
      const now = exact.results.of(run.check)?.tests.filter((test) => isChanged(change, test)) ?? [];
      return { ...run, tests: [...run.tests.filter((test) => !isChanged(change, test)), ...now] };
    }),
  );
}

function noteOn({ checker }: JudgedChange, whole: boolean): string | undefined {
  if (checker.suites.length === 0) return 'no check has a runner, so exit codes decided';
  return whole ? undefined : "the old tests and the change's own test files ran separately";
}
