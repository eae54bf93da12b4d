// Holds a result to what was declared of it: a node's to its ::OUT and ::VALIDATE, an element's to its ::EACH.
import type { ValidationResult } from '../document.ts';
import { actionOf, type Contract, namesIn } from '../syntax/ast.ts';
import { mismatch } from '../types.ts';
import type { RunValue } from '../value.ts';
import { test } from './evaluate.ts';
import { lookupIn } from './inputs.ts';
import type { CodeOutcome } from './state.ts';

export const WITHHELD = 'The rest is withheld, since it may hold a secret.';

export type HeldOutcome = Pick<CodeOutcome, 'status' | 'validations' | 'error'>;

/** A name that `read` lacks is the result. */
export function holdTo(
  { outputs, assertions }: Contract,
  result: RunValue,
  read: Map<string, RunValue>,
  lookup = lookupIn(read, result),
): HeldOutcome {
  for (const { address, type } of outputs) {
    const actual = mismatch(type, result.json);
    if (!actual) continue;
    const hint = actual === 'null' ? 'A node gives its result with return.' : undefined;
    const error = { message: `${address.name} must be ${type}, but the result is ${actual}.`, at: address.at, hint };
    return { status: 'TYPE_ERROR', error };
  }
  const validations = assertions.map((assertion): ValidationResult => {
    const truth = test(assertion.expression, lookup);
    const entry = { assertion: assertion.text, passed: truth.holds, action: actionOf(assertion) };
    if (truth.holds) return entry;
    const readsSecret = namesIn(assertion.expression).some(({ name }) => (read.get(name) ?? result).secret);
    const gist = truth.evaluated ? 'It is false.' : 'It cannot be evaluated.';
    return { ...entry, reason: readsSecret ? `${gist} ${WITHHELD}` : truth.why };
  });
  const index = validations.findIndex(({ passed, action }) => !passed && action !== 'WARN');
  const broken = validations[index];
  if (!broken) return { status: 'COMPLETED', validations };
  const error = { message: `ASSERT ${broken.assertion} failed. ${broken.reason}`, at: assertions[index]?.at };
  return { status: 'VALIDATION_FAILED', validations, error };
}

/**
 * How often a model may be asked about this failure. A broken HALT ends the node, and code that gave no usable result
 * gets the largest number that the assertions name.
 */
export function askingBudget(assertions: Contract['assertions'], { validations }: HeldOutcome): number {
  const actions = validations?.filter(({ passed }) => !passed).map(({ action }) => action);
  if (actions?.includes('HALT')) return 0;
  const broken = assertions.filter((assertion) => actions?.includes(actionOf(assertion)) ?? true);
  return broken.reduce((most, { retries }) => Math.max(most, retries), 0);
}
