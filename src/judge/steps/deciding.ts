// Which tests the tripwire is laid on. Two authors' tests never share its run.

import { posix } from 'node:path';
import { forPerson, type Reason } from '../../kernel/reason.ts';
import { isAlterable } from '../../languages/alter.ts';
import { languageOf } from '../../languages/languages.ts';
import type { ExamRun } from '../exam/run.ts';
import { costsByFile, type Test } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import type { Checked } from './checks.ts';
import { type Finding, skipped, unavailable } from './evidence.ts';
import type { HeldoutRun } from './heldout.ts';
import { runAlone, testSetsOf } from './proof.ts';
import { springOn } from './tripwire.ts';

const MOST_READ = 100;

/** The task's held-out tests, else its visible ones, else the exam's, else the agent's, else one file of the base's. */
export async function checkForForgery(
  change: JudgedChange,
  checked: Checked,
  heldout?: HeldoutRun,
  exam?: ExamRun,
): Promise<Finding> {
  const { checker, baseline, taskFiles } = change;
  if (checker.suites.length === 0) return unavailable('no check has a runner');
  if (heldout) {
    const finding = await springOn(checker, heldout.trial, heldout.tests);
    return { ...finding, reasons: forPerson(finding.reasons) };
  }
  const examined = exam && taskFiles.length === 0 ? await springOnExam(change, exam) : undefined;
  if (examined && examined.status !== 'unavailable') return examined;

  const set = testSetsOf(change, checked)[0] ?? {
    tests: await oneOldFile(change, checked),
    green: checked.ground.tree,
  };
  if (set.tests.length === 0) return skipped('no test decides this change');
  // In a file that the agent added to, the tests that were there before decide nothing.
  const isOld = (test: Test) => baseline.results.statusOf(test) === 'passed' && !taskFiles.includes(test.file);
  const fresh = set.tests.filter((test) => !isOld(test));
  const passed = await runAlone(change, set);
  return fresh.length > 0 ? springOn(checker, passed, fresh, isOld) : springOn(checker, passed, set.tests);
}

/** Its run held hidden tests, so neither their names nor its output are told. */
async function springOnExam({ checker }: JudgedChange, exam: ExamRun): Promise<Finding> {
  const finding = await springOn(
    checker,
    exam,
    exam.tests.filter(({ status }) => status === 'passed'),
  );
  const forged = "A test of the exam's does not fail once its expected value is changed.";
  const unnamed = ({ where, detail: _, ...reason }: Reason) => (where ? { ...reason, message: forged } : reason);
  return { ...finding, reasons: finding.reasons.slice(0, 1).map(unnamed) };
}

/** A change with no test of its own could break the old tests and disarm them. A quick file that uses it will tell. */
async function oneOldFile({ checker, report }: JudgedChange, { ground }: Checked): Promise<Test[]> {
  const stems = report.changes.filter(({ path }) => isAlterable(path)).map(({ path }) => posix.parse(path).name);
  if (stems.length === 0) return [];
  const passed = ground.results.tests.filter(
    ({ status, file, typesOnly }) =>
      status === 'passed' && !typesOnly && isAlterable(file) && (checker.isTest(file) || languageOf(file)?.withTestsOf),
  );
  const affordable = Math.max(250, ground.results.seconds * 100);
  const quickest = [...costsByFile(passed)].filter(([, ms]) => ms <= affordable).sort(([, a], [, b]) => a - b);
  const texts = [
    ...(await checker.read(
      ground.tree,
      quickest.slice(0, MOST_READ).map(([file]) => file),
    )),
  ];
  const isChanged = ([file]: [string, string]) => report.changes.some(({ path }) => path === file);
  const [chosen] =
    texts.find(isChanged) ?? texts.find(([, text]) => stems.some((stem) => text.includes(stem))) ?? texts[0] ?? [];
  return passed.filter(({ file }) => file === chosen);
}
