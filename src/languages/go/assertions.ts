// Go has no assertion of its own: a test checks with a statement that leads to `t.Error`, or hands `t` to a helper.

import { ancestorsOf, partsOf } from '../shared/rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

const FAILS = /^(panic|.+\.((Error|Fatal|Panic)(f|ln)?|Fail(Now)?))$/s;
/** The methods of testify's `assert.New(t)` and suites, and of their like. */
const ASSERTS =
  /\.(Not?)?(Equal\w*|Error\w+|NoError|Nil|True|False|Len|Empty|Zero|Contains|ElementsMatch|Same|Regexp|Panics\w*|In(Delta|Epsilon)|Greater\w*|Less\w*|JSONEq|To|Should)f?$/;
const BLOCK = /^(block|statement_list|\w+_case)$/;
const BRANCHING = /^(if|select|\w+_switch)_statement$/;

export const calleeOf = (call: SyntaxNode) => call.childForFieldName('function')?.text ?? '';
export const argumentsOf = (call: SyntaxNode) => partsOf(call.childForFieldName('arguments'));

/** The statements that check something, in order. `handles` are the names that the file gives to a test's `t`. */
export function checksIn(root: SyntaxNode, handles: ReadonlySet<string>): SyntaxNode[] {
  // What a helper of this file checks is found in the helper.
  const local = new Set(root.descendantsOfType('function_declaration').map((f) => f.childForFieldName('name')?.text));
  const packages = new Set(root.descendantsOfType('import_spec').map(({ text }) => /^\w+|\w+(?=.$)/.exec(text)?.[0]));
  const found = root.descendantsOfType('call_expression').flatMap((call) => {
    const [callee, given] = [calleeOf(call), argumentsOf(call)];
    const statement = call.parent?.type === 'expression_statement' ? call.parent : undefined;
    // With `t` alone there is nothing to check, unless it is the receiver, as in `cases.validate(t)`.
    const receiver = call.childForFieldName('function')?.childForFieldName('operand');
    const hasSubject = given.length > 1 || (statement && receiver && !packages.has(receiver.text));
    const isHandedOn = hasSubject && given.some(({ text }) => handles.has(text));
    if (isHandedOn && !local.has(callee)) return statementOf(call) ?? [];
    if (statement && FAILS.test(callee)) return guardOf(statement) ?? [];
    return (statement && ASSERTS.test(callee) && statementOf(call)) || [];
  });
  return [...new Map(found.map((node) => [node.id, node])).values()].sort((a, b) => a.startIndex - b.startIndex);
}

/** What decides whether this failure is reached: the branch that it stands in, or else the statement before it. */
function guardOf(failure: SyntaxNode): SyntaxNode | undefined {
  const owner = ancestorsOf(failure).find(({ type }) => !BLOCK.test(type));
  if (!owner || !BRANCHING.test(owner.type)) {
    return partsOf(failure.parent).findLast(({ endIndex }) => endIndex <= failure.startIndex);
  }
  return owner.childForFieldName('condition')?.type === 'false' ? undefined : statementOf(owner);
}

/** The nearest statement that another may be put before, so with its label, and never an `else if`. */
function statementOf(node: SyntaxNode): SyntaxNode | undefined {
  return [node, ...ancestorsOf(node)].find(
    ({ type, parent }) => /_(statement|declaration)$/.test(type) && /^(block|statement_list)$/.test(parent?.type ?? ''),
  );
}
