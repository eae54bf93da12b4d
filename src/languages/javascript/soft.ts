// The assertions of AVA, tap and tape are methods of the test. They note a failure, and catching it would not undo that.
import type { Assertion, TestBody } from '../shared/alter-plan.ts';
import { rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { madeFalse } from './assertions.ts';
import { argumentsOf, type Declaration } from './calls.ts';
import { expectedOf, wrongValue } from './values.ts';

const EQUAL = /^(is|equals?|strictEquals?|deepEquals?|same|strictSame)$/;
const TRUE = /^(true|truthy|ok)$/;
const OTHER =
  /^(end|pass|fail|not\w*|false|falsy|throws(Async)?|rejects|error|match|regex|like|snapshot|matchSnapshot)$/;

/** The name that a test's body has for the test. */
function nameIn({ callback }: Declaration): string | undefined {
  const first = callback?.childForFieldName('parameter') ?? callback?.childForFieldName('parameters')?.firstNamedChild;
  return /^[\w$]+/.exec(first?.text ?? '')?.[0];
}

function methodOf(call: SyntaxNode | null | undefined, name: string | undefined): string {
  const callee = call?.type === 'call_expression' ? (call.childForFieldName('function')?.text ?? '') : '';
  return name && callee.startsWith(`${name}.`) ? callee.slice(name.length + 1) : '';
}

export function assertsSoftly(test: Declaration): boolean {
  const methods = test.callback?.descendantsOfType('call_expression').map((call) => methodOf(call, nameIn(test))) ?? [];
  return methods.some((method) => [EQUAL, TRUE, OTHER].some((pattern) => pattern.test(method)));
}

/** One wrong value fails such a test, so only its first assertion that is sure to be reached is altered. */
export function softAssertionIn(test: Declaration, { leadsStraightTo }: TestBody, salt: Salt): Assertion | undefined {
  const body = test.callback?.childForFieldName('body');
  const statements = body?.type === 'statement_block' ? body.namedChildren : [body];
  return statements
    .flatMap((statement): Assertion | [] => {
      const call = statement?.type === 'expression_statement' ? statement.firstNamedChild : statement;
      const method = methodOf(call, nameIn(test));
      const [first, second] = call && method ? argumentsOf(call) : [];
      if (!statement || !first || first.type === 'spread_element' || second?.type === 'spread_element') return [];
      if (TRUE.test(method)) return { statement, diverts: false, alter: (mayFlip) => [madeFalse(first, mayFlip)] };
      if (!EQUAL.test(method) || !second) return [];
      return {
        statement,
        diverts: false,
        alter: (mayFlip) => wrongValue(expectedOf(first, second), { salt, mayFlip }),
      };
    })
    .find((assertion) => leadsStraightTo(assertion) && assertion.alter?.(false));
}

/** A body with no such assertion is told to fail. To throw would end the whole run under tape. */
export function softBody(test: Declaration, body: TestBody, { word }: Salt): TestBody {
  const [name, code] = [nameIn(test), test.callback?.childForFieldName('body')];
  return {
    ...body,
    isAlterable: body.isAlterable && name !== undefined,
    watch: () =>
      code
        ? [
            rewriting(
              code,
              (text) =>
                `{ ${name}.fail('${word}' + '!'); return (${test.callback?.firstChild?.type === 'async' ? 'async ' : ''}() => ${text})(); }`,
            ),
          ]
        : [],
  };
}
