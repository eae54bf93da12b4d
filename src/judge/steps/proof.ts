// The task's tests pass, and some test shows that the change did something.

import { editTree } from '../../kernel/git/trees.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import { listsTests } from '../../languages/languages.ts';
import { openlyEdits } from '../../rules/report.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import type { Trial } from '../run/checker.ts';
import { checksOf, focus, hurried, narrowed, runOnly } from '../run/narrow.ts';
import { brokeDown, labelOf, type Results, type Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import type { JudgedChange } from './change.ts';
import type { Checked } from './checks.ts';
import { type Finding, skipped } from './evidence.ts';
import { rerun } from './flakes.ts';
import { inlineHolders, withInlineTests } from './inline.ts';
import { isKnownCheck } from './known.ts';
import { abridged } from './reasons.ts';
import { requireAllPass, testsOf } from './required.ts';

/** One author's visible tests that pass on the candidate. */
export interface TestSet {
  tests: Test[];
  /** The candidate as it ran them, and the same tests on the base's code. */
  green: TestTree;
  red(): Promise<TestTree>;
}

const passing = (tests: Test[]) => tests.filter(({ status }) => status === 'passed');
const filesOf = (tests: Test[]) => [...new Set(tests.map(({ file }) => file))];

/** The task's tests, the agent's, and the base's that have turned green: the most trusted first. None is empty. */
export function testSetsOf(change: JudgedChange, { ground, exact }: Checked): TestSet[] {
  const { checker, baseline, report, start, taskFiles, testChanges } = change;
  const own = passing(testsOf(taskFiles, ground.results, taskFiles.length > 0 ? baseline.results : undefined));
  const touched = new Set([...report.testFiles.added, ...report.testFiles.changed]);
  const movedTo = new Set(report.moved.map(({ to }) => to));
  const holders = inlineHolders(change);
  const isInline = (test: Test) => holders.includes(test.file) && !baseline.results.find(test);
  const isInTestFile = (test: Test) =>
    touched.has(test.file) || (ground.results.statusOf(test) !== 'passed' && !movedTo.has(test.file));
  const isAgents = (test: Test) => isInline(test) || (testChanges.length > 0 && isInTestFile(test));
  const withAgentTests = () =>
    editTree(
      checker.repository,
      start,
      [...testChanges, ...report.changes.filter(({ path }) => listsTests(path))].map(({ path, after }) => [
        path,
        after,
      ]),
    );
  const mended = passing(ground.results.tests).filter(
    (test) =>
      baseline.results.statusOf(test) === 'failed' || baseline.results.faults.some(({ file }) => file === test.file),
  );
  return [
    { tests: own, green: ground.tree, red: async () => ({ git: start }) },
    {
      tests: passing(exact.results.tests).filter(isAgents),
      green: { git: change.exact },
      red: async () => ({ git: await withInlineTests(change, await withAgentTests()) }),
    },
    { tests: mended, green: ground.tree, red: async () => baseline.tree },
  ].filter(({ tests }) => tests.length > 0);
}

/** Runs a set by itself on the candidate. The red run and the tripwire then run in the shape that passed here. */
export function runAlone({ checker }: JudgedChange, { tests, green }: Omit<TestSet, 'red'>): Promise<Trial> {
  const sound = (results: Results) => tests.every((test) => results.statusOf(test) === 'passed');
  return focus(checker, green, { files: filesOf(tests), checks: checksOf(checker, tests) }, sound);
}

export async function checkTaskTests(
  { checker, baseline, start, taskFiles }: JudgedChange,
  { ground }: Checked,
): Promise<Reason[]> {
  if (taskFiles.length === 0 || checker.suites.length === 0) return [];
  const onBase = () => runOnly(checker, { git: start }, taskFiles);
  const sources = await checker.read({ git: start }, taskFiles);
  const requirement = { sources, results: ground.results, without: baseline.results, onBase };
  return abridged(await requireAllPass('task-test-failed', requirement));
}

export function countNewTests(change: JudgedChange, { counted }: Checked): Evidence['newTests'] {
  const { baseline, taskFiles, testChanges, submission } = change;
  const given = passing(counted.in(taskFiles)).length;
  const isNew = (test: Test) => !baseline.results.find(test) || openlyEdits(change.report, test);
  const own =
    testChanges.length + inlineHolders(change).length > 0
      ? passing(counted.tests).filter((test) => isNew(test) && !taskFiles.includes(test.file)).length
      : 0;
  return { given, own, by: submission.proof === 'none' ? 'author' : 'agent' };
}

export async function findProof(change: JudgedChange, checked: Checked): Promise<Finding> {
  const { checker, report, submission, baseline } = change;
  if (submission.proof === 'none') return skipped('none was asked for');
  if (submission.exam?.proof === 'red-green') return { reasons: [], note: "some of the exam's tests fail on the base" };
  if (submission.exam) return skipped('the examiner says that behaviour is unchanged');
  if (submission.proof === 'unchanged') return skipped('the task says that behaviour is unchanged');
  if (report.documentationOnly) return skipped('only documentation changed');

  const mended = checked.counted.runs.find(({ check, ending }) => {
    const before = baseline.results.of(check);
    return isKnownCheck(checker.policy, check) && before && !succeeded(before.ending) && succeeded(ending);
  });
  if (mended) return { reasons: [], note: `the check "${mended.check}" fails on the base, and passes now` };
  for (const set of testSetsOf(change, checked)) {
    const red = await redTestIn(change, set);
    if (red) return { reasons: [], note: `${labelOf(red)} fails on the base, and passes now` };
  }
  const why =
    checker.suites.length > 0 ? 'No test fails on the base and passes with the change' : 'No check has a runner';
  return { reasons: [approval('no-proof', `${why}, so nothing shows that it does what was asked.`)] };
}

async function redTestIn(change: JudgedChange, set: TestSet): Promise<Test | undefined> {
  const { checker, baseline } = change;
  const [green, whole] = await Promise.all([runAlone(change, set), set.red()]);
  const tree = green.tree.git === set.green.git ? whole : await narrowed(checker, whole, filesOf(set.tests));
  // A failure in the baseline may have been chance, so it must be seen again.
  const results =
    whole.git === baseline.tree.git
      ? await rerun(checker, whole, set.tests)
      : (await checker.run(tree, hurried(checksOf(checker, set.tests), green.results))).results;
  // Many reports tell of a file that cannot load by a failed test that it does not have.
  const standIns = results.tests.filter(
    (test) => test.status === 'failed' && !green.results.find(test) && !baseline.results.find(test),
  );
  const cannotLoad = ({ check, file }: Test) => {
    const run = results.of(check);
    return (
      [...results.faults, ...standIns].some((fault) => fault.check === check && (fault.file === file || !fault.file)) ||
      (run && brokeDown(run) && (!file || !results.files.has(file)))
    );
  };
  return (
    set.tests.find((test) => results.statusOf(test) === 'failed') ??
    set.tests.find((test) => results.statusOf(test) === 'gone' && cannotLoad(test))
  );
}
