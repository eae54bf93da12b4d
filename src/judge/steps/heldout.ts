// Each of these runs has its own copy of the tree, and all that is drawn from one is for a person's eyes only.

import { digestOf } from '../../kernel/digest.ts';
import type { Reason } from '../../kernel/reason.ts';
import { errorReason, forPerson, refusal } from '../../kernel/reason.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import type { Files } from '../../kernel/tree.ts';
import { storeGitFiles } from '../../kernel/tree.ts';
import { languageOf } from '../../languages/languages.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import type { Judging } from '../loop.ts';
import type { Checker, Trial } from '../run/checker.ts';
import { focus, runOnly, suitesFor } from '../run/narrow.ts';
import { brokeDown, countsOf, type Results, type Test } from '../run/results.ts';
import type { TestTree } from '../run/trees.ts';
import type { Submission } from '../verdict.ts';
import { type Finding, skipped, unavailable } from './evidence.ts';
import { settleFlakes } from './flakes.ts';
import { aboutBreakdown, abridged, describeBreakdown } from './reasons.ts';
import { explainLosses, newFailures, withSuccessors } from './regressions.ts';
import { requireAllPass, testsOf } from './required.ts';

export interface HeldoutRun {
  files: Files;
  reasons: Reason[];
  tests: Test[];
  trial: Trial;
}

/** `ground` is the full run of the visible tests. */
export async function runHeldout({
  checker,
  ground,
  submissions,
}: Judging & { ground: Trial; submissions: Submission[] }) {
  checker.context.onStep?.('held-out');
  const ofTasks: HeldoutRun[] = [];
  for (const submission of submissions) {
    if (Object.keys(submission.heldout).length > 0) ofTasks.push(await runTaskHeldout(checker, ground, submission));
  }
  const runs = [...ofTasks, (await runRepositoryHeldout(checker, ground)) ?? []].flat();
  return { ...summarise(checker, runs), taskHeldout: ofTasks };
}

/** The task's held-out tests must all pass. */
async function runTaskHeldout(
  checker: Checker,
  ground: Trial,
  { heldout: files, tests }: Submission,
): Promise<HeldoutRun> {
  const paths = Object.keys(files);
  // The visible tests stay out even where the run cannot be narrowed, so that no answer can be read from them.
  const isVisibleTest = (path: string) =>
    Object.hasOwn(tests, path) && checker.testFiles.has(path) && !languageOf(path)?.compilesTogether;
  const tree = { git: await checker.without(ground.tree.git, isVisibleTest), files };
  if (checker.suites.length === 0) {
    const run = await runByExitCodes(checker, ground, tree);
    const reason = refusal('heldout-failed', 'No held-out test ran, since no check that runs a command passes.');
    return hasRun(run) ? run : { ...run, reasons: forPerson([reason]) };
  }

  const own = (results: Results) => testsOf(paths, results, ground.results);
  let trial = await runFiles(checker, tree, own);
  // They may build on a visible test file.
  if (!loaded(trial.results, paths, own))
    trial = await checker.run({ ...ground.tree, files }, suitesFor(checker, paths));
  const { results } = trial;
  const onBase = () => runOnly(checker, { git: checker.tree, files }, paths);
  const sources = await checker.read(tree, paths);
  const reasons = await requireAllPass('heldout-failed', { sources, results, without: ground.results, onBase });
  reasons.push(
    ...results.runs.filter(({ stage, ending }) => stage === 'build' || ending.kind !== 'exited').map(aboutBreakdown),
  );
  if (reasons.length === 0 && !own(results).some(({ status }) => status === 'passed')) {
    const detail = results.runs.find(brokeDown)?.output;
    reasons.push(
      refusal('heldout-failed', 'No held-out test ran. Are they where a check looks for tests?', { detail }),
    );
  }
  if (reasons.length === 0) checker.keep(trial);
  return { files, reasons: forPerson(abridged(reasons)), tests: own(results), trial };
}

/** The repository's held-out tests must not regress. Undefined where it has none. */
async function runRepositoryHeldout(checker: Checker, ground: Trial): Promise<HeldoutRun | undefined> {
  const files = await repositoryHeldout(checker);
  const paths = Object.keys(files);
  if (paths.length === 0) return undefined;
  const [before, after] = [
    { git: checker.tree, files },
    { ...ground.tree, files },
  ];
  if (checker.suites.length === 0)
    return runByExitCodes(checker, await checker.run(before, checker.policy.check), after);

  const own = (results: Results) => testsOf(paths, results, ground.results);
  const base = await runFiles(checker, before, own);
  const cutOff = base.results.runs.find(({ ending }) => ending.kind !== 'exited');
  if (cutOff) {
    const reason = errorReason('baseline-broken', `${describeBreakdown(cutOff)} on the base's held-out tests.`);
    return { files, reasons: forPerson([reason]), tests: [], trial: base };
  }
  if (wasRead(base)) checker.keep(base);
  const expected = own(base.results).filter(({ status }) => status === 'passed');
  const sound = (results: Results) => expected.every((test) => results.find(test));
  const trial = await settleFlakes(checker, base, await focus(checker, after, { files: paths }, sound));

  const isOwn = ({ where }: Reason) => !where?.file || paths.includes(where.file);
  const failures = newFailures(base.results, trial.results).filter(isOwn);
  const losses = expected.flatMap((test) => {
    const status = trial.results.statusOf(test);
    return status === 'gone' || status === 'skipped' ? { test, status } : [];
  });
  const lost = await withSuccessors(checker, before, losses, { base: base.results, now: trial.results.tests });
  const reasons = failures.length > 0 ? failures : await explainLosses(checker, before, lost);
  if (reasons.length === 0 && wasRead(trial)) checker.keep(trial);
  const asHeldout = abridged(reasons.map((reason) => ({ ...reason, code: 'heldout-failed' })));
  return { files, reasons: forPerson(asHeldout), tests: own(trial.results), trial };
}

/** All that the receipt says of held-out tests: one digest, and counts. */
function summarise(checker: Checker, runs: HeldoutRun[]) {
  const result = (finding: Finding, heldout: Evidence['heldout']) => ({ findings: { 'held-out': finding }, heldout });
  if (runs.length === 0) return result(skipped('there were none'), null);
  const reasons = runs.flatMap((run) => run.reasons);
  const tests = runs.flatMap((run) => run.tests);
  const heldout = { digest: digestOf(runs.map(({ files }) => files)), ...countsOf(tests) };
  if (checker.suites.length === 0 && runs.some(hasRun))
    return result({ reasons, note: 'only exit codes were read' }, heldout);
  const isUnloaded = ({ files, trial }: HeldoutRun) =>
    trial.results.faults.some(({ file }) => Object.hasOwn(files, file));
  if (reasons.length === 0 && runs.some(isUnloaded))
    return result(unavailable('some held-out files do not load, on the base either, so they tested nothing'), heldout);
  if (reasons.length > 0 || tests.length > 0) return result({ reasons }, heldout);
  return result(unavailable("no check runs the repository's held-out files"), null);
}

/** A run that left no report expects nothing of later changes, so it may not be cached as their measure. */
function wasRead({ results }: Trial): boolean {
  return results.runs.every(({ stage, unread }) => stage === 'check' && unread === undefined);
}

function hasRun({ trial }: HeldoutRun): boolean {
  return trial.results.runs.length > 0;
}

function runFiles(checker: Checker, tree: Required<TestTree>, own: (results: Results) => Test[]): Promise<Trial> {
  const files = Object.keys(tree.files);
  return focus(checker, tree, { files }, (results) => loaded(results, files, own));
}

function loaded(results: Results, files: string[], own: (results: Results) => Test[]): boolean {
  return own(results).length > 0 && !results.faults.some(({ file }) => files.includes(file));
}

async function runByExitCodes(checker: Checker, before: Trial, tree: Required<TestTree>): Promise<HeldoutRun> {
  const passed = (name: string) => before.results.runs.some((run) => run.check === name && succeeded(run.ending));
  const trial = await checker.run(
    tree,
    checker.policy.check.filter(({ name, run }) => run && passed(name)),
  );
  const reasons = trial.results.runs
    .filter(brokeDown)
    .map((run) => ({ ...aboutBreakdown(run), code: 'heldout-failed' }));
  return { files: tree.files, reasons: forPerson(reasons), tests: [], trial };
}

async function repositoryHeldout(checker: Checker): Promise<Files> {
  const entries = [...(await checker.list(checker.baseTree))].filter(
    ([path]) => checker.isHidden(path) && !checker.isModule(path),
  );
  return storeGitFiles(
    checker.context,
    entries.map(([path, entry]) => ({ ...entry, path })),
  );
}
