// An exam's files are laid over a tree, and so are never among a sandbox's git objects.
import { posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import type { Files } from '../../kernel/tree.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Checker, Trial } from '../run/checker.ts';
import { focus, suitesFor } from '../run/narrow.ts';
import { brokeDown, Results, type Test } from '../run/results.ts';
import type { JudgedChange } from '../steps/change.ts';
import { testsOf } from '../steps/required.ts';
import type { TestId } from '../verdict.ts';
import { type Lists, listing } from './lists.ts';

export interface ExamRun extends Trial {
  /** The exam's own. Where no check has a runner, each check stands for one test. */
  tests: Test[];
}

export async function runExam(change: JudgedChange, on: TreeId, files: Files, lists?: Lists): Promise<ExamRun> {
  const { checker, report } = change;
  const paths = Object.keys(files);
  // The change's own new test programs may have the same names.
  const git = await listing(checker.context, on, lists, paths, report.newTestFiles);
  const tree = { git, files };
  if (checker.suites.length === 0) return asExamRun(change, await checker.run(tree, checker.policy.check));

  const loaded = ({ results }: Pick<Trial, 'results'>) =>
    testsOf(paths, results, change.baseline.results).length > 0 &&
    !results.faults.some(({ file }) => paths.includes(file));
  const trial = await focus(checker, tree, { files: paths }, (results) => loaded({ results }));
  if (loaded(trial) || !paths.some((path) => languageOf(path)?.compilesTogether)) return asExamRun(change, trial);
  // An old test that the task outdates can keep its whole package from compiling.
  const bare = await checker.without(git, (path) => checker.testFiles.has(path));
  const alone = await checker.run({ git: bare, files }, suitesFor(checker, paths));
  return asExamRun(change, loaded(alone) ? alone : trial);
}

export function asExamRun({ checker, baseline }: JudgedChange, { tree, results }: Trial): ExamRun {
  if (checker.suites.length > 0)
    return { tree, results, tests: testsOf(Object.keys(tree.files ?? {}), results, baseline.results) };
  const sound = results.runs.filter(
    ({ check }) => !baseline.results.runs.some((run) => run.check === check && brokeDown(run)),
  );
  const runs = sound.map((run) => {
    const status = brokeDown(run) ? 'failed' : 'passed';
    const test: Test = { check: run.check, file: '', name: run.check, occurrence: 1, status, message: run.output };
    return { ...run, tests: [test] };
  });
  return { tree, results: new Results(runs), tests: runs.flatMap(({ tests }) => tests) };
}

export function resultOf({ results }: Trial, test: TestId): Test | undefined {
  return results.find({ ...test, status: 'passed' });
}

export function notPassing<T extends TestId>(trial: Trial, tests: T[]): T[] {
  return tests.filter((test) => resultOf(trial, test)?.status !== 'passed');
}

/** What the run says of a test that did not pass in it. */
export function failureOf(trial: Trial, test: TestId): string | undefined {
  const found = resultOf(trial, test);
  if (found) return found.status === 'skipped' ? 'It was skipped.' : found.message;
  const fault = trial.results.faults.find(({ file }) => file === test.file || !file);
  return [fault?.message, (!fault?.file && trial.results.of(test.check)?.output) || ''].join('\n').trim();
}

/** These files, with each of the `helpers` that they name, and that those name in turn. */
export function withHelpers({ context }: Checker, files: Files, helpers: Files): Files {
  const found = new Map(Object.entries(files));
  for (const { digest } of found.values()) {
    const text = String(context.store.get(digest));
    for (const [path, file] of Object.entries(helpers)) {
      const { name, dir } = posix.parse(path);
      // Data is often read a folder at a time, and a package needs its empty files.
      const isBelow = !Object.keys(files).some((own) => posix.dirname(own) === dir);
      const isNamed = text.includes(name) || (isBelow && text.includes(posix.basename(dir)));
      if (!found.has(path) && (isNamed || context.store.get(file.digest).length === 0)) found.set(path, file);
    }
  }
  return Object.fromEntries(found);
}

export function filesWhere(files: Files, isWanted: (path: string) => boolean): Files {
  return Object.fromEntries(Object.entries(files).filter(([path]) => isWanted(path)));
}
