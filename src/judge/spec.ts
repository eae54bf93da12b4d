// The SPEC stage: a change that is only tests, and that the kernel sees fail.

import type { CommitId, TreeId } from '../kernel/git/repository.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import type { Files } from '../kernel/tree.ts';
import { measureBase } from './baseline.ts';
import { Checker } from './run/checker.ts';
import { focus } from './run/narrow.ts';
import { brokeDown, labelOf, type Results } from './run/results.ts';
import { type JudgedChange, openChange, recordInspection } from './steps/change.ts';
import { checkEvidence, type Finding, Findings } from './steps/evidence.ts';
import { withSecretsMasked } from './steps/masked.ts';
import { aboutBreakdown, abridged, neverRun } from './steps/reasons.ts';
import type { JudgeContext, Submission, Verdict } from './verdict.ts';

const STEPS = ['baseline', 'scope', 'protected-paths', 'test-edits', 'gates', 'proof'];

export interface Spec extends Partial<Pick<Submission, 'omitted' | 'owns' | 'mayEdit'>> {
  base: CommitId;
  candidate: TreeId;
  /** The task's own visible tests, if it came with any. */
  tests: Files;
}

export async function judgeSpec(spec: Spec, context: JudgeContext): Promise<Verdict> {
  const { base, candidate, tests, omitted, owns = [], mayEdit = [] } = spec;
  const checker = await Checker.open(base, context);
  const findings = new Findings(checker, STEPS);
  const baseline = await measureBase(checker);
  findings.add('baseline', { reasons: baseline.reasons });
  if (findings.stopped) return findings.verdict();

  const submission: Submission = { base, candidate, tests, omitted, owns, mayEdit, heldout: {}, proof: 'red-green' };
  const change = await openChange(checker, submission, baseline.results);
  recordInspection(change, findings);
  findings.add('scope', { reasons: [...change.report.reasons.scope, ...beyondTests(change)] });
  if (findings.stopped) return findings.verdict();

  context.onStep?.('proof');
  findings.add('proof', await seeFailure(change, findings));
  return withSecretsMasked(checker, candidate, findings.verdict());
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

async function seeFailure({ checker, report, exact, baseline }: JudgedChange, findings: Findings): Promise<Finding> {
  const files = [...report.testFiles.added, ...report.testFiles.changed];
  const ran = (results: Results, file: string) =>
    results.files.has(file) || results.faults.some((fault) => fault.file === file);
  const tree = { git: exact };
  const { results } =
    checker.suites.length > 0
      ? await focus(checker, tree, { files }, (few) => few.faults.length === 0 && files.some((file) => ran(few, file)))
      : await checker.run(tree, checker.policy.check);
  findings.checks = checkEvidence(checker, results, baseline.results);

  const overLimit = results.runs.filter(({ ending }) => ending.kind !== 'exited');
  if (overLimit.length > 0) return { reasons: overLimit.map(aboutBreakdown) };
  // A test that names what does not exist yet may stop the build or the whole runner.
  const stopped = results.runs.find((run) => {
    const before = baseline.results.of(run.check);
    return (brokeDown(run) || run.faults.some(({ file }) => !file)) && before && !brokeDown(before);
  });
  const notRun = stopped ? [] : report.newTestFiles.filter((file) => !ran(results, file));
  if (notRun.length > 0) {
    return {
      reasons: notRun.map(neverRun),
    };
  }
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
  return {
    reasons: [
      refusal('spec-not-red', 'No new test fails, so none asks for anything that the code does not do already.'),
    ],
  };
}
