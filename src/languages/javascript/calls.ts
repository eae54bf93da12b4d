import { ANY_TITLE, type Title } from '../shared/titles.ts';
import type { SyntaxNode } from '../syntax.ts';

export const FUNCTIONS = [
  'arrow_function',
  'function_expression',
  'generator_function',
  'function_declaration',
  'method_definition',
];
const HOOK = /^((before|after)(All|Each)?|setup|teardown|suite(Setup|Teardown)|around(All|Each)|onTest\w+)$/;
const MODIFIER =
  /^(only|skip|ignore|todo|each|for|concurrent|sequential|serial|shuffle|fails|failing|skipIf|runIf|describe|suite|test|it)$/;

const suiteNames = new WeakMap<object, Set<string | undefined>>();

/** A call that declares a test, a group of tests or a hook. */
export interface Declaration {
  kind: 'test' | 'group' | 'hook';
  call: SyntaxNode;
  /** The names along the callee: `it.skip.each(rows)` gives it, skip, each. */
  chain: string[];
  title: Title;
  callback: SyntaxNode | undefined;
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return call.childForFieldName('arguments')?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
}

/** The names along `a.b(…).c`. Empty where it does not start with a name. */
export function chainOf(start: SyntaxNode | null): string[] {
  const names: string[] = [];
  for (let node = start; node; ) {
    if (node.type === 'identifier' || node.type === 'this') return [node.text, ...names.reverse()];
    if (node.type === 'member_expression') names.push(node.childForFieldName('property')?.text ?? '');
    if (['parenthesized_expression', 'await_expression', 'as_expression', 'non_null_expression'].includes(node.type)) {
      node = node.firstNamedChild;
    } else if (node.type === 'ternary_expression') {
      names.push('skipIf');
      node = node.childForFieldName('consequence');
    } else node = node.childForFieldName('object') ?? node.childForFieldName('function');
  }
  return [];
}

export function declarationIn(call: SyntaxNode | null): Declaration | undefined {
  if (call?.type !== 'call_expression') return undefined;
  const chain = chainOf(call.childForFieldName('function'));
  const args = argumentsOf(call);
  // Deno also takes a test as { name, fn }.
  const spelt = chain[0] === 'Deno' && args[0]?.type === 'object' ? args[0] : undefined;
  const callback = [...args, propertyOf(spelt, 'fn')].find((node) => FUNCTIONS.includes(node?.type ?? ''));
  const kind = kindOf(isSuite(call, chain[0]) ? ['test', ...chain.slice(1)] : chain, callback !== undefined);
  const [first] = args;
  // In `it.each(rows)(title, body)`, the inner call declares nothing.
  if (!kind || !first || call.parent?.childForFieldName('function')?.id === call.id) return undefined;
  const title = titleOf(propertyOf(spelt, 'name') ?? first);
  const isTable = chain.includes('each') || chain.includes('for');
  return { kind, call, chain, callback, title: isTable ? title.flatMap((part) => part.split(/%.|\$[\w.#]+/)) : title };
}

/** With uvu, `const api = suite('API')` makes a function that declares tests. */
function isSuite({ tree }: SyntaxNode, name: string | undefined): boolean {
  const names =
    suiteNames.get(tree) ??
    new Set([...tree.rootNode.text.matchAll(/\b(?:const|let|var) (\w+) = (?:uvu\.)?suite[(<]/g)].map(([, own]) => own));
  suiteNames.set(tree, names);
  return names.has(name);
}

/** `api.run()`, which ends a suite of uvu's. */
export function runsSuite(call: SyntaxNode | null): boolean {
  const [root, ...rest] = chainOf(call);
  return call?.type === 'call_expression' && rest.join() === 'run' && (root === 'test' || isSuite(call, root));
}

function propertyOf(object: SyntaxNode | undefined, name: string): SyntaxNode | undefined {
  const member = object?.namedChildren.find(
    (each) => (each.childForFieldName('key') ?? each.childForFieldName('name'))?.text === name,
  );
  return member?.childForFieldName('value') ?? member;
}

function kindOf([root = '', ...rest]: string[], hasCallback: boolean): Declaration['kind'] | undefined {
  if (HOOK.test(rest.at(-1) ?? root) && rest.length <= 1) return 'hook';
  if (!rest.every((name) => MODIFIER.test(name))) return undefined;
  if (rest.includes('describe') || rest.includes('suite') || /^([xf]?describe|x?context|suite)$/.test(root))
    return 'group';
  if (/^([xf]?it|x?test|specify)$/.test(root)) return 'test';
  if (!hasCallback) return undefined;
  // A subtest, or a project's own variant such as `itIfLinux`.
  if (rest[0] === 'test' || /^(it|test)[A-Z]/.test(root)) return 'test';
  return /^describe[A-Z]/.test(root) ? 'group' : undefined;
}

function titleOf(node: SyntaxNode | null): Title {
  if (node?.type === 'binary_expression' && node.childForFieldName('operator')?.text === '+') {
    const [left, right] = [titleOf(node.childForFieldName('left')), titleOf(node.childForFieldName('right'))];
    return [...left.slice(0, -1), `${left.at(-1)}${right[0]}`, ...right.slice(1)];
  }
  if (node?.type !== 'string' && node?.type !== 'template_string') return ANY_TITLE;
  const parts = [''];
  for (const { type, text } of node.namedChildren) {
    const literal = type === 'string_fragment' ? text : /^\\(['"`\\])$/.exec(text)?.[1];
    if (literal === undefined) parts.push('');
    else parts[parts.length - 1] += literal;
  }
  return parts;
}
