import { outcomeOf, type Reason } from '../../kernel/reason.ts';
import type { CheckEvidence, StepEvidence } from '../../kernel/receipts/evidence.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import type { Checker } from '../run/checker.ts';
import { countsOf, labelOf, type Results } from '../run/results.ts';

/** What one step found. With no `status`, its reasons decide that. A note goes on the receipt, for anyone to read. */
export interface Finding {
  reasons: Reason[];
  status?: 'skipped' | 'unavailable' | 'approved';
  note?: string;
}

/** By the name of a step on the receipt. */
export type Findings = Readonly<Record<string, Finding>>;

export const skipped = (note: string): Finding => ({ reasons: [], status: 'skipped', note });
export const unavailable = (note: string): Finding => ({ reasons: [], status: 'unavailable', note });

export function withReasons(findings: Findings, change: (reasons: Reason[]) => Reason[]): Findings {
  return Object.fromEntries(
    Object.entries(findings).map(([name, one]) => [name, { ...one, reasons: change(one.reasons) }]),
  );
}

export function stepEvidence(step: string, { reasons, status, note }: Finding): StepEvidence {
  const outcome = outcomeOf(reasons);
  const found = outcome === 'needs-approval' ? outcome : 'failed';
  return { step, status: outcome === 'admitted' ? (status ?? 'passed') : found, ...(note && { note }) };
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
