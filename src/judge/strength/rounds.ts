// The tests that a mutant meets: the likeliest to catch it first, and in the end all that could.
import { posix } from 'node:path';
import type { Check } from '../../kernel/policy/checks.ts';
import { languageOf } from '../../languages/languages.ts';
import { type Checker, knowing, type Trial } from '../run/checker.ts';
import { checksOf, narrowed } from '../run/narrow.ts';
import type { Results, Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import { filesNaming } from '../steps/reach.ts';

/** A suite as quick as this gains nothing from a round between the change's own tests and all of them. */
const QUICK_SECONDS = 2;

export interface Round {
  tree: TestTree;
  checks: Check[];
  /** The tests that pass steadily with no mutant, and the run that shows it. */
  tests: Test[];
  passed: Results;
}

/** Each is made only when a mutant comes to it, and is undefined where it would be of no use. */
export type Rounds = (() => Promise<Round | undefined>)[];

export function roundsFor(known: Checker, whole: Trial): (file: string) => Rounds {
  const checker = knowing(known, whole);
  const tests = whole.results.tests.filter(
    ({ status, flaky, typesOnly }) => status === 'passed' && !flaky && !typesOnly,
  );
  const files = [...new Set(tests.map(({ file }) => file))];
  const all = async () => roundOf(checker, whole, tests);
  const ownFiles = once(async () => {
    const [before, after] = await Promise.all([checker.list(checker.tree), checker.list(whole.tree.git)]);
    return files.filter((file) => whole.tree.files?.[file] || before.get(file)?.id !== after.get(file)?.id);
  });
  const only = async (chosen: string[]) => {
    const wanted = tests.filter(({ file }) => chosen.includes(file));
    if (wanted.length === 0) return undefined;
    const tree = await narrowed(checker, whole.tree, chosen);
    if (tree.git === whole.tree.git) return undefined;
    // The files may need one that was left out, and would then fail whatever the mutant.
    const trial = await checker.run(tree, checksOf(checker, wanted));
    const isSound = wanted.every((test) => trial.results.statusOf(test) === 'passed');
    return isSound ? roundOf(checker, trial, wanted) : undefined;
  };
  const own = once(async () => only(await ownFiles()));
  const near = async (file: string) => {
    if (whole.results.seconds < QUICK_SECONDS) return undefined;
    const [naming, met] = [await filesNaming(checker, whole.tree.git, [posix.parse(file).name]), await ownFiles()];
    const isBeside = (test: string) =>
      languageOf(file)?.compilesTogether && posix.dirname(test) === posix.dirname(file);
    const isNamesake = (test: string) => posix.basename(test).includes(posix.parse(file).name);
    const chosen = files.filter(
      (test) => !met.includes(test) && (naming.includes(test) || isBeside(test) || isNamesake(test)),
    );
    return chosen.length <= files.length / 2 ? only(chosen) : undefined;
  };
  // Any test may reach a file through other code or another process, so only the whole suite makes a survivor.
  return (file) => [own, once(() => near(file)), all];
}

function roundOf(checker: Checker, { tree, results }: Trial, tests: Test[]): Round {
  return { tree, checks: checksOf(checker, tests), tests, passed: results };
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
