import type { Assertion, AssertionParts } from '../shared/alter-plan.ts';
import { ancestorsOf, partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import type { Salt } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, calleeOf, isLiteral, wrongValue } from './values.ts';

type Alter = Assertion['alter'];

interface AssertionContext {
  salt: Salt;
  /** An exception that the file does not name. */
  rare: string | undefined;
  /** A test may bring a wildcard, or define one, which rightly equals anything. */
  wildcards: 'none' | 'imported' | 'defined';
}

const EQUAL = /^assert(Equals?|(List|Tuple|Dict|Set|Sequence|MultiLine|Count)Equal)$/;
/** Arguments that each of unittest's methods must fail on. */
const PROBES: [RegExp, string][] = [
  [/^assert(Equal|Is|AlmostEqual|Greater|GreaterEqual)$/, '1, 2'],
  [/^assert(NotEqual|IsNot|NotAlmostEqual|Less)$/, '1, 1'],
  [/^assertLessEqual$/, '2, 1'],
  [/^assert(True|IsNotNone)$/, 'None'],
  [/^assert(False|IsNone)$/, '1'],
  [/^assertIn$/, '1, []'],
  [/^assertNotIn$/, '1, [1]'],
  [/^assertIsInstance$/, '1, str'],
];
/** Context managers that are known to let a failure through. */
const TRANSPARENT = /(^|\.)(open|subTest|patch|object|dict|context|Temporary\w+|catch_warnings|redirect_std\w+)$/;
/** Exceptions that next to nothing raises. */
const RARE_EXCEPTIONS = ['UnicodeTranslateError', 'ReferenceError', 'TabError'];

export function assertionsIn(root: SyntaxNode, salt: Salt): Assertion[] {
  const { text } = root;
  const context: AssertionContext = {
    salt,
    rare: RARE_EXCEPTIONS.find((name) => !text.includes(name)),
    wildcards: /__eq__.{0,40}\s+return True/.test(text)
      ? 'defined'
      : /\bANY\b|dirty_equals|__eq__/.test(text)
        ? 'imported'
        : 'none',
  };
  return root.descendantsOfType(['assert_statement', 'expression_statement', 'with_statement']).flatMap((statement) => {
    const found = readStatement(statement, context);
    const outer = found ? ancestorsOf(statement) : [];
    const functions = outer.filter(({ type }) => type === 'function_definition');
    if (!found || functions.length === 0) return [];
    // A message is worked out only on failure, and may use up what a later assertion reads.
    const hasActiveMessage = statement.type === 'assert_statement' && partsOf(statement)[1]?.text.includes('(');
    return [{ ...found, statement, diverts: hasActiveMessage || functions.length > 1 || outer.some(mayCatch) }];
  });
}

function mayCatch(node: SyntaxNode): boolean {
  if (node.type === 'try_statement') return node.namedChildren.some(({ type }) => type.startsWith('except'));
  return node.type === 'with_statement' && managersOf(node).some((manager) => !TRANSPARENT.test(calleeOf(manager)));
}

function managersOf(statement: SyntaxNode): SyntaxNode[] {
  return partsOf(statement.firstNamedChild).flatMap((item) => {
    const value = item.childForFieldName('value');
    return (value?.type === 'as_pattern' ? value.firstNamedChild : value) ?? [];
  });
}

function readStatement(statement: SyntaxNode, context: AssertionContext): AssertionParts | undefined {
  const first = statement.firstNamedChild;
  if (!first) return undefined;
  if (statement.type === 'assert_statement') return { probe: 'assert 1 == 2', alter: alterCondition(first, context) };
  const call = statement.type === 'with_statement' ? managersOf(statement).at(-1) : first;
  const callee = call ? calleeOf(call) : '';
  const [one, two, ...rest] = call ? argumentsOf(call) : [];
  if (/^(pytest\.)?raises$|^self\.assertRaises(Regex)?$/.test(callee)) {
    const { rare } = context;
    return one && rare && !/=|^\*/.test(one.text) ? { alter: () => [rewriting(one, rare)] } : {};
  }
  const method = /^self\.(assert[A-Z]\w*)$/.exec(callee)?.[1];
  if (!method || statement.type === 'with_statement') return undefined;
  const probeArguments = PROBES.find(([pattern]) => pattern.test(method))?.[1];
  const probe = probeArguments ? `${callee}(${probeArguments})` : 'self.assertEqual(1, 2)';
  const isPositional = (node: SyntaxNode) => !/keyword_argument|splat/.test(node.type);
  if (!one || !isPositional(one)) return { probe };
  if (method === 'assertTrue' || method === 'assertFalse') {
    const certain = method === 'assertTrue' ? 'and False' : 'or True';
    return {
      probe,
      alter: (mayFlip) => (mayFlip && flipped(one)) || [rewriting(one, (code) => `(${code}) ${certain}`)],
    };
  }
  if (!two || !isPositional(two)) return { probe };
  if (EQUAL.test(method)) return { probe, alter: alterEquality(one, two, context) };
  if (method === 'assertAlmostEqual' && rest.every(isSmallTolerance))
    return { probe, alter: alterEquality(one, two, context, true) };
  if (method === 'assertIn') return { probe, alter: alterMembership(one, two, context) };
  return { probe, alter: method === 'assertIs' ? alterIdentity(two) : undefined };
}

function alterCondition(node: SyntaxNode, context: AssertionContext): Alter {
  const [left, right, third] = partsOf(node);
  if (node.type === 'parenthesized_expression' && left) return alterCondition(left, context);
  // The last operand, so that all before it still run.
  if (node.childForFieldName('operator')?.type === 'and' && right) return alterCondition(right, context);
  if (node.type !== 'comparison_operator') return (mayFlip) => (mayFlip ? flipped(node) : undefined);
  if (!left || !right || third) return undefined;
  const operator = node.childForFieldName('operators')?.type;
  if (operator === '==') return alterEquality(left, right, context);
  if (operator === 'in') return alterMembership(left, right, context);
  if (operator === 'is') return alterIdentity(right);
  const difference = calleeOf(left) === 'abs' ? argumentsOf(left)[0] : undefined;
  const [from, to] = difference?.childForFieldName('operator')?.type === '-' ? partsOf(difference) : [];
  return operator?.startsWith('<') && from && to && Number(right.text) <= 1
    ? alterEquality(from, to, context, true)
    : undefined;
}

/** Only a call's answer is flipped. A comparison may be of times, and come out the other way by chance. */
function flipped(condition: SyntaxNode): Rewrite[] | undefined {
  const negated = condition.type === 'not_operator' ? condition.childForFieldName('argument') : null;
  if (negated?.type === 'call') return [rewriting(condition, (code) => code.replace(/^not\s*/, ''))];
  return condition.type === 'call' ? [rewriting(condition, (code) => `not ${code}`)] : undefined;
}

function alterEquality(
  left: SyntaxNode,
  right: SyntaxNode,
  { salt, wildcards }: AssertionContext,
  isRough = false,
): Alter {
  const isApprox = (node: SyntaxNode) => /(^|\.)approx$/.test(calleeOf(node));
  const rank = (node: SyntaxNode) =>
    [
      isApprox(node),
      isLiteral(node),
      /expect|want/i.test(node.text) && node.type !== 'call',
      node.type !== 'call',
    ].findIndex(Boolean) >>> 0;
  const isNamedOnly =
    rank(left) === 3 && right.type === 'call' && /^[A-Z]|^(dict|list|set|tuple)$/.test(calleeOf(right));
  const [actual, expected] = rank(left) < rank(right) && !isNamedOnly ? [right, left] : [left, right];

  const mayBeWildcard = wildcards === 'imported' && (actual.type !== 'call' || !isLiteral(expected));
  if (wildcards === 'defined' || mayBeWildcard || /\b(ANY|approx)\b/.test(actual.text)) return undefined;
  if (!isApprox(expected)) return (mayFlip) => wrongValue(expected, { salt, mayFlip, isRough });
  const [value, ...tolerances] = argumentsOf(expected);
  if (!value || value.type === 'keyword_argument' || !tolerances.every(isSmallTolerance)) return undefined;
  return () => wrongValue(value, { salt, mayFlip: false, isRough: true });
}

function isSmallTolerance({ text }: SyntaxNode): boolean {
  const [, name = '', value] = /^(?:(\w+)\s*=\s*)?(.*)$/s.exec(text) ?? [];
  if (name === 'msg' || name === 'nan_ok') return true;
  return Number(value) >= 0 && Number(value) <= (/^(abs|delta|places)$/.test(name) ? 100 : 0.1);
}

function alterMembership(item: SyntaxNode, holder: SyntaxNode, { salt }: AssertionContext): Alter {
  if (/^(list|tuple|set)$/.test(holder.type) && !isLiteral(item) && partsOf(holder).every(isLiteral)) {
    return () => [rewriting(holder, `[${salt.offset}]`)];
  }
  // At both ends, since a set of patterns may rightly hold all that starts or ends alike.
  const [open, close] = [item.firstChild, item.lastChild];
  if (item.type !== 'string' || !open || !close) return undefined;
  return () => [rewriting(open, open.text + salt.word), rewriting(close, salt.word + close.text)];
}

function alterIdentity(expected: SyntaxNode): Alter {
  if (expected.type !== 'true' && expected.type !== 'false') return undefined;
  return (mayFlip) => (mayFlip ? [rewriting(expected, expected.type === 'true' ? 'False' : 'True')] : undefined);
}
