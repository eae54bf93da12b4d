import { landExam } from './exam/land.ts';
import { type Sitting, sitExam } from './exam/sit.ts';
import { checkGenerated } from './generated.ts';
import { withKnown } from './known.ts';
import { type Judging, runSteps, type StepResult } from './loop.ts';
import { openChecker, type Trial } from './run/checker.ts';
import { inspectionOf, type JudgedChange, openChange } from './steps/change.ts';
import type { Checked } from './steps/checks.ts';
import { runChecks } from './steps/checks.ts';
import { judgeModules, keepRuns, measureBaseline, setUp } from './steps/common.ts';
import { checkForForgery } from './steps/deciding.ts';
import { confirmRefusal, deferFarTests } from './steps/defer.ts';
import { checkEvidence } from './steps/evidence.ts';
import { runNearestTests, sitExamFirst } from './steps/failures-first.ts';
import { askAboutGoneScripts } from './steps/gone-scripts.ts';
import type { HeldoutRun } from './steps/heldout.ts';
import { runHeldout } from './steps/heldout.ts';
import { beginLastRun, keepLastRun } from './steps/last-run.ts';
import { liftTestEdits } from './steps/lift/lift.ts';
import { withOldForms } from './steps/old-forms.ts';
import { checkTaskTests, countNewTests, findProof } from './steps/proof.ts';
import { checkStillFailing } from './steps/still-failing.ts';
import { measureStrength } from './steps/strength.ts';
import type { JudgeContext, Submission, Verdict } from './verdict.ts';

const ON_RECEIPT = [
  'baseline',
  'scope',
  'protected-paths',
  'test-edits',
  'gates',
  'checks',
  'proof',
  'held-out',
  'tripwire',
  'strength',
];

const STEPS = [
  measureBaseline,
  inspect,
  askAboutGoneScripts,
  deferFarTests,
  setUp,
  regenerate,
  runNearestTests,
  sitExamFirst,
  beginLastRun,
  runTests,
  checkStillFailing,
  judgeModules,
  prove,
  runHeldout,
  sitExam,
  springTripwire,
  liftTestEdits,
  landExam,
  measureStrength,
  keepLastRun,
  keepRuns,
] as const;

type Inspected = Judging & { change: JudgedChange };
type Tested = Inspected & { checked: Checked };

/** A fault of the base gives the outcome `error`. A fault of the machine rejects with an AssayError. */
export async function judge(submission: Submission, context: JudgeContext): Promise<Verdict> {
  const checker = await openChecker(submission.base, context);
  const given = { checker, submission, submissions: [submission], candidate: submission.candidate };
  const first = await runSteps(ON_RECEIPT, STEPS, { ...given, mayDefer: submission.mayDefer });
  // A test may fail only for want of a file that was left out, so a failure that is not confirmed refuses nothing.
  const stands = !first.isDeferred || first.outcome === 'admitted';
  return withKnown(stands ? first : await runSteps(ON_RECEIPT, STEPS, given));
}

async function inspect({ checker, submission, baseline }: Judging & { submission: Submission; baseline: Trial }) {
  checker.context.onStep?.('gates');
  const change = await openChange(checker, submission, baseline);
  return { ...inspectionOf(change.report), change, checker: change.checker };
}

async function regenerate({ checker, candidate, findings }: Judging): Promise<StepResult> {
  const reasons = [...(findings.gates?.reasons ?? []), ...(await checkGenerated(checker, candidate))];
  return { findings: { gates: { reasons } } };
}

async function runTests(known: Inspected) {
  known.checker.context.onStep?.('checks');
  const { change, checked } = await runChecks(known.change);
  const own = checked.hasResults ? await checkTaskTests(change, checked) : [];
  const { checker, exact: tree, baseline, report, submission } = change;
  const { findings, waived } = withOldForms(known, change, checked);
  const confirmed = known.isDeferred ? await confirmRefusal(change, checked) : {};
  return {
    ...confirmed,
    findings: {
      ...findings,
      ...confirmed.findings,
      checks: checked,
      ...(own.length > 0 && { proof: { reasons: own } }),
    },
    waived,
    checks: checkEvidence(checker, checked.counted, baseline.results),
    newTests: countNewTests(change, checked),
    checker,
    change,
    checked,
    ground: checked.ground,
    reusable: checked.reusable,
    after: { tree, results: checked.counted, moved: report.moved, accepted: submission.accepted },
  };
}

async function prove({ checker, change, checked, findings }: Tested): Promise<StepResult> {
  checker.context.onStep?.('proof');
  const proof = await findProof(change, checked);
  return { findings: { proof: { ...proof, reasons: [...(findings.proof?.reasons ?? []), ...proof.reasons] } } };
}

async function springTripwire(known: Tested & { taskHeldout: HeldoutRun[]; sitting?: Sitting }): Promise<StepResult> {
  const { checker, change, checked, taskHeldout, sitting } = known;
  checker.context.onStep?.('tripwire');
  return { findings: { tripwire: await checkForForgery(change, checked, taskHeldout[0], sitting?.run) } };
}
