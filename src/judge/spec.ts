// The SPEC stage: a change that is only tests, and that the kernel sees fail.

import { type Reason, refusal } from '../kernel/reason.ts';
import { type Judging, runSteps, type StepResult } from './loop.ts';
import { knowing, openChecker, type Trial } from './run/checker.ts';
import { focus } from './run/narrow.ts';
import { brokeDown, labelOf, type Results } from './run/results.ts';
import { inspectionOf, type JudgedChange, openChange } from './steps/change.ts';
import { measureBaseline } from './steps/common.ts';
import { checkEvidence, type Finding } from './steps/evidence.ts';
import { aboutBreakdown, abridged, neverRun } from './steps/reasons.ts';
import type { JudgeContext, Submission, Verdict } from './verdict.ts';

const ON_RECEIPT = ['baseline', 'scope', 'protected-paths', 'test-edits', 'gates', 'proof'];

export async function judgeSpec(spec: Submission, context: JudgeContext): Promise<Verdict> {
  const submission: Submission = { ...spec, proof: 'red-green' };
  const given = { checker: await openChecker(spec.base, context), submission, candidate: spec.candidate };
  return runSteps(ON_RECEIPT, [measureBaseline, inspect, seeFailure], given);
}

async function inspect({ checker, submission, baseline }: Judging & { submission: Submission; baseline: Trial }) {
  const change = await openChange(checker, submission, baseline);
  const { reasons } = change.report;
  const scope = [...reasons.scope, ...beyondTests(change)];
  return { ...inspectionOf({ ...change.report, reasons: { ...reasons, scope } }), change, checker: change.checker };
}

function beyondTests({ report, testChanges }: JudgedChange): Reason[] {
  const others = report.changes.filter((change) => !testChanges.includes(change));
  return abridged(
    others.map(({ path: file }) =>
      refusal('spec-not-tests', `${file} is not a test file, and this stage may write only tests.`, {
        where: { file },
      }),
    ),
  );
}

async function seeFailure({ checker, change }: Judging & { change: JudgedChange }): Promise<StepResult> {
  const { report, exact, baseline } = change;
  checker.context.onStep?.('proof');
  const files = [...report.testFiles.added, ...report.testFiles.changed];
  const tree = { git: exact };
  const { results } =
    checker.suites.length > 0
      ? await focus(checker, tree, { files }, (few) => few.faults.length === 0 && files.some((file) => ran(few, file)))
      : await checker.run(tree, checker.policy.check);
  const proof = failureAmong(files, { ...change, checker: knowing(checker, { results }) }, results);
  return { findings: { proof }, checks: checkEvidence(checker, results, baseline.results) };
}

function ran(results: Results, file: string): boolean {
  return results.files.has(file) || results.faults.some((fault) => fault.file === file);
}

function failureAmong(files: string[], { checker, report, baseline }: JudgedChange, results: Results): Finding {
  const overLimit = results.runs.filter(({ ending }) => ending.kind !== 'exited');
  if (overLimit.length > 0) return { reasons: overLimit.map(aboutBreakdown) };
  // A test that names what does not exist yet may stop the build or the whole runner.
  const stopped = results.runs.find((run) => {
    const before = baseline.results.of(run.check);
    return (brokeDown(run) || run.faults.some(({ file }) => !file)) && before && !brokeDown(before);
  });
  const notRun = stopped ? [] : report.newTestFiles.filter((file) => !ran(results, file));
  if (notRun.length > 0) return { reasons: notRun.map(neverRun) };
  const failure =
    results.tests.find(
      (test) =>
        test.status === 'failed' &&
        baseline.results.statusOf(test) !== 'failed' &&
        (!test.file || files.includes(test.file)),
    ) ?? results.faults.find(({ file }) => files.includes(file) && checker.testFiles.has(file));
  if (failure) return { reasons: [], note: `${labelOf(failure)} fails, as it must` };
  if (stopped && (checker.suites.length === 0 || files.some((file) => checker.testFiles.has(file)))) {
    return { reasons: [], note: `the check "${stopped.check}" fails, as it must` };
  }
  const message = 'No new test fails, so none asks for anything that the code does not do already.';
  return { reasons: [refusal('spec-not-red', message)] };
}
