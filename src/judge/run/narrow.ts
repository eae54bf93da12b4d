// A run is narrowed by leaving test files out of its tree, which works for any runner behind any script.

import { posix } from 'node:path';
import type { Check } from '../../kernel/policy/checks.ts';
import { isNamedByBuild, languageOf } from '../../languages/languages.ts';
import { RUNNER } from '../../languages/runners.ts';
import type { PathTest } from '../../util/globs.ts';
import type { Checker, Trial } from './checker.ts';
import type { Results } from './results.ts';
import type { TestTree } from './trees.ts';

export async function narrowed(checker: Checker, tree: TestTree, files: string[]): Promise<TestTree> {
  return { ...tree, git: await checker.without(tree.git, needlessFor(checker, files)) };
}

/** The test files that these files can run without. */
export function needlessFor(checker: Checker, files: string[]): PathTest {
  const wanted = new Set(files);
  const packages = new Set(
    files.filter((file) => languageOf(file)?.compilesTogether).map((file) => posix.dirname(file)),
  );
  return (path) =>
    checker.testFiles.has(path) && !wanted.has(path) && !isNamedByBuild(path) && !packages.has(posix.dirname(path));
}

export async function runOnly(checker: Checker, tree: TestTree, files: string[]): Promise<Results> {
  return (await checker.run(await narrowed(checker, tree, files), checker.suites)).results;
}

/** The checks whose runner could collect one of these files. */
export function suitesFor(checker: Checker, files: string[]): Check[] {
  return checker.suites.filter(({ runner }) => runner && files.some((file) => RUNNER[runner].files.test(file)));
}

export function checksOf(checker: Checker, tests: { check: string }[]): Check[] {
  const names = new Set(tests.map(({ check }) => check));
  return checker.policy.check.filter(({ name }) => names.has(name));
}

/** For a run that is meant to fail, and so may hang where the one that passed did not. */
export function hurried(checks: Check[], passed: Results): Check[] {
  return checks.map((check) => ({ ...check, timeout: Math.min(check.timeout, 30 + 10 * passed.seconds) }));
}

/** Runs only these files. They may need one that was left out, so what is not `sound` is run again on the whole tree. */
export async function focus(
  checker: Checker,
  tree: TestTree,
  { files, checks = suitesFor(checker, files) }: { files: string[]; checks?: Check[] },
  sound: (results: Results) => boolean,
): Promise<Trial> {
  const trial = await checker.run(await narrowed(checker, tree, files), checks);
  return sound(trial.results) ? trial : checker.run(tree, checks);
}
