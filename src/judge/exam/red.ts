// New tests ask for something only if they fail on the base.
import { refusal } from '../../kernel/reason.ts';
import { knowing } from '../run/checker.ts';
import { focus } from '../run/narrow.ts';
import { brokeDown, labelOf, type Results } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import type { JudgedChange } from '../steps/change.ts';
import type { Finding } from '../steps/evidence.ts';
import { aboutBreakdown, neverRun } from '../steps/reasons.ts';

/** `tree` is the base's code with the test `files`. If they `passedAlone` elsewhere, they need no other test file. */
export async function seeFailure(change: JudgedChange, tree: TestTree, files: string[], passedAlone = false) {
  const { checker } = change;
  const isSound = (few: Results) => passedAlone || (few.faults.length === 0 && files.some((file) => ran(few, file)));
  const { results } =
    checker.suites.length > 0
      ? await focus(checker, tree, { files }, isSound)
      : await checker.run(tree, checker.policy.check);
  return { results, proof: failureAmong(files, { ...change, checker: knowing(checker, { results }) }, results) };
}

function ran(results: Results, file: string): boolean {
  return results.files.has(file) || results.faults.some((fault) => fault.file === file);
}

function failureAmong(files: string[], { checker, report, baseline }: JudgedChange, results: Results): Finding {
  const overLimit = results.runs.filter(({ ending }) => ending.kind !== 'exited');
  if (overLimit.length > 0) return { reasons: overLimit.map(aboutBreakdown) };
  // A test that names what does not exist yet may stop the build or the whole runner.
  const stopped = results.runs.find((run) => {
    const before = baseline.results.of(run.check);
    return (brokeDown(run) || run.faults.some(({ file }) => !file)) && before && !brokeDown(before);
  });
  const notRun = stopped ? [] : report.newTestFiles.filter((file) => files.includes(file) && !ran(results, file));
  if (notRun.length > 0) return { reasons: notRun.map(neverRun) };
  const failure =
    results.tests.find(
      (test) =>
        test.status === 'failed' &&
        baseline.results.statusOf(test) !== 'failed' &&
        (!test.file || files.includes(test.file)),
    ) ?? results.faults.find(({ file }) => files.includes(file) && checker.testFiles.has(file));
  if (failure) return { reasons: [], note: `${labelOf(failure)} fails, as it must` };
  if (stopped && (checker.suites.length === 0 || files.some((file) => checker.testFiles.has(file)))) {
    return { reasons: [], note: `the check "${stopped.check}" fails, as it must` };
  }
  const message = 'No new test fails, so none asks for anything that the code does not do already.';
  return { reasons: [refusal('spec-not-red', message)] };
}
