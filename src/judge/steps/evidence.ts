import { outcomeOf, type Reason } from '../../kernel/reason.ts';
import type { CheckEvidence, Evidence, StepEvidence } from '../../kernel/receipts/evidence.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import type { Checker } from '../run/checker.ts';
import { countsOf, labelOf, type Results } from '../run/results.ts';
import type { Verdict } from '../verdict.ts';

/** What one step found. With no `status`, its reasons decide that. A note goes on the receipt, for anyone to read. */
export interface Finding {
  reasons: Reason[];
  status?: 'skipped' | 'unavailable' | 'approved';
  note?: string;
}

export const skipped = (note: string): Finding => ({ reasons: [], status: 'skipped', note });
export const unavailable = (note: string): Finding => ({ reasons: [], status: 'unavailable', note });

export function stepEvidence(step: string, { reasons, status, note }: Finding): StepEvidence {
  const outcome = outcomeOf(reasons);
  const found = outcome === 'needs-approval' ? outcome : 'failed';
  return { step, status: outcome === 'admitted' ? (status ?? 'passed') : found, ...(note && { note }) };
}

/** Gathers the steps of one verdict. */
export class Findings {
  checks: CheckEvidence[] = [];
  heldout: Evidence['heldout'] = null;
  waived: Reason[] = [];
  readonly #checker: Checker;
  readonly #steps: string[];
  readonly #found = new Map<string, Finding>();

  constructor(checker: Checker, steps: string[]) {
    this.#checker = checker;
    this.#steps = [...steps];
  }

  /** A step that was not listed goes last. */
  add(step: string, finding: Finding): void {
    if (!this.#steps.includes(step)) this.#steps.push(step);
    this.#found.set(step, finding);
  }

  /** Whether no later step could change the outcome. What needs approval stops nothing. */
  get stopped(): boolean {
    return [...this.#found.values()].some(({ reasons }) => reasons.some(({ outcome }) => outcome !== 'needs-approval'));
  }

  verdict(): Verdict {
    const { policy, machine } = this.#checker;
    const findingOf = (step: string) => this.#found.get(step) ?? skipped('an earlier step failed');
    const reasons = this.#steps.flatMap((step) => findingOf(step).reasons);
    const steps = this.#steps.map((step) => stepEvidence(step, findingOf(step)));
    const evidence = { policy: policy.digest, ...machine, checks: this.checks, heldout: this.heldout, steps };
    return { outcome: outcomeOf(reasons), reasons, waived: this.waived, evidence };
  }
}

/** Only for runs of visible tests, since it names them. */
export function checkEvidence(checker: Checker, results: Results, baseline: Results): CheckEvidence[] {
  return checker.policy.check.flatMap(({ name, runner, pipeline }): CheckEvidence[] => {
    const run = results.of(name);
    if (!run) return [];
    if (!runner) {
      const passed = Number(succeeded(run.ending));
      const kind = pipeline ? 'cross-process' : 'exit-code';
      return [{ name, runner: pipeline ? 'pipeline' : 'exit-code', kind, passed, failed: 1 - passed, skipped: 0 }];
    }
    const failed = [
      ...run.faults.filter(({ file }) => file && baseline.faults.some((fault) => fault.file === file)),
      ...run.tests.filter((test) => test.status === 'failed' && baseline.statusOf(test) === 'failed'),
    ];
    const flaky = run.tests.filter((test) => test.flaky);
    return [
      {
        name,
        runner,
        kind: 'in-process',
        ...countsOf(run.tests),
        ...(failed.length > 0 && { failedOnBase: failed.map(labelOf) }),
        ...(flaky.length > 0 && { flaky: flaky.map(labelOf) }),
      },
    ];
  });
}
