// The verdict on one change. Cheap steps run first, and a refusal ends it; what needs approval does not.
import { refusal } from '../kernel/reason.ts';
import { measureBase } from './baseline.ts';
import { checkGenerated } from './generated.ts';
import { Checker } from './run/checker.ts';
import { install, SetupFailed } from './setup/install.ts';
import { type JudgedChange, openChange, recordInspection } from './steps/change.ts';
import { runChecks } from './steps/checks.ts';
import { checkForForgery } from './steps/deciding.ts';
import { checkEvidence, type Finding, Findings, skipped } from './steps/evidence.ts';
import { runRepositoryHeldout, runTaskHeldout, summarise } from './steps/heldout.ts';
import { withSecretsMasked } from './steps/masked.ts';
import { checkTaskTests, findProof } from './steps/proof.ts';
import { checkStillFailing } from './steps/still-failing.ts';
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
  const checker = await Checker.open(submission.base, context);
  const findings = new Findings(checker, STEPS);
  const baseline = await measureBase(checker);
  findings.add('baseline', { reasons: baseline.reasons });
  if (findings.stopped) return findings.verdict();

  context.onStep?.('gates');
  const change = await openChange(checker, submission, baseline.results);
  recordInspection(change, findings);
  if (!findings.stopped) findings.add('checks', await setUp(change));
  if (!findings.stopped) recordInspection(change, findings, await checkGenerated(checker, submission.candidate));
  if (!findings.stopped) await runTests(change, findings);
  return withSecretsMasked(checker, submission.candidate, findings.verdict());
}

/** The base's setup has worked, so where this one fails, the change's manifests are at fault. */
async function setUp({ checker, exact }: JudgedChange): Promise<Finding> {
  try {
    await install(checker, exact);
    return skipped('an earlier step failed');
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    return { reasons: [refusal('setup-failed', error.message, error)] };
  }
}

async function runTests(change: JudgedChange, findings: Findings): Promise<void> {
  const { checker, submission, baseline } = change;
  const { context } = checker;
  context.onStep?.('checks');
  const checked = await runChecks(change);
  findings.checks = checkEvidence(checker, checked.counted, baseline.results);
  findings.add('checks', checked);
  const ownTests = checked.hasResults ? await checkTaskTests(change, checked) : [];
  if (ownTests.length > 0) findings.add('proof', { reasons: ownTests });
  if (findings.stopped) return;

  const after = { tree: change.exact, results: checked.counted, moved: change.report.moved };
  findings.add(
    'baseline',
    await checkStillFailing(checker, baseline.results, { ...after, accepted: submission.accepted }),
  );

  const modules = await context.extensions?.judgeModules?.(
    { base: checker.base, candidate: submission.candidate },
    context,
  );
  if (modules) findings.add('modules', { reasons: modules });
  if (findings.stopped) return;

  context.onStep?.('proof');
  const proof = await findProof(change, checked);
  findings.add('proof', { ...proof, reasons: [...ownTests, ...proof.reasons] });

  context.onStep?.('held-out');
  const hasOwn = Object.keys(submission.heldout).length > 0;
  const own = hasOwn ? await runTaskHeldout(checker, checked.ground, submission.heldout, change.taskFiles) : undefined;
  const shared = await runRepositoryHeldout(checker, checked.ground);
  const { finding, heldout } = summarise(checker, [own ?? [], shared ?? []].flat());
  findings.heldout = heldout;
  findings.add('held-out', finding);
  if (findings.stopped) return;

  context.onStep?.('tripwire');
  findings.add('tripwire', await checkForForgery(change, checked, own));
  if (!findings.stopped) checker.keep(checked.reusable);
}
