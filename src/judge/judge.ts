// The verdict on one change. Cheap steps run first, and a refusal ends it; what needs approval does not.
import { measureBase } from './baseline.ts';
import { checkGenerated } from './generated.ts';
import { Lab } from './run/lab.ts';
import type { Test } from './run/results.ts';
import { install, SetupFailed } from './setup/install.ts';
import { type Case, openCase, recordInspection } from './steps/case.ts';
import { type Checked, runChecks } from './steps/checks.ts';
import { checkEvidence, type Finding, Findings, skipped, unavailable } from './steps/evidence.ts';
import { type HeldoutRun, runRepositoryHeldout, runTaskHeldout, summarise } from './steps/heldout.ts';
import { checkTaskTests, findProof, runAlone, testSetsOf } from './steps/proof.ts';
import { forPerson, refusal } from './steps/reasons.ts';
import { springOn } from './steps/tripwire.ts';
import type { JudgeContext, Submission, Verdict } from './verdict.ts';

const STEPS = [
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

/** A fault of the base gives the outcome `error`. A fault of the machine rejects with an AssayError. */
export async function judge(submission: Submission, context: JudgeContext): Promise<Verdict> {
  const lab = await Lab.open(submission.base, context);
  const findings = new Findings(lab, STEPS);
  const baseline = await measureBase(lab);
  findings.add('baseline', { reasons: baseline.reasons });
  if (findings.stopped) return findings.verdict();

  context.onStep?.('gates');
  const change = await openCase(lab, submission, baseline.results);
  recordInspection(change, findings);
  if (!findings.stopped) findings.add('checks', await setUp(change));
  if (!findings.stopped) recordInspection(change, findings, await checkGenerated(lab, submission.candidate));
  if (!findings.stopped) await runTests(change, findings);
  return findings.verdict();
}

/** The base's setup has worked, so where this one fails, the change's manifests are at fault. */
async function setUp({ lab, exact }: Case): Promise<Finding> {
  try {
    await install(lab, exact);
    return skipped('an earlier step failed');
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    return { reasons: [refusal('setup-failed', error.message, error)] };
  }
}

async function runTests(change: Case, findings: Findings): Promise<void> {
  const { lab, submission, baseline } = change;
  const { context } = lab;
  context.onStep?.('checks');
  const checked = await runChecks(change);
  findings.checks = checkEvidence(lab, checked.counted, baseline.results);
  findings.add('checks', checked);
  const ownTests = checked.hasResults ? await checkTaskTests(change, checked) : [];
  if (ownTests.length > 0) findings.add('proof', { reasons: ownTests });
  if (findings.stopped) return;

  const modules = await context.extensions?.judgeModules?.(
    { base: lab.base, candidate: submission.candidate },
    context,
  );
  if (modules) findings.add('modules', { reasons: modules });
  if (findings.stopped) return;

  context.onStep?.('proof');
  const proof = await findProof(change, checked);
  findings.add('proof', { ...proof, reasons: [...ownTests, ...proof.reasons] });

  context.onStep?.('held-out');
  const hasOwn = Object.keys(submission.heldout).length > 0;
  const own = hasOwn ? await runTaskHeldout(lab, checked.ground, submission.heldout, change.taskFiles) : undefined;
  const shared = await runRepositoryHeldout(lab, checked.ground);
  const { finding, heldout } = summarise(lab, [own ?? [], shared ?? []].flat());
  findings.heldout = heldout;
  findings.add('held-out', finding);
  if (findings.stopped) return;

  context.onStep?.('tripwire');
  findings.add('tripwire', await tripwire(change, checked, own));
  if (!findings.stopped) lab.keep(checked.reusable);
}

/** On the deciding tests: the task's held-out ones, else its visible ones, else the agent's. */
async function tripwire(change: Case, checked: Checked, heldout: HeldoutRun | undefined): Promise<Finding> {
  const { lab, baseline } = change;
  if (lab.suites.length === 0) return unavailable('no check has a runner');
  if (heldout) {
    const finding = await springOn(lab, heldout.trial, heldout.tests);
    return { ...finding, reasons: forPerson(finding.reasons) };
  }
  const [set] = testSetsOf(change, checked);
  if (!set) return skipped('no test decides this change');
  const fresh = set.tests.filter((test) => baseline.results.statusOf(test) !== 'passed');
  const isAgents = fresh.length > 0 && !change.taskFiles.includes(set.tests[0]?.file ?? '');
  const isBystander = (test: Test) => isAgents && baseline.results.statusOf(test) === 'passed';
  return springOn(lab, await runAlone(change, set), isAgents ? fresh : set.tests, isBystander);
}
