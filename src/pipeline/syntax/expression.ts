import { didYouMean } from '../../util/suggest.ts';
import { LIMITS } from '../limits.ts';
import { toJson } from '../value.ts';
import { type Expression, type Formula, FUNCTIONS, type Operator, type ValidationRule } from './ast.ts';
import type { Cursor } from './cursor.ts';

const COMPARISONS = ['==', '!=', '<=', '>=', '<', '>', 'in'] as const;
const DEFAULT_RETRIES = 3;
const OTHER_LANGUAGES = { '=': '==', and: '&&', AND: '&&', or: '||' };

export function parseFormula(cursor: Cursor): Formula {
  const { at } = cursor;
  const expression = new ExpressionParser(cursor).either();
  for (const [written, meant] of Object.entries(OTHER_LANGUAGES)) {
    if (cursor.sees(written)) cursor.expected('an operator', `Write ${meant} here.`);
  }
  return { expression, text: cursor.source.text.slice(at, cursor.end), at };
}

export function parseAssertion(cursor: Cursor): ValidationRule {
  cursor.expect('ASSERT', 'An assertion reads: ASSERT expression OR HALT.');
  const formula = parseFormula(cursor);
  const action = cursor.take('OR') ? cursor.expectAny(['HALT', 'WARN', 'RETRY'], 'an action') : 'HALT';
  return { ...formula, action, retries: action === 'RETRY' ? parseRetries(cursor) : 0 };
}

function parseRetries(cursor: Cursor): number {
  if (!cursor.take('(')) return DEFAULT_RETRIES;
  const { name, at } = cursor.name(/\d+/y) ?? cursor.expected('a number of attempts');
  if (Number(name) > LIMITS.retries) cursor.source.fail(at, `RETRY takes at most ${LIMITS.retries} attempts.`);
  cursor.expect(')');
  return Number(name);
}

/** One method for each level of precedence, loosest first. */
class ExpressionParser {
  readonly #heights = new Map<Expression, number>();
  #depth = 0;

  constructor(private readonly cursor: Cursor) {}

  either(): Expression {
    return this.#nested(() => this.#chain(['||'], () => this.#chain(['&&'], () => this.#not())));
  }

  #not(): Expression {
    return this.cursor.take('!') ? this.#apply('!', [this.#nested(() => this.#not())]) : this.#comparison();
  }

  #comparison(): Expression {
    const left = this.#sum();
    const operator = this.cursor.takeAny(COMPARISONS);
    if (!operator) return left;
    const comparison = this.#apply(operator, [left, this.#sum()]);
    if (COMPARISONS.some((next) => this.cursor.sees(next))) {
      this.cursor.source.fail(this.cursor.at, 'Comparisons do not chain.', 'Join two of them with &&.');
    }
    return comparison;
  }

  #sum(): Expression {
    return this.#chain(['+', '-'], () => this.#chain(['*', '/', '%'], () => this.#negative()));
  }

  #negative(): Expression {
    return this.cursor.take('-') ? this.#apply('negate', [this.#nested(() => this.#negative())]) : this.#access();
  }

  #access(): Expression {
    const cursor = this.cursor;
    for (let value = this.#atom(); ; ) {
      if (cursor.take('[')) {
        value = this.#apply('index', [value, this.either()]);
        cursor.expect(']');
      } else if (cursor.take('.')) {
        const { name, at } = cursor.word() ?? cursor.expected("a field's name");
        value = this.#apply('index', [value, { kind: 'literal', json: toJson(name), at }]);
      } else return value;
    }
  }

  #atom(): Expression {
    const cursor = this.cursor;
    if (cursor.take('[')) return this.#apply('list', this.#items(']'));
    if (cursor.take('(')) {
      const inner = this.either();
      cursor.expect(')');
      return inner;
    }
    const literal = cursor.literal();
    if (literal) return literal;
    if (cursor.sees('OR')) cursor.expected('a value');
    const name = cursor.address() ?? cursor.word() ?? cursor.expected('a value');
    if (name.name === 'not') cursor.source.fail(name.at, 'There is no operator "not".', 'Write ! here.');
    return cursor.take('(') ? this.#call(name.name, name.at) : { kind: 'name', ...name };
  }

  #call(name: string, at: number): Expression {
    const { source } = this.cursor;
    const known = Object.keys(FUNCTIONS);
    if (!known.includes(name)) {
      source.fail(at, `There is no function ${name}.`, didYouMean(name, known) ?? `There are ${known.join(', ')}.`);
    }
    const called = name as keyof typeof FUNCTIONS;
    const [operands, count] = [this.#items(')'), FUNCTIONS[called]];
    if (operands.length !== count) source.fail(at, `${name} takes ${count === 1 ? 'one argument' : 'two arguments'}.`);
    return this.#apply(called, operands);
  }

  #items(closing: string): Expression[] {
    const items: Expression[] = [];
    while (!this.cursor.take(closing)) {
      items.push(this.either());
      if (!this.cursor.take(',') && !this.cursor.sees(closing)) this.cursor.expected(`"," or "${closing}"`);
    }
    return items;
  }

  #chain(operators: Operator[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator = this.cursor.takeAny(operators); operator; operator = this.cursor.takeAny(operators)) {
      left = this.#apply(operator, [left, operand()]);
    }
    return left;
  }

  /** A long chain of operators makes a tall tree without any recursion here, so height is bounded too. */
  #apply(operator: Operator, operands: Expression[]): Expression {
    const expression: Expression = { kind: 'apply', operator, operands };
    const height = 1 + operands.reduce((most, operand) => Math.max(most, this.#heights.get(operand) ?? 0), 0);
    if (height > LIMITS.nesting) this.#tooDeep();
    this.#heights.set(expression, height);
    return expression;
  }

  #nested(parse: () => Expression): Expression {
    if (++this.#depth > LIMITS.nesting) this.#tooDeep();
    const expression = parse();
    this.#depth--;
    return expression;
  }

  #tooDeep(): never {
    const message = `This expression is nested more than ${LIMITS.nesting} deep.`;
    return this.cursor.source.fail(this.cursor.at, message, 'Move part of it into a node.', 'too-large');
  }
}
