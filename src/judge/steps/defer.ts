// Among many tasks, each is judged on the tests that it can reach, and the merge queue runs the rest once for them all.

import { languageOf } from '../../languages/languages.ts';
import { isDocumentation } from '../../rules/documentation.ts';
import type { PathTest } from '../../util/globs.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Trial } from '../run/checker.ts';
import { needlessFor } from '../run/narrow.ts';
import { costsByFile, Results, type Run } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import type { Checked } from './checks.ts';
import { skipped } from './evidence.ts';
import { passedWithoutTheRest } from './failures-first.ts';
import { filesNaming, nameOf } from './reach.ts';

/** Below these, the extra run in the merge queue would cost more than is saved. */
const LEAST = { files: 5, share: 0.5 };
const MOST_HOPS = 8;

type Trees = { change: JudgedChange; baseline: Trial };

/** Takes the far test files out of every tree and of the baseline, so that later steps see a smaller project. */
export async function deferFarTests(
  known: Judging & Trees & { mayDefer?: boolean },
): Promise<StepResult & Partial<Trees>> {
  const { change, baseline, mayDefer, findings } = known;
  const { checker } = change;
  // A gate counts survivors, and only the whole suite makes one. A person is asked only about what was run in full.
  const isPlain = change.edits.length === 0 && Object.values(findings).every(({ reasons }) => reasons.length === 0);
  const pays = baseline.results.files.size >= LEAST.files;
  const reached = mayDefer && isPlain && pays && !checker.policy.gates.min_strength && (await filesInReach(change));
  if (!reached) return { findings: {} };

  const { tests, faults, files } = baseline.results;
  const failing = [...faults, ...tests.filter(({ status }) => status === 'failed')].map(({ file }) => file);
  const standsAlone = needsNoOldTest(change, needlessFor(checker, [...reached, ...failing]));
  const fillers = standsAlone ? [] : baseline.results.runs.flatMap(quickestFile);
  const isFar = needlessFor(checker, [...reached, ...failing, ...fillers]);
  const far = [...files].filter(isFar).length;
  if (far < Math.max(LEAST.files, LEAST.share * files.size)) return { findings: {} };

  const [base, start, exact, authored] = await Promise.all([
    checker.without(baseline.tree.git, isFar),
    checker.without(change.start, isFar),
    checker.without(change.exact, isFar),
    checker.without(standsAlone ? change.exact : change.authored, isFar),
  ]);
  const lessFar = (run: Run): Run => ({ ...run, tests: run.tests.filter(({ file }) => !isFar(file)) });
  const near = { tree: { git: base }, results: new Results(baseline.results.runs.map(lessFar)) };
  const note = `${far} of ${files.size} old test files ran only in the merge queue, and met no mutant`;
  return {
    findings: { reach: skipped(note) },
    baseline: near,
    change: { ...change, baseline: near, start, exact, authored },
    isDeferred: true,
  };
}

/** Where the base passes a failed test without the far files too, the refusal is final. */
export async function confirmRefusal(
  { checker, baseline }: JudgedChange,
  { reasons, authored }: Checked,
): Promise<Partial<StepResult>> {
  if (!(await passedWithoutTheRest(checker, baseline, reasons, authored))) return {};
  return { isDeferred: undefined, findings: { reach: skipped('a near test failed, so the far ones did not run') } };
}

/** It reaches no old test and brings new ones, so the run without them would be empty. The merge queue makes that run. */
function needsNoOldTest({ checker, baseline, report, testChanges, submission }: JudgedChange, isFar: PathTest) {
  const isAllNew = testChanges.length > 0 && testChanges.every(({ path }) => report.newTestFiles.includes(path));
  const hasOthers = submission.exam || Object.keys({ ...submission.tests, ...submission.heldout }).length > 0;
  return isAllNew && !hasOthers && checker.suites.length === 1 && [...baseline.results.files].every(isFar);
}

/** What was changed or given, and the code that names it, however indirectly. Undefined where that cannot be told. */
export async function filesInReach({
  checker,
  report,
  exact,
  submission,
}: JudgedChange): Promise<string[] | undefined> {
  const changed = report.changes.map(({ path }) => path).filter((path) => !isDocumentation(path));
  if (!changed.every(languageOf)) return undefined;
  const reached = new Set(changed);
  for (let [hop, fresh] = [0, changed]; fresh.length > 0; hop++) {
    const names = fresh.map(nameOf);
    if (hop === MOST_HOPS || names.some((name) => /^(\.|src|lib)$/.test(name))) return undefined;
    fresh = (await filesNaming(checker, exact, names)).filter((path) => languageOf(path) && !reached.has(path));
    for (const path of fresh) reached.add(path);
  }
  return [...reached, ...Object.keys({ ...submission.tests, ...submission.exam?.files })];
}

/** Many runners fail where they find no test at all. */
function quickestFile({ tests }: Run): string[] {
  const costs = [...costsByFile(tests)].sort(([, a], [, b]) => a - b);
  return costs.slice(0, 1).map(([file]) => file);
}
