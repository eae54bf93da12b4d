// Before a slow suite, what is likeliest to fail runs by itself, so that a bad attempt is refused in seconds.
// These steps can only refuse. What passes them is judged as if they had not run.

import { posix } from 'node:path';
import type { Reason } from '../../kernel/reason.ts';
import { sum } from '../../util/collections.ts';
import { sitExam } from '../exam/sit.ts';
import type { Judging, StepResult } from '../loop.ts';
import type { Checker, Trial } from '../run/checker.ts';
import { checksOf, narrowed } from '../run/narrow.ts';
import { costsByFile, type Results } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import { checkEvidence, skipped } from './evidence.ts';
import { settleFlakes } from './flakes.ts';
import { filesNaming, nameOf } from './reach.ts';
import { abridged } from './reasons.ts';
import { newFailures } from './regressions.ts';

const SLOW = { seconds: 5, files: 5 };
/** How much of the suite's time may go to its likeliest failures. */
const SHARE = { one: 0.2, many: 0.06 };

type Known = Judging & { change: JudgedChange };

const NOTHING: StepResult = { findings: {} };

export async function runNearestTests({ change, isDeferred }: Known): Promise<StepResult> {
  const { checker, baseline, report, edits } = change;
  // An edit may excuse an old test's failure.
  const files = isSlow(baseline) && !isDeferred && edits.length === 0 ? await nearestFiles(change) : [];
  if (files.length === 0) return NOTHING;
  const checks = checksOf(checker, baseline.results.in(files));
  const run = await checker.run(await narrowed(checker, { git: change.authored }, files), checks);
  const { results } = await settleFlakes(checker, baseline, run);
  const reasons = newFailures(baseline.results, results, report.moved).filter(({ where }) =>
    files.includes(where?.file ?? ''),
  );
  if (reasons.length === 0) return NOTHING;
  const near = { ...baseline, tree: await narrowed(checker, baseline.tree, files) };
  if (!(await passedWithoutTheRest(checker, near, reasons, results))) return NOTHING;
  return {
    findings: {
      checks: { reasons: abridged(reasons), note: 'a test near the change failed, so the rest did not run' },
    },
    checks: checkEvidence(checker, results, baseline.results),
  };
}

/** The exam's run is needed anyway, and is not made twice. */
export async function sitExamFirst(known: Known): Promise<StepResult> {
  const { submission, baseline } = known.change;
  if (!submission.mayResit || known.isDeferred || !isSlow(baseline)) return NOTHING;
  const sat = await sitExam(known);
  // The rest of the verdict is not known, so it must not be one that a person could approve.
  const reasons = (sat.findings.exam?.reasons ?? []).map((reason): Reason => ({ ...reason, outcome: 'refused' }));
  if (reasons.length === 0) return NOTHING;
  return { ...sat, findings: { checks: skipped('the exam failed, so they did not run'), exam: { reasons } } };
}

/** A test may fail only for want of a file that was left out. Not so where the base, as `near` has it, passes it. */
export async function passedWithoutTheRest(
  checker: Checker,
  near: Trial,
  reasons: Reason[],
  now: Results,
): Promise<boolean> {
  const refused = new Set(reasons.flatMap(({ outcome, where }) => (outcome === 'refused' && where?.file) || []));
  const suspects = near.results.tests.filter(
    (test) => refused.has(test.file) && test.status === 'passed' && now.statusOf(test) !== 'passed',
  );
  if (suspects.length === 0) return false;
  const { results } = await checker.run(near.tree, checksOf(checker, suspects));
  return suspects.every((test) => results.statusOf(test) === 'passed');
}

function isSlow({ results }: Trial): boolean {
  return results.seconds >= SLOW.seconds && results.files.size >= SLOW.files;
}

/** Old test files that are named after a changed file, and then those that name one: the quickest first. */
async function nearestFiles({ checker, baseline, report, authored, taskFiles }: JudgedChange): Promise<string[]> {
  const changed = report.changes.flatMap(({ path, before }) => (before && !checker.isTest(path) ? path : []));
  const names = changed.flatMap((path) => [posix.parse(path).name, nameOf(path)]).filter((name) => name !== '.');
  const naming = new Set(await filesNaming(checker, authored, names));
  const costs = [...costsByFile(baseline.results.tests)].sort(([, a], [, b]) => a - b);
  const old = costs.filter(([file]) => checker.testFiles.has(file) && !taskFiles.includes(file));
  const isNamesake = (file: string) => names.some((name) => posix.basename(file).includes(name));
  const near = [
    ...old.filter(([file]) => isNamesake(file)),
    ...old.filter(([file]) => naming.has(file) && !isNamesake(file)),
  ];
  // What no test is charged for, such as loading, is shared out among the files.
  const [all, tested] = [1000 * baseline.results.seconds, sum(costs.map(([, ms]) => ms))];
  const loading = Math.max(0, all - tested) / costs.length;
  const chosen: string[] = [];
  let share = 0;
  for (const [file, ms] of near) {
    const more = share + (ms + loading) / Math.max(all, tested);
    if (more > (chosen.length === 0 ? SHARE.one : SHARE.many)) continue;
    chosen.push(file);
    share = more;
  }
  return chosen;
}
