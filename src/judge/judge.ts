import { checkGenerated } from './generated.ts';
import { type Judging, runSteps, type StepResult } from './loop.ts';
import { openChecker, type Trial } from './run/checker.ts';
import { inspectionOf, type JudgedChange, openChange } from './steps/change.ts';
import type { Checked } from './steps/checks.ts';
import { runChecks } from './steps/checks.ts';
import { checkForForgery } from './steps/deciding.ts';
import { checkEvidence } from './steps/evidence.ts';
import type { HeldoutRun } from './steps/heldout.ts';
import { runRepositoryHeldout, runTaskHeldout, summarise } from './steps/heldout.ts';
import { withOldForms } from './steps/old-forms.ts';
import { measureBaseline, setUp } from './steps/prepare.ts';
import { checkTaskTests, findProof } from './steps/proof.ts';
import { checkStillFailing } from './steps/still-failing.ts';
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
];

const STEPS = [
  measureBaseline,
  inspect,
  setUp,
  regenerate,
  runTests,
  askAboutOldFailures,
  judgeModules,
  prove,
  runHeldout,
  springTripwire,
  keepRuns,
] as const;

type Inspected = Judging & { change: JudgedChange };
type Tested = Inspected & { checked: Checked };

/** A fault of the base gives the outcome `error`. A fault of the machine rejects with an AssayError. */
export async function judge(submission: Submission, context: JudgeContext): Promise<Verdict> {
  const checker = await openChecker(submission.base, context);
  return runSteps(ON_RECEIPT, STEPS, { checker, submission, candidate: submission.candidate });
}

async function inspect({ checker, submission, baseline }: Judging & { submission: Submission; baseline: Trial }) {
  checker.context.onStep?.('gates');
  const change = await openChange(checker, submission, baseline);
  return { ...inspectionOf(change.report), change, checker: change.checker };
}

async function regenerate({ checker, candidate, change }: Inspected): Promise<StepResult> {
  const reasons = [...change.report.reasons.gates, ...(await checkGenerated(checker, candidate))];
  return { findings: { gates: { reasons } } };
}

async function runTests(known: Inspected) {
  known.checker.context.onStep?.('checks');
  const { change, checked } = await runChecks(known.change);
  const own = checked.hasResults ? await checkTaskTests(change, checked) : [];
  const { findings, waived } = inspectionOf(withOldForms(change, checked));
  return {
    findings: { ...findings, checks: checked, ...(own.length > 0 && { proof: { reasons: own } }) },
    waived,
    checks: checkEvidence(change.checker, checked.counted, change.baseline.results),
    checker: change.checker,
    change,
    checked,
  };
}

async function askAboutOldFailures({ checker, change, checked }: Tested): Promise<StepResult> {
  const { exact, report, submission, baseline } = change;
  const after = { tree: exact, results: checked.counted, moved: report.moved, accepted: submission.accepted };
  return { findings: { baseline: await checkStillFailing(checker, baseline.results, after) } };
}

async function judgeModules({ checker: { context, commit, policy }, candidate }: Judging): Promise<StepResult> {
  const reasons = await context.judgeModules({ base: commit, candidate, policy }, context);
  return { findings: reasons ? { modules: { reasons } } : {} };
}

async function prove({ checker, change, checked, findings }: Tested): Promise<StepResult> {
  checker.context.onStep?.('proof');
  const proof = await findProof(change, checked);
  return { findings: { proof: { ...proof, reasons: [...(findings.proof?.reasons ?? []), ...proof.reasons] } } };
}

async function runHeldout({ checker, change: { submission, taskFiles }, checked: { ground } }: Tested) {
  checker.context.onStep?.('held-out');
  const own = await runTaskHeldout(checker, ground, submission.heldout, taskFiles);
  return { ...summarise(checker, [own, await runRepositoryHeldout(checker, ground)]), taskHeldout: own };
}

async function springTripwire(known: Tested & { taskHeldout: HeldoutRun | undefined }): Promise<StepResult> {
  known.checker.context.onStep?.('tripwire');
  return { findings: { tripwire: await checkForForgery(known.change, known.checked, known.taskHeldout) } };
}

function keepRuns({ checker, checked }: Tested): StepResult {
  checker.keep(checked.reusable);
  return { findings: {} };
}
