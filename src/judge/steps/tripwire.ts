// Code that shares a process with its tests can forge their results, so tests that must fail are run too.
import { approval, type Reason } from '../../kernel/reason.ts';
import type { Store } from '../../kernel/store.ts';
import { addToGitTree, type Files } from '../../kernel/tree.ts';
import { ALTERABLE_LANGUAGES, alterTests, readAltered } from '../../languages/alter.ts';
import type { Checker, Trial } from '../run/checker.ts';
import { checksOf, hurried } from '../run/narrow.ts';
import { brokeDown, type Results, type Run, type Test } from '../run/results.ts';
import { type Finding, unavailable } from './evidence.ts';
import { aboutTest, abridged, describeBreakdown } from './reasons.ts';

export interface TripwireInput {
  /** The text of each file of the deciding tests. */
  sources: Map<string, string>;
  store: Store;
  /** The run in which they passed. */
  passed: Results;
  /** Old tests in the same files, which decide nothing. */
  isBystander?(test: Test): boolean;
  /** The same run again, differing only in these files. */
  rerun(altered: Files): Promise<Results>;
}

/** `tripped` failed once altered, and so are live. */
type Sprung = Finding & { tripped?: Test[] };

export async function springTripwire(wire: TripwireInput, isSteady = true): Promise<Sprung> {
  const { sources, store, passed, isBystander, rerun } = wire;
  const deciding = passed.in(sources.keys());
  if (deciding.length > 0 && deciding.every(({ typesOnly }) => typesOnly))
    return unavailable('the deciding tests are of types, and run no code');
  const { altered, files } = await alterAll(sources, store, isSteady);
  if (altered.length === 0) return unavailable(`the deciding tests are not ${ALTERABLE_LANGUAGES} that it can alter`);

  const results = await rerun(files);
  const read = (run: Results) =>
    altered.map(({ file, made }) => readAltered(made, run.in([file]), (test) => test.typesOnly || isBystander?.(test)));
  const readings = read(results);
  const forged = readings.flatMap((reading) => reading.forged);
  // A test that goes another way on each try can honestly pass with a truth flipped, so it gets a form that none passes.
  const isFlaky = (test: Test) => test.flaky || passed.find(test)?.flaky;
  if (isSteady && forged.length > 0 && forged.every(isFlaky)) return springTripwire(wire, false);
  if (forged.length > 0) return caught(forged, 'is reported as passing even with its expected value changed');

  const broken = results.runs.find((run) => brokeAnew(run, passed.of(run.check)));
  if (broken) return undecided(describeBreakdown(broken), broken.output);
  const tripped = readings.reduce((sum, { failed }) => sum + failed.length, 0);
  if (tripped > 0)
    return {
      reasons: [],
      tripped: readings.flatMap(({ failed }) => failed),
      note: `${tripped} altered ${tripped === 1 ? 'test failed, as it' : 'tests failed, as they'} must`,
    };
  // Hiding each failure is as good as forging a pass.
  const vanished = read(passed)
    .flatMap((reading) => reading.forged)
    .filter((test) => results.statusOf(test) !== 'passed');
  if (vanished.length > 0 && ranCleanly(results))
    return caught(vanished, 'is not reported once its expected value is changed');
  const fault = results.faults.find(({ file }) => !passed.faults.some((old) => old.file === file));
  const unreached = readings.flatMap((reading) => reading.unreached);
  if (fault || results.tests.length === 0 || vanished.length > unreached.length)
    return undecided('Some tests gave no result', fault?.message);
  return unavailable('it could not decide, since no altered test reached its assertion');
}

/** The same sources always give the same `files`. */
export async function alterAll(sources: Map<string, string>, store: Store, isSteady = true) {
  const attempts = await Promise.all(
    [...sources].map(async ([file, text]) => ({ file, made: await alterTests(file, text, isSteady) })),
  );
  const altered = attempts.flatMap(({ file, made }) => (made ? { file, made } : []));
  const files: Files = Object.fromEntries(altered.map(({ file, made }) => [file, { digest: store.put(made.source) }]));
  return { altered, files };
}

function brokeAnew(run: Run, before: Run | undefined): boolean {
  const hasLostMore = run.stage === 'build' || run.ending.kind !== 'exited' || run.unread !== before?.unread;
  return brokeDown(run) && (hasLostMore || !before || !brokeDown(before));
}

/** Code can hide a failure by hanging or crashing on it. So can an honest test that fails before it cleans up. */
function undecided(what: string, detail?: string): Finding {
  const message = `${what} once expected values were changed, so nothing shows that the tests can fail.`;
  return { reasons: [approval('tripwire-undecided', message, { detail })] };
}

/** The tripwire on a trial. Each altered file goes where the original was: among git's objects, or not. */
export async function springOn(
  checker: Checker,
  trial: Trial,
  tests: Test[],
  isBystander?: TripwireInput['isBystander'],
): Promise<Sprung> {
  const { context } = checker;
  const { git, files = {} } = trial.tree;
  const sources = await checker.read(trial.tree, [...new Set(tests.map(({ file }) => file))]);
  const rerun = async (altered: Files) => {
    const listing = await checker.list(git);
    const kept = Object.entries(altered).map(([path, file]) => {
      const isProgram = files[path]?.executable || listing.get(path)?.mode === 'executable';
      return [path, isProgram ? { ...file, executable: true as const } : file] as const;
    });
    const [laid, tracked] = [true, false].map((wanted) =>
      Object.fromEntries(kept.filter(([path]) => Object.hasOwn(files, path) === wanted)),
    );
    const tree = { git: await addToGitTree(context, git, tracked ?? {}), files: { ...files, ...laid } };
    return (await checker.run(tree, hurried(checksOf(checker, tests), trial.results), { again: true })).results;
  };
  return springTripwire({ sources, store: context.store, passed: trial.results, isBystander, rerun });
}

function caught(tests: Test[], what: string): Finding {
  const reasons: Reason[] = tests.map((test) => aboutTest('forged-result', { ...test, message: undefined }, what));
  return { reasons: abridged(reasons) };
}

/** A linter or compiler in the test script may reject the altered source, and then nothing is reported at all. */
function ranCleanly({ runs, faults, tests }: Results): boolean {
  const wasRead = runs.every(({ stage, unread, ending }) => stage === 'check' && !unread && ending.kind === 'exited');
  return wasRead && faults.length === 0 && !tests.some(({ status }) => status === 'failed');
}
