import { didYouMean } from '../../util/suggest.ts';
import type { Arithmetic, Comparison, Expression, Operator } from '../syntax/ast.ts';
import { KIND_WORDS } from '../types.ts';
import { fromJson, type Kind, preview, toJson, type Value } from '../value.ts';

export type ValueLookup = (name: string) => Value;
export type Truth = { holds: true } | { holds: false; why: string; evaluated: boolean };

type Numeric = number | bigint;
type Fields = { [key: string]: Value };

class Unevaluable extends Error {}

/** Whether an expression is true, and if not, what made it false or kept it from being evaluated. */
export function test(expression: Expression, lookup: ValueLookup): Truth {
  try {
    if (isTrue(evaluate(expression, lookup))) return { holds: true };
    return { holds: false, why: explain(expression, lookup), evaluated: true };
  } catch (error) {
    if (!(error instanceof Unevaluable || error instanceof RangeError)) throw error;
    return { holds: false, why: `It cannot be evaluated: ${error.message}.`, evaluated: false };
  }
}

function explain(expression: Expression, lookup: ValueLookup): string {
  if (expression.kind === 'apply') {
    const { operator, operands } = expression;
    const culprit = operator === '&&' && operands.find((operand) => !isTrue(evaluate(operand, lookup)));
    if (culprit) return explain(culprit, lookup);
    if (/^([=!<>]=|[<>]|in)$/.test(operator)) {
      return `${operands.map((operand) => show(evaluate(operand, lookup))).join(` ${operator} `)} is false.`;
    }
  }
  return `It is ${show(evaluate(expression, lookup))}.`;
}

function evaluate(expression: Expression, lookup: ValueLookup): Value {
  if (expression.kind === 'literal') return fromJson(expression.json);
  if (expression.kind === 'name') return lookup(expression.name);
  const { operator, operands } = expression;
  if (operator === '&&') return operands.every((operand) => isTrue(evaluate(operand, lookup)));
  if (operator === '||') return operands.some((operand) => isTrue(evaluate(operand, lookup)));
  const values = operands.map((operand) => evaluate(operand, lookup));
  return operator === 'list' ? values : apply(operator, values[0] ?? null, values[1] ?? null);
}

function apply(operator: Exclude<Operator, '&&' | '||' | 'list'>, a: Value, b: Value): Value {
  switch (operator) {
    case '!':
      return !isTrue(a);
    case 'negate':
      return isNumeric(a) ? -a : refuse(`- takes a number, not ${wordsFor(a)}`);
    case 'index':
      return index(a, b);
    case 'len':
      return lengthOf(a);
    case 'type_of':
      return kindOf(a);
    case 'keys':
      return isFields(a) ? Object.keys(a).sort() : refuse(`keys takes an object, not ${wordsFor(a)}`);
    case 'contains':
      return contains(a, b);
    case 'in':
      return contains(b, a);
    case '==':
    case '!=':
      return equal(a, b) === (operator === '==');
    case '<':
    case '<=':
    case '>':
    case '>=':
      return compare(operator, a, b);
    default:
      return calculate(operator, a, b);
  }
}

function isTrue(value: Value): boolean {
  return typeof value === 'object' && value !== null ? lengthOf(value) > 0 : Boolean(value);
}

function equal(a: Value | undefined, b: Value | undefined): boolean {
  if (isNumeric(a) && isNumeric(b)) return a <= b && a >= b;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => equal(item, b[at]));
  if (!isFields(a) || !isFields(b)) return a === b;
  return lengthOf(a) === lengthOf(b) && Object.keys(a).every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

function compare(operator: Exclude<Comparison, '==' | '!=' | 'in'>, a: Value, b: Value): boolean {
  if (!(isNumeric(a) && isNumeric(b)) && !(typeof a === 'string' && typeof b === 'string')) {
    return refuse(`${operator} cannot compare ${wordsFor(a)} with ${wordsFor(b)}`);
  }
  return { '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[operator];
}

function calculate(operator: Arithmetic, a: Value, b: Value): Value {
  if (operator === '+' && typeof a === 'string' && typeof b === 'string') return a + b;
  if (operator === '+' && Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (!isNumeric(a) || !isNumeric(b)) return refuse(`${operator} cannot take ${wordsFor(a)} and ${wordsFor(b)}`);
  if ('/%'.includes(operator) && Number(b) === 0) return refuse('it divides by zero');
  if (isWhole(a) && isWhole(b) && (operator !== '/' || BigInt(a) % BigInt(b) === 0n)) {
    const exact = ON_INTEGERS[operator](BigInt(a), BigInt(b));
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
  }
  const result = ON_FLOATS[operator](Number(a), Number(b));
  return Number.isFinite(result) ? result : refuse('a number is too large');
}

type ArithmeticTable<T> = Record<Arithmetic, (a: T, b: T) => T>;
const ON_FLOATS: ArithmeticTable<number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};
// The operators are the same, but TypeScript has no type for "two numbers or two bigints".
const ON_INTEGERS = ON_FLOATS as unknown as ArithmeticTable<bigint>;

function index(container: Value, key: Value): Value {
  if (isFields(container) && typeof key === 'string') {
    if (Object.hasOwn(container, key)) return container[key] ?? null;
    const nearest = didYouMean(preview(key, 100), Object.keys(container).slice(0, 1000));
    return refuse(`the object has no field ${show(key)}${nearest ? ` (${nearest})` : ''}`);
  }
  const items = typeof container === 'string' ? [...container] : container;
  if (!Array.isArray(items) || !isNumeric(key) || !isWhole(key)) {
    const why = typeof key === 'string' ? 'has no field' : 'cannot be indexed by';
    return refuse(`${wordsFor(container)} ${why} ${show(key)}`);
  }
  const item = items.at(Number(key));
  return item === undefined ? refuse(`index ${key} is outside ${wordsFor(container)} of length ${items.length}`) : item;
}

function contains(container: Value, item: Value): boolean {
  if (Array.isArray(container)) return container.some((element) => equal(element, item));
  if (typeof item === 'string' && typeof container === 'string') return container.includes(item);
  if (typeof item === 'string' && isFields(container)) return Object.hasOwn(container, item);
  return refuse(`${wordsFor(container)} cannot hold ${wordsFor(item)}`);
}

function lengthOf(value: Value): number {
  if (typeof value === 'string') return value.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '.').length;
  if (Array.isArray(value)) return value.length;
  return isFields(value) ? Object.keys(value).length : refuse(`${wordsFor(value)} has no length`);
}

function kindOf(value: Value): Kind {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'array' : 'object';
  return typeof value === 'boolean' ? 'bool' : typeof value === 'string' ? 'string' : 'number';
}

const isNumeric = (value: unknown): value is Numeric => typeof value === 'number' || typeof value === 'bigint';
const isWhole = (value: Numeric) => typeof value === 'bigint' || Number.isSafeInteger(value);
const isFields = (value: Value | undefined): value is Fields => value !== undefined && kindOf(value) === 'object';
const wordsFor = (value: Value) => KIND_WORDS[kindOf(value)];
const show = (value: Value) => preview(toJson(value), 120);

function refuse(why: string): never {
  throw new Unevaluable(why);
}
