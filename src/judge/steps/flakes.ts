import { type Checker, knowing, type Trial } from '../run/checker.ts';
import { checksOf, narrowed } from '../run/narrow.ts';
import { Results, type Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';

/** More than this many at once is a break. */
const MOST_FLAKES = 10;
/** A test that has shown no sign of flaking after so many rounds is taken to be broken. */
const FIRST_ROUNDS = 3;
const ROUNDS = 12;

/**
 * Retries the tests that passed on the base and failed in this trial. One counts as passed only if it passes on a retry
 * and fails on a rerun of the base: a test that the change itself made flaky stays failed.
 */
export async function settleFlakes(
  checker: Checker,
  base: Trial,
  trial: Trial,
  isExpected: (test: Test) => boolean = () => false,
): Promise<Trial> {
  const suspects = trial.results.tests.filter(
    (test) => test.status === 'failed' && base.results.statusOf(test) === 'passed' && !isExpected(test),
  );
  if (suspects.length === 0 || suspects.length > MOST_FLAKES) return trial;
  const [passedHere, failedOnBase] = [new Set<Test>(), new Set<Test>()];
  const look = async (tree: TestTree, tests: Test[], status: string, seen: Set<Test>) => {
    const open = tests.filter((test) => !seen.has(test));
    const results = await rerun(knowing(checker, trial), tree, open);
    for (const test of open) if (results.statusOf(test) === status) seen.add(test);
  };
  for (let round = 0; round < ROUNDS; round++) {
    const tests = suspects.filter((test) => round < FIRST_ROUNDS || passedHere.has(test) || failedOnBase.has(test));
    await look(trial.tree, tests, 'passed', passedHere);
    await look(base.tree, tests, 'failed', failedOnBase);
  }
  const settled = (test: Test): Test =>
    passedHere.has(test) && failedOnBase.has(test) ? { ...test, status: 'passed', flaky: 'judge' } : test;
  return {
    ...trial,
    results: new Results(trial.results.runs.map((run) => ({ ...run, tests: run.tests.map(settled) }))),
  };
}

/** Runs the files of these tests afresh, and on the whole tree if they cannot load alone. */
export async function rerun(checker: Checker, tree: TestTree, tests: Test[]): Promise<Results> {
  if (tests.length === 0) return new Results([]);
  const files = [...new Set(tests.map(({ file }) => file))];
  const few = await narrowed(checker, tree, files);
  const { results } = await checker.run(few, checksOf(checker, tests), { again: true });
  if (few.git === tree.git || files.every((file) => results.files.has(file))) return results;
  return (await checker.run(tree, checksOf(checker, tests), { again: true })).results;
}
