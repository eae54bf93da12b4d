// The one loop of every verdict.
import type { TreeId } from '../kernel/git/repository.ts';
import { outcomeOf } from '../kernel/reason.ts';
import type { Evidence } from '../kernel/receipts/evidence.ts';
import type { Ahead } from './run/ahead.ts';
import type { Checker } from './run/checker.ts';
import { type Findings, skipped, stepEvidence } from './steps/evidence.ts';
import { withSecretsMasked } from './steps/masked.ts';
import type { Verdict } from './verdict.ts';

/** What a step returns, beside anything that it has learnt for later steps. Each part replaces what was known. */
export interface StepResult
  extends Partial<Pick<Evidence, 'checks' | 'heldout' | 'newTests' | 'exam' | 'strength'>>,
    Partial<Pick<Verdict, 'waived' | 'lifted' | 'examined' | 'isDeferred'>> {
  /** One under a name that has a finding already replaces it. So a later step can lift an approval. */
  findings: Findings;
}

/** What every step may read. */
export interface Judging extends StepResult {
  checks: Evidence['checks'];
  heldout: Evidence['heldout'];
  waived: Verdict['waived'];
  checker: Checker;
  candidate: TreeId;
  /** A run that goes on beside the steps, and ends with them. */
  ahead?: Ahead;
}

type JudgeStep<Known, Learnt = StepResult> = (known: Known) => Learnt | Promise<Learnt>;

/** A list does not compile where a step reads what no earlier one returns. */
type InOrder<Known, Steps> = Steps extends readonly [JudgeStep<never, infer Learnt>, ...infer Rest]
  ? readonly [JudgeStep<Known>, ...InOrder<Known & Learnt, Rest>]
  : Steps;

/**
 * Runs the steps until one refuses or errs. What needs approval stops nothing.
 * The receipt lists `names` in order, whether or not they were reached, and then any other that a step found.
 */
export async function runSteps<Given, const Steps extends readonly JudgeStep<never>[]>(
  names: string[],
  steps: Steps & NoInfer<InOrder<Given & Judging, Steps>>,
  given: Given & Pick<Judging, 'checker' | 'candidate'>,
): Promise<Verdict> {
  const unreached = Object.fromEntries(names.map((name) => [name, skipped('an earlier step failed')]));
  let known: Judging = { findings: unreached, checks: [], heldout: null, waived: [], ...given };
  try {
    for (const step of steps as readonly JudgeStep<Judging>[]) {
      const learnt = await step(known);
      known = { ...known, ...learnt, findings: { ...known.findings, ...learnt.findings } };
      if (['refused', 'error'].includes(verdictOf(known).outcome)) break;
    }
  } finally {
    await known.ahead?.end();
  }
  return withSecretsMasked(known.checker, known.candidate, verdictOf(known));
}

function verdictOf(known: Judging): Verdict {
  const { checker, findings, checks, heldout, newTests, exam, strength, waived, lifted, examined, isDeferred } = known;
  const reasons = Object.values(findings).flatMap((finding) => finding.reasons);
  const steps = Object.entries(findings).map(([name, finding]) => stepEvidence(name, finding));
  const evidence = {
    policy: checker.policy.digest,
    ...checker.machine,
    checks,
    heldout,
    newTests,
    exam,
    strength,
    steps,
  };
  return { outcome: outcomeOf(reasons), reasons, waived, lifted, evidence, examined, isDeferred };
}
