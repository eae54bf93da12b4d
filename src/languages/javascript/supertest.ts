// Expectations such as `request(app).get('/').expect(200, done)`. They are checked later, once the response is there.
import type { Assertion } from '../shared/alter-plan.ts';
import { rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, chainOf, FUNCTIONS } from './calls.ts';

const VERB = /^(get|head|post|put|patch|del|delete|options)$/;
/** What follows the `expect` of chai or vitest. */
const MATCHER = /^(to([A-Z]\w*)?|not|resolves|rejects)$/;
const LITERAL = /^(number|string|regex)$/;

/** Each one's `statement` is only the word `expect`, so that the assertions in its callback count beside it. */
export function expectationsIn(root: SyntaxNode, { word }: Salt): Assertion[] {
  const isImported = root.descendantsOfType('string_fragment').some(({ text }) => text === 'supertest');
  return root.descendantsOfType('call_expression').flatMap((call) => {
    const [request, statement] = [requestOf(call), call.childForFieldName('function')?.childForFieldName('property')];
    const [first] = argumentsOf(call);
    if (!request || !statement || !first || FUNCTIONS.includes(first.type)) return [];
    if (!(isImported || hasVerb(request)) || MATCHER.test(call.parent?.childForFieldName('property')?.text ?? ''))
      return [];
    const alter = () => (dropsFailure(call) ? undefined : [rewriting(request, (code) => `${word}E(${code})`)]);
    return { statement, alter, diverts: false };
  });
}

/**
 * Declares what puts a wrong expectation of the same kind before the real one, and notes how supertest took it. The real
 * one stays, so the test goes on to close its server. Anything that is not supertest's request is handed back untouched.
 */
export function expectationWatcher({ word, offset }: Salt, held: string, failure: string): string {
  return `function ${word}E(request) {
  if (!request || !Array.isArray(request._asserts)) return request;
  return { expect(...given) {
    const [first, second] = given, checks = request._asserts, at = checks.length;
    if (typeof first === 'number') request.expect(1000 + ${offset});
    else if (second !== undefined && typeof second !== 'function') request.expect(first, '${word}');
    else if (typeof first !== 'function') request.expect('${word}');
    const wrong = checks[at];
    if (wrong) checks[at] = (response) => { const error = wrong(response); if (error) ${failure} = error; else ${held} = true; };
    return request.expect(...given);
  } };
}
`;
}

/** The request, where this call only adds an expectation of plain values to it. A function could change the response. */
export function withoutExpectation(call: SyntaxNode): SyntaxNode | undefined {
  const request = requestOf(call);
  return request && hasVerb(request) && argumentsOf(call).every(({ type }) => LITERAL.test(type)) ? request : undefined;
}

function requestOf(call: SyntaxNode): SyntaxNode | undefined {
  const callee = call.type === 'call_expression' ? call.childForFieldName('function') : null;
  const request = callee?.childForFieldName('property')?.text === 'expect' && callee.childForFieldName('object');
  return request && request.type !== 'super' ? request : undefined;
}

function hasVerb(request: SyntaxNode): boolean {
  return chainOf(request)
    .slice(1)
    .some((name) => VERB.test(name));
}

/** Whether the chain ends in a callback that never looks at the error which it is given. */
function dropsFailure(call: SyntaxNode): boolean {
  let last = call;
  while (/^(expect|end)$/.test(last.parent?.childForFieldName('property')?.text ?? '') && last.parent?.parent)
    last = last.parent.parent;
  const [first, ...rest] = argumentsOf(last);
  const callback = chainOf(last).at(-1) === 'end' ? first : rest.at(-1);
  if (!callback || !FUNCTIONS.includes(callback.type)) return false;
  const parameters = callback.childForFieldName('parameter') ?? callback.childForFieldName('parameters');
  const error = parameters?.descendantsOfType('identifier')[0]?.text;
  return callback.descendantsOfType('identifier').filter(({ text }) => text === error).length < 2;
}
