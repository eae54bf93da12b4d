import type { Assertion, AssertionParts } from '../shared/alter-plan.ts';
import { ancestorsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, chainOf, declarationIn, FUNCTIONS } from './calls.ts';
import { expectedOf, wrongValue } from './values.ts';

const ASSERT_MODULE = /^(node:)?assert(\/strict)?$|^(chai|vitest|power-assert|uvu\/assert)$/;
/** Deno's library, and what Node's calls its functions. */
const DENO_MODULE = /(^|:)@std\/assert\b|\/std(@[\d.]+)?\/(testing\/)?assert/;
const DENO_NAMES: Record<string, string> = {
  assert: 'ok',
  assertEquals: 'deepEqual',
  assertStrictEquals: 'strictEqual',
  assertNotEquals: 'notEqual',
  assertFalse: 'isFalse',
  assertExists: 'exists',
  assertMatch: 'match',
};
const EQUAL = /^(is|equal|strictEqual|deepEqual|deepStrictEqual|partialDeepStrictEqual)$/;
/** Arguments that each of assert's functions must fail on. */
const ASSERT_PROBES: [RegExp, string][] = [
  [EQUAL, '1, 2'],
  [/^not\w*Equal$/, '1, 1'],
  [/^(ok|isOk|isTrue|)$/, 'false'],
  [/^(ifError|isFalse|isNotOk|isNull|isUndefined|notExists)$/, 'true'],
  [/^(isDefined|exists)$/, 'undefined'],
  [/^match$/, "'a', /b/"],
  [/^doesNotMatch$/, "'a', /a/"],
  [/^throws$/, '() => {}'],
  [/^doesNotThrow$/, '() => { throw new Error(); }'],
];
/** Matchers whose last argument is a value that the subject must equal or hold. */
const EXACT_MATCHER =
  /^(toBe|to(Strict)?Equal|toMatchObject|toContain(Equal)?|toHaveLength|to(HaveBeen|Be)(Last)?Called(Times|With)|equals?|eq|eqls?|lengthOf)$/;
const THROW_MATCHER = /^(toThrow(Error)?|throws?|toMatch|match)$/;
/** The words that may stand before a matcher without turning its sense or putting it off. */
const PLAIN_WORD = /^(to|be|is|have|deep|should)$/;
/** A subject and an argument that each matcher must fail on. */
const MATCHER_PROBES: [RegExp, string, string][] = [
  [/^(toBe|to(Strict)?Equal|toBeGreaterThan(OrEqual)?|toBeCloseTo)$/, '1', '2'],
  [/^toBeLessThan(OrEqual)?$/, '2', '1'],
  [/^toBe(Null|Undefined|NaN|Falsy)$/, '1', ''],
  [/^toBe(Defined|Truthy)$/, 'undefined', ''],
  [/^toBeInstanceOf$/, '1', 'Error'],
];

export function assertionsIn(root: SyntaxNode, salt: Salt): Assertion[] {
  const names = assertNames(root);
  return root
    .descendantsOfType(['expression_statement', 'arrow_function'])
    .flatMap((holder) => {
      const statement = holder.type === 'arrow_function' ? holder.childForFieldName('body') : holder;
      const whole = holder.type === 'arrow_function' ? statement : holder.firstNamedChild;
      const isAwaited = whole?.type === 'await_expression';
      const node = isAwaited ? whole.firstNamedChild : whole;
      if (!statement || !node || !['call_expression', 'member_expression'].includes(node.type)) return [];
      const found = readAssert(node, isAwaited, names, salt) ?? readExpect(node, isAwaited, salt);
      const replacesCode =
        found &&
        argumentsOf(node)
          .slice(1)
          .some(({ type }) => FUNCTIONS.includes(type));
      return found ? [{ ...found, statement, diverts: replacesCode || mayBeCaught(statement) }] : [];
    })
    .sort((a, b) => a.statement.startIndex - b.statement.startIndex);
}

/** Whether something between the assertion and its test could catch a failure: a try, or whoever calls a function. */
function mayBeCaught(statement: SyntaxNode): boolean {
  const first = ancestorsOf(statement).find(
    (node) => FUNCTIONS.includes(node.type) || (node.type === 'try_statement' && node.childForFieldName('handler')),
  );
  return declarationIn(first?.parent?.parent ?? null)?.kind !== 'test';
}

/** Each local name for an assertion library, as '', or for one of its functions, as that function's name. */
function assertNames(root: SyntaxNode): Map<string, string> {
  const names = new Map<string, string>();
  for (const node of root.descendantsOfType(['import_statement', 'variable_declarator'])) {
    const required = /^require\(['"]([^'"]+)['"]\)(\.strict|\.assert)?$/.exec(
      node.childForFieldName('value')?.text ?? '',
    );
    const module = node.childForFieldName('source')?.text.slice(1, -1) ?? required?.[1] ?? '';
    for (const { namedChildren: own } of DENO_MODULE.test(module) ? node.descendantsOfType('import_specifier') : []) {
      names.set(own.at(-1)?.text ?? '', DENO_NAMES[own[0]?.text ?? ''] ?? 'other');
    }
    if (!ASSERT_MODULE.test(module)) continue;
    const isWhole = module.includes('assert') || required?.[2] !== undefined;
    const pattern = node.childForFieldName('name') ?? node;
    for (const name of pattern.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern'])) {
      const isMember = /^(import_specifier|object_pattern|pair_pattern)$/.test(name.parent?.type ?? '');
      const member = name.parent?.type === 'object_pattern' ? name.text : (name.parent?.firstNamedChild?.text ?? '');
      if (isMember ? /^(strict|assert|default)$/.test(member) : isWhole) names.set(name.text, '');
      else if (isMember && isWhole) names.set(name.text, member);
    }
  }
  return names;
}

function readAssert(
  call: SyntaxNode,
  isAwaited: boolean,
  names: Map<string, string>,
  salt: Salt,
): AssertionParts | undefined {
  const callee = call.childForFieldName('function')?.text ?? '';
  const [, root = '', member] = /^((?:\w+\.)?assert|\w+)(?:\.strict)?(?:\.(\w+))?$/.exec(callee) ?? [];
  // A bare assert() from anywhere else may be the very code under test.
  const isLibrary = names.has(root) || (/(^|\.)assert$/.test(root) && member !== undefined);
  if (!isLibrary) return undefined;
  const method = member ?? names.get(root) ?? '';
  const [first, second] = argumentsOf(call);
  const probeArguments = ASSERT_PROBES.find(([pattern]) => pattern.test(method))?.[1];
  const probe = probeArguments && `${callee}(${probeArguments})`;
  if (!first || argumentsOf(call).some(({ type }) => type === 'spread_element')) return { probe };

  if (EQUAL.test(method) && second) {
    const expected = method.startsWith('partial') ? second : expectedOf(first, second);
    return { probe, alter: (mayFlip) => wrongValue(expected, { salt, mayFlip }) };
  }
  if (/^(ok|isOk|isTrue|)$/.test(method)) return { probe, alter: (mayFlip) => [madeFalse(first, mayFlip)] };
  if (/^(throws|match)$/.test(method) || (method === 'rejects' && isAwaited)) {
    const pattern = `/${salt.word}/`;
    return {
      probe,
      alter: () => [second ? rewriting(second, pattern) : rewriting(first, (code) => `${code}, ${pattern}`)],
    };
  }
  return { probe };
}

/** Only a call's answer is flipped. A comparison may be of times, and come out the other way by chance. */
export function madeFalse(condition: SyntaxNode, mayFlip: boolean): Rewrite {
  const negated = condition.firstChild?.type === '!' ? condition.childForFieldName('argument') : null;
  if (mayFlip && negated?.type === 'call_expression') return rewriting(condition, negated.text);
  return rewriting(condition, (code) =>
    mayFlip && condition.type === 'call_expression' ? `!${code}` : `(${code}) && false`,
  );
}

function readExpect(node: SyntaxNode, isAwaited: boolean, salt: Salt): AssertionParts | undefined {
  const chain = chainOf(node);
  const start = chain[0] === 'expect' ? 1 : chain.indexOf('should');
  const subjectCall = node
    .descendantsOfType('call_expression')
    .find((call) => call.childForFieldName('function')?.text === 'expect');
  if (start < 0 || (start === 1 && chain[0] === 'expect' && subjectCall?.startIndex !== node.startIndex))
    return undefined;
  const words = chain.slice(start, -1);
  const matcher = chain.at(-1) ?? '';
  const probe = chain[0] === 'expect' ? probeFor(words, matcher) : undefined;
  const isPlain = words.every((word) => PLAIN_WORD.test(word) || (isAwaited && /^(resolves|rejects)$/.test(word)));
  const subject = subjectCall && argumentsOf(subjectCall)[0];
  // A matcher such as expect.anything() equals whatever it is compared with, from either side.
  if (!isPlain || subject?.text.includes('expect.') || chain[0] === 'should') return { probe };

  const args = argumentsOf(node);
  const [first, last] = [args[0], matcher.endsWith('With') ? args.at(-1) : args[0]];
  if (args.some(({ type }) => type === 'spread_element')) return { probe };
  if (EXACT_MATCHER.test(matcher) && last) {
    // A list that holds true may hold false as well.
    const isExact = !/Contain|With$/.test(matcher);
    return { probe, alter: (mayFlip) => wrongValue(last, { salt, mayFlip: mayFlip && isExact }) };
  }
  if (matcher === 'toBeCloseTo' && first && /^\d*$/.test(args[1]?.text ?? '')) {
    return { probe, alter: () => wrongValue(first, { salt, mayFlip: false, isRough: true }) };
  }
  const list = node.childForFieldName('arguments');
  if (THROW_MATCHER.test(matcher) && list) return { probe, alter: () => [rewriting(list, `(/${salt.word}/)`)] };
  if (subject && /^(toBeTruthy|true|ok)$/.test(matcher))
    return { probe, alter: (mayFlip) => [madeFalse(subject, mayFlip)] };
  if (subject && /^(toBeFalsy|false)$/.test(matcher)) {
    const flips = (mayFlip: boolean) => mayFlip && subject.type === 'call_expression';
    return {
      probe,
      alter: (mayFlip) => [rewriting(subject, (code) => (flips(mayFlip) ? `!${code}` : `(${code}) || true`))],
    };
  }
  return { probe };
}

function probeFor(words: string[], matcher: string): string {
  if (!/^to[A-Z]/.test(matcher)) return words.includes('not') ? 'expect(1).to.not.equal(1)' : 'expect(1).to.equal(2)';
  if (words.includes('not')) return `expect(1).not.${/^to(Strict)?Equal$/.test(matcher) ? matcher : 'toBe'}(1)`;
  const [, subject, expected] = MATCHER_PROBES.find(([pattern]) => pattern.test(matcher)) ?? [];
  return subject ? `expect(${subject}).${matcher}(${expected})` : 'expect(1).toBe(2)';
}
