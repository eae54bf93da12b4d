import { test } from '../run/evaluate.ts';
import { lookupIn } from '../run/inputs.ts';
import type { ReadyNode } from '../run/state.ts';
import { type Expression, namesIn } from '../syntax/ast.ts';
import { elementsOf, kindOfJson, toJson } from '../value.ts';

/** Why no rewrite of the node could pass, where that is certain. */
export function whyHopeless(ready: ReadyNode): string | undefined {
  const { step, list } = ready;
  if (list && kindOfJson(list.json) !== 'array') return 'No code can map over what is not a list.';
  const length = list && elementsOf(list.json).length;
  const settled = step.assertions.find(
    ({ action, expression }) => action !== 'WARN' && truthOf(withLength(expression, length, ready), ready) === false,
  );
  return settled && `No code could satisfy ASSERT ${settled.text}: it is false whatever this node returns.`;
}

/** Undefined where it depends on the node's result. */
function truthOf(expression: Expression, ready: ReadyNode): boolean | undefined {
  if (namesIn(expression).every(({ name }) => ready.read.has(name)))
    return test(expression, lookupIn(ready.read)).holds;
  if (expression.kind !== 'apply') return undefined;
  const { operator, operands } = expression;
  if (operator === '&&' || operator === '||') {
    const truths = operands.map((operand) => truthOf(operand, ready));
    if (truths.includes(operator === '||')) return operator === '||';
    return truths.includes(undefined) ? undefined : operator === '&&';
  }
  return asksForNegativeLength(expression) ? false : undefined;
}

function asksForNegativeLength({ operator, operands: [left, right] }: Extract<Expression, { kind: 'apply' }>): boolean {
  if (left?.kind !== 'apply' || left.operator !== 'len' || !right || namesIn(right).length > 0) return false;
  const zero: Expression = { kind: 'literal', json: toJson(0), at: 0 };
  const zeroIs = (comparison: '<' | '<=') =>
    test({ kind: 'apply', operator: comparison, operands: [zero, right] }, () => null).holds;
  return operator === '<' ? !zeroIs('<') : (operator === '<=' || operator === '==') && !zeroIs('<=');
}

/** A map's result is as long as its list, whatever its code. */
function withLength(expression: Expression, length: number | undefined, ready: ReadyNode): Expression {
  if (length === undefined || expression.kind !== 'apply') return expression;
  const [operand] = expression.operands;
  if (expression.operator === 'len' && operand?.kind === 'name' && !ready.read.has(operand.name)) {
    return { kind: 'literal', json: toJson(length), at: operand.at };
  }
  return { ...expression, operands: expression.operands.map((part) => withLength(part, length, ready)) };
}
