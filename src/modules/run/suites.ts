import { type Reason, refusal } from '../../kernel/reason.ts';
import type { Conformance } from '../formats/conformance.ts';
import { type CaseFailure, type CaseRunner, runCase } from './cases.ts';
import type { Answer } from './guest.ts';
import type { Schemas } from './validate.ts';

export type Ask = (op: string, input: unknown, timeoutMs: number) => Promise<Answer>;

export interface ConformanceTest {
  /** `how` says how it was run, where that was not the first time. */
  run(ask: Ask, how?: string): Promise<Reason | undefined>;
}

/** The cases and properties of these files. Each property gets at most `mostInputs`. */
export function testsIn(suites: Conformance[], schemas: Schemas, mostInputs = Infinity): ConformanceTest[] {
  return suites.flatMap(({ file, timeoutMs, cases, properties, propertyInputs }) => {
    const test = (kind: string, name: string, run: (runner: CaseRunner) => Promise<CaseFailure | undefined>) => ({
      async run(ask: Ask, how = '') {
        const failure = await run({ schemas, ask: (op, input) => ask(op, input, timeoutMs) });
        const more = { detail: failure?.detail, where: { file, test: name } };
        return failure && refusal(failure.code, `${kind} "${name}" failed${how}: ${failure.what}.`, more);
      },
    });
    return [
      ...cases.map((one, index) => test('Case', one.name ?? `${index + 1}`, (runner) => runCase(one, runner))),
      ...properties.map((one) => {
        const count = Math.min(mostInputs, one.propertyInputs ?? propertyInputs);
        return test('Property', one.name, async (runner) =>
          (await import('./properties.ts')).runProperty(one, count, runner),
        );
      }),
    ];
  });
}
