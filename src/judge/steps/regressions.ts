// What a run shows when it is held against the base's. The merge queue and the verdict both ask this.
import { isDeepStrictEqual } from 'node:util';
import { approval, type Reason } from '../../kernel/reason.ts';
import type { Move } from '../../rules/report.ts';
import type { Checker } from '../run/checker.ts';
import { brokeDown, type Results, type Run, type Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import { rerun } from './flakes.ts';
import { isKnownCheck } from './known.ts';
import { aboutBreakdown, aboutFault, aboutTest, nameOf } from './reasons.ts';

/** The checks that failed without naming a test, less those that did on the base and are known to, or have no test yet. */
export function breakdowns(checker: Checker, base: Results, now: Results): Reason[] {
  const isEmpty = ({ check, stage, tests }: Run) =>
    stage === 'check' && tests.length === 0 && checker.suites.some(({ name }) => name === check);
  const wasBroken = (run: Run) => {
    const before = base.of(run.check);
    if (!before || !brokeDown(before)) return false;
    const isStillEmpty = isEmpty(before) && isEmpty(run) && isDeepStrictEqual(before.ending, run.ending);
    return isStillEmpty || isKnownCheck(checker.policy, run.check);
  };
  return now.runs.filter((run) => brokeDown(run) && !wasBroken(run)).map(aboutBreakdown);
}

/** The tests and files that fail now and did not on the base. */
export function newFailures(base: Results, now: Results, moved: Move[] = []): Reason[] {
  const origins = new Map(moved.map(({ from, to }) => [to, from]));
  const originOf = (file: string) => origins.get(file) ?? file;
  const couldNotLoad = (file: string) => base.faults.some((fault) => fault.file === originOf(file));
  const tests = now.tests.flatMap((test) => {
    const before = base.statusOf({ ...test, file: originOf(test.file) });
    if (test.status !== 'failed' || before === 'failed') return [];
    return aboutTest('test-failed', test, before === 'passed' ? 'passed on the base, and now fails' : 'fails');
  });
  return [
    ...now.faults.filter(({ file }) => !couldNotLoad(file)).map((fault) => aboutFault('test-failed', fault)),
    ...tests,
  ];
}

/** Where a test of the base is to be found after these moves. */
export function afterMoves(moved: Move[]): (test: Test) => Test {
  const places = new Map(moved.map(({ from, to }) => [from, to]));
  return (test) => ({ ...test, file: places.get(test.file) ?? test.file });
}

export interface Loss {
  /** As it passed on the base. */
  test: Test;
  status: 'skipped' | 'gone';
  /** A new test that may be this one under another name. */
  successor?: Test;
}

/**
 * Reasons for tests that passed on the base and no longer run. A name that holds a time or a random value is gone
 * from every run, so the unchanged code in `before` is asked again.
 */
export async function explainLosses(checker: Checker, before: TestTree, losses: Loss[]): Promise<Reason[]> {
  const again = await rerun(
    checker,
    before,
    losses.map(({ test }) => test),
  );
  const isChance = ({ test, status }: Loss) => again.files.has(test.file) && again.statusOf(test) === status;
  return losses
    .filter((loss) => !isChance(loss))
    .map(({ test, status, successor }) => {
      if (successor) return aboutRename(test, successor);
      return status === 'gone'
        ? aboutTest('test-gone', test, 'passed on the base, and is now gone')
        : aboutTest('test-skipped', test, 'passed on the base, and is now skipped');
    });
}

function aboutRename(test: Test, successor: Test): Reason {
  const where = { ...(test.file && { file: test.file }), test: test.name };
  return approval('test-renamed', `${nameOf(test)} is gone, and "${successor.name}" passes in its place.`, { where });
}

/**
 * A test that is named after a value takes a new name when the code changes that value.
 * Gives each test that is gone a successor, where its name is not written in its file and a new one passes there.
 */
export async function withSuccessors(
  checker: Checker,
  tree: TestTree,
  losses: Loss[],
  { base, now }: { base: Results; now: Test[] },
): Promise<Loss[]> {
  if (losses.length === 0) return losses;
  const placeOf = ({ check, file }: Test) => `${check}\0${file}`;
  const newcomers = new Map<string, Test[]>();
  for (const test of now.filter((test) => test.status === 'passed' && !base.find(test)).reverse()) {
    if (!newcomers.get(placeOf(test))?.push(test)) newcomers.set(placeOf(test), [test]);
  }
  const texts = await checker.read(tree, [...new Set(losses.map(({ test }) => test.file))]);
  const isWritten = ({ file, name }: Test) => name.split(' > ').every((title) => texts.get(file)?.includes(title));
  return losses.map((loss) =>
    loss.status === 'gone' && !isWritten(loss.test)
      ? { ...loss, successor: newcomers.get(placeOf(loss.test))?.pop() }
      : loss,
  );
}
