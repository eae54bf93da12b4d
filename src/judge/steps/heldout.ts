// Step 7. Each of these runs has its own copy of the tree, and all that is drawn from one is for a person's eyes only.

import { digestOf } from '../../kernel/digest.ts';
import type { Reason } from '../../kernel/reason.ts';
import { errorReason, forPerson, refusal } from '../../kernel/reason.ts';
import type { Evidence } from '../../kernel/receipts/evidence.ts';
import type { Files } from '../../kernel/tree.ts';
import { storeGitFiles } from '../../kernel/tree.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import type { Lab, Specimen, Trial } from '../run/lab.ts';
import { focus, narrowed, suitesFor } from '../run/narrow.ts';
import { brokeDown, countsOf, type Results, type Test } from '../run/results.ts';
import { type Finding, skipped, unavailable } from './evidence.ts';
import { settleFlakes } from './flakes.ts';
import { aboutBreakdown, abridged, describeBreakdown } from './reasons.ts';
import { explainLosses, newFailures } from './regressions.ts';
import { withSuccessors } from './renames.ts';
import { requireAllPass, testsOf } from './required.ts';

export interface HeldoutRun {
  files: Files;
  reasons: Reason[];
  tests: Test[];
  trial: Trial;
}

/** The task's held-out tests must all pass. `ground` is the full run of the visible tests. */
export async function runTaskHeldout(lab: Lab, ground: Trial, files: Files, visible: string[]): Promise<HeldoutRun> {
  const paths = Object.keys(files);
  // The visible tests stay out even where the run cannot be narrowed, so that no answer can be read from them.
  const isVisibleTest = (path: string) => visible.includes(path) && lab.testFiles.has(path) && !path.endsWith('.go');
  const tree = { git: await lab.without(ground.tree.git, isVisibleTest), files };
  if (lab.suites.length === 0) {
    const run = await runByExitCodes(lab, ground, tree);
    const reason = refusal('heldout-failed', 'No held-out test ran, since no check that runs a command passes.');
    return hasRun(run) ? run : { ...run, reasons: forPerson([reason]) };
  }

  const own = (results: Results) => testsOf(paths, results, ground.results);
  let trial = await runFiles(lab, tree, own);
  // They may build on a visible test file.
  if (!loaded(trial.results, paths, own)) trial = await lab.run({ ...ground.tree, files }, suitesFor(lab, paths));
  const { results } = trial;
  const onBase = async () => (await lab.run(await narrowed(lab, { git: lab.tree, files }, paths), lab.suites)).results;
  const sources = await lab.read(tree, paths);
  const reasons = await requireAllPass('heldout-failed', { sources, results, without: ground.results, onBase });
  reasons.push(
    ...results.runs.filter(({ stage, ending }) => stage === 'build' || ending.kind !== 'exited').map(aboutBreakdown),
  );
  if (reasons.length === 0 && !own(results).some(({ status }) => status === 'passed')) {
    const detail = results.runs.find(brokeDown)?.output;
    reasons.push(
      refusal('heldout-failed', 'No held-out test ran. Do they lie where a check collects tests?', { detail }),
    );
  }
  if (reasons.length === 0) lab.keep(trial);
  return { files, reasons: forPerson(abridged(reasons)), tests: own(results), trial };
}

/** The repository's held-out tests must not regress. Undefined where it has none. */
export async function runRepositoryHeldout(lab: Lab, ground: Trial): Promise<HeldoutRun | undefined> {
  const files = await repositoryHeldout(lab);
  const paths = Object.keys(files);
  if (paths.length === 0) return undefined;
  const [before, after] = [
    { git: lab.tree, files },
    { ...ground.tree, files },
  ];
  if (lab.suites.length === 0) return runByExitCodes(lab, await lab.run(before, lab.policy.check), after);

  const own = (results: Results) => testsOf(paths, results, ground.results);
  const base = await runFiles(lab, before, own);
  const cutOff = base.results.runs.find(({ ending }) => ending.kind !== 'exited');
  if (cutOff) {
    const reason = errorReason('baseline-broken', `${describeBreakdown(cutOff)} on the base's held-out tests.`);
    return { files, reasons: forPerson([reason]), tests: [], trial: base };
  }
  if (wasRead(base)) lab.keep(base);
  const expected = own(base.results).filter(({ status }) => status === 'passed');
  const sound = (results: Results) => expected.every((test) => results.find(test));
  const trial = await settleFlakes(lab, base, await focus(lab, after, { files: paths }, sound));

  const isOwn = ({ where }: Reason) => !where?.file || paths.includes(where.file);
  const failures = newFailures(base.results, trial.results).filter(isOwn);
  const losses = expected.flatMap((test) => {
    const status = trial.results.statusOf(test);
    return status === 'gone' || status === 'skipped' ? { test, status } : [];
  });
  const lost = await withSuccessors(lab, before, losses, { base: base.results, now: trial.results.tests });
  const reasons = failures.length > 0 ? failures : await explainLosses(lab, before, lost);
  if (reasons.length === 0 && wasRead(trial)) lab.keep(trial);
  const asHeldout = abridged(reasons.map((reason) => ({ ...reason, code: 'heldout-failed' })));
  return { files, reasons: forPerson(asHeldout), tests: own(trial.results), trial };
}

/** All that the receipt says of held-out tests: one digest, and counts. */
export function summarise(lab: Lab, runs: HeldoutRun[]): { finding: Finding; heldout: Evidence['heldout'] } {
  if (runs.length === 0) return { finding: skipped('there were none'), heldout: null };
  const reasons = runs.flatMap((run) => run.reasons);
  const tests = runs.flatMap((run) => run.tests);
  const heldout = { digest: digestOf(runs.map(({ files }) => files)), ...countsOf(tests) };
  if (lab.suites.length === 0 && runs.some(hasRun))
    return { finding: { reasons, note: 'only exit codes were read' }, heldout };
  const unloaded = runs.flatMap(({ files, trial }) =>
    trial.results.faults.filter(({ file }) => Object.hasOwn(files, file)),
  );
  if (reasons.length === 0 && unloaded.length > 0) {
    return {
      finding: unavailable('some held-out files do not load, on the base either, so they tested nothing'),
      heldout,
    };
  }
  if (reasons.length > 0 || tests.length > 0) return { finding: { reasons }, heldout };
  return { finding: unavailable("no check runs the repository's held-out files"), heldout: null };
}

/** A run that left no report expects nothing of later changes, so it may not be cached as their measure. */
function wasRead({ results }: Trial): boolean {
  return results.runs.every(({ stage, unread }) => stage === 'check' && unread === undefined);
}

function hasRun({ trial }: HeldoutRun): boolean {
  return trial.results.runs.length > 0;
}

function runFiles(lab: Lab, tree: Required<Specimen>, own: (results: Results) => Test[]): Promise<Trial> {
  const files = Object.keys(tree.files);
  return focus(lab, tree, { files }, (results) => loaded(results, files, own));
}

function loaded(results: Results, files: string[], own: (results: Results) => Test[]): boolean {
  return own(results).length > 0 && !results.faults.some(({ file }) => files.includes(file));
}

async function runByExitCodes(lab: Lab, before: Trial, tree: Required<Specimen>): Promise<HeldoutRun> {
  const passed = (name: string) => before.results.runs.some((run) => run.check === name && succeeded(run.ending));
  const trial = await lab.run(
    tree,
    lab.policy.check.filter(({ name, run }) => run && passed(name)),
  );
  const reasons = trial.results.runs
    .filter(brokeDown)
    .map((run) => ({ ...aboutBreakdown(run), code: 'heldout-failed' }));
  return { files: tree.files, reasons: forPerson(reasons), tests: [], trial };
}

async function repositoryHeldout(lab: Lab): Promise<Files> {
  const entries = [...(await lab.list(lab.baseTree))].filter(([path]) => lab.isHidden(path) && !lab.isModule(path));
  return storeGitFiles(
    lab.context.project,
    entries.map(([path, entry]) => ({ ...entry, path })),
  );
}
