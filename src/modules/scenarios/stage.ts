import type { Move, Step } from '../formats/scenarios.ts';
import type { CaseFailure } from '../run/cases.ts';
import { valueAt } from '../run/cases.ts';
import type { CallResult } from '../run/checked.ts';
import type { PathRoots } from '../run/conditions.ts';
import type { Schemas } from '../run/validate.ts';
import { show } from '../values.ts';

/** The running modules that a scenario is played on. */
export interface Stage {
  schemas(node: string): Schemas;
  call(step: Step | Move, input: unknown): Promise<CallResult>;
}

export function failed(what: string, lines: string[], result?: CallResult): CaseFailure {
  const isLimit = result?.kind === 'broke' && result.code === 'over-limit';
  return { code: isLimit ? 'over-limit' : 'scenario-failed', what, detail: lines.join('\n') };
}

export function lineOf({ node, op }: Step | Move, input: unknown, result: CallResult): string {
  const outcome =
    result.kind === 'out'
      ? `returned ${show(result.out)}`
      : `${result.kind === 'thrown' ? 'threw' : 'failed with'} ${result.code}: ${show(result.message)}`;
  return `${node}.${op}(${show(input)}) ${outcome}`;
}

/** The values after a step, whose output is kept under its `as`. */
export function keeping(scope: PathRoots, { as, take = '' }: Step | Move, out: unknown): PathRoots {
  return as === undefined ? scope : { ...scope, [as]: valueAt(out, take) };
}
