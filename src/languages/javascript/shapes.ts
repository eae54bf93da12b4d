import { partsOf } from '../shared/rewrite.ts';
import { calleeAround, isField, type TestShapes } from '../shared/shapes.ts';
import type { SyntaxNode } from '../syntax.ts';
import { declarationIn } from './calls.ts';
import { withoutExpectation } from './supertest.ts';

const FUNCTION = '(generator_)?function(_declaration|_expression)?|arrow_function|method_definition';
/** Assertions that give no promise, and so lose nothing when a test stops returning them. */
const AT_ONCE =
  /^assert(\.(ok|\w*[eE]qual|match|throws))?$|^expect\(.*\)(\.not)?\.to(Be|BeCloseTo|BeNull|BeUndefined|BeTruthy|BeFalsy|Equal|StrictEqual|Contain|HaveLength|Match|Throw)$/s;

export const shapes: TestShapes = {
  blocks: /^statement_block$/,
  lists: /^(array|object)$/,
  functions: new RegExp(`^(${FUNCTION})$`),
  loops: /^(for|for_in|while|do)_statement$/,
  scopes: new RegExp(`^(${FUNCTION}|statement_block|for(_in)?_statement)$`),
  annotations: /^type_annotation$/,
  jumps: ['return_statement', 'continue_statement', 'break_statement'],
  members: /^(member|subscript)_expression$/,
  writes: {
    variable_declarator: 'name',
    function_declaration: 'name',
    generator_function_declaration: 'name',
    class_declaration: 'name',
    enum_declaration: 'name',
    for_in_statement: 'left',
    assignment_expression: 'left',
    augmented_assignment_expression: 'left',
    update_expression: 'argument',
  },
  declares: (write) =>
    write.type === 'for_in_statement' ? !!write.childForFieldName('kind') : /declarat/.test(write.type),
  walkerOf,
  beforeLink: withoutExpectation,
  isWording: (node) => node.type === 'type_annotation' || isMessage(node),
  slotOf(node) {
    const name = node.childForFieldName('pattern') ?? node.childForFieldName('left') ?? node;
    // A new name in `{ a, ...rest }` would take from the rest.
    const isPicked = node.type === 'shorthand_property_identifier_pattern' && !node.parent?.text.includes('...');
    if (isPicked) return node;
    return node.parent?.type === 'formal_parameters' && name.type === 'identifier' ? name : undefined;
  },
  shorterForms,
  isHarmless: (node) => (node.type === 'async' && isRunnersCallback(node.parent)) || isMessage(node),
  asserts: /\b(assert|expect)\w*(?=[.(])|\.should\b|\bt\.(is|not|true|false|ok|\w*[eE]qual|throws)\b/g,
  disarms:
    /\b\w*[sS]kip\w*\s*[(:]|\.(skip|todo|only|fails|failing|exit|abort|extend|retries|retryTimes|addEqualityTesters|addSnapshotSerializer|softAssert)\b|\b(done|eval|Function|spyOn|stub\w*|doMock|replace(Property|Getter)|definePropert\w+|setPrototypeOf|mock(Implementation|Return|Resolved|Rejected|Clear|Reset)\w*|\w+AllMocks)\(|\bmock\.(method|module|getter|property)|\b(vi|jest)\.mock\b|\b(chai|sinon)\.(use|replace|mock)|\bReflect\b|\bprocess\.(on|once|remove|set)|\\u/,
  mutates:
    /(?:\bdelete |\bObject\.assign\(|(?=[\w$.]+\.(?:push|pop|shift|unshift|splice|fill|sort|reverse|clear|delete|copyWithin)\())(?<![\w$.])([\w$]+)/g,
  skipMark: /(?<=^(it|test|describe))\.skip\b|^x(?=(it|test|describe)\b)/,
  settings: /^process\.env\b|^this\.(\w+)$/,
  isPlainHook: ({ text }) => /^(before|after)(Each|All)?\(/.test(text),

  bare: (root) => [
    ...root
      .descendantsOfType(['expression_statement', 'return_statement', 'throw_statement'])
      .filter(
        (node) =>
          node.parent?.type !== 'statement_block' &&
          !['initializer', 'condition'].some((field) => isField(node, 'for_statement', field)),
      ),
    ...root.descendantsOfType(['arrow_function', 'ternary_expression', 'binary_expression']).flatMap((node) => {
      const parts = ['body', 'consequence', 'alternative', 'right'].flatMap(
        (field) => node.childForFieldName(field) ?? [],
      );
      return node.type === 'arrow_function'
        ? parts
        : parts.filter(({ text }) => /^(await )?(assert|expect)/.test(text));
    }),
  ],
  probe(call, code, { type, parent }) {
    if (parent?.type === 'statement_block') return `${call}; ${code}`;
    return type.endsWith('_statement') ? `{ ${call}; ${code} }` : `(${call}, ${code})`;
  },
  withCounter(source, root, { name, log, most }) {
    const at = partsOf(root).find(({ type }) => type !== 'hash_bang_line')?.startIndex;
    // A test script may check types and style first. The counter is hoisted, so it can stand last.
    return `${source.slice(0, at)}/* eslint-disable */ // @ts-nocheck\n${source.slice(at)}
;function ${name}(label) {
  const seen = ${name}.seen || (${name}.seen = {});
  if ((seen[label] = (seen[label] || 0) + 1) > ${most}) return;
  (process.getBuiltinModule ? process.getBuiltinModule('fs') : require('fs')).appendFileSync('${log}', label + '\\n');
}
`;
  },
};

function isMessage(node: SyntaxNode): boolean {
  if (!/^(template_)?string$/.test(node.type) || /\$\{(?![\w.]+\})/.test(node.text)) return false;
  const [callee, all] = [calleeAround(node), partsOf(node.parent)];
  const place = /^(expect|assert(\.ok)?)$/.test(callee) ? 1 : /^assert\.(\w*[eE]qual|match)$/.test(callee) ? 2 : -1;
  return all[place]?.id === node.id && all.length === place + 1;
}

function isRunnersCallback(node: SyntaxNode | null): boolean {
  const declaration = declarationIn(node?.parent?.parent ?? null);
  return declaration?.kind !== 'group' && node !== null && declaration?.callback?.id === node.id;
}

/** `() => check()` may become `() => { check(); more(); }`, if the runner still sees it fail. */
function shorterForms(block: SyntaxNode) {
  if (block.type !== 'statement_block' || !isRunnersCallback(block.parent)) return [];
  const all = partsOf(block);
  return all.flatMap((statement) => {
    const [value] = /^(expression|return)_statement$/.test(statement.type) ? partsOf(statement) : [];
    const core = value?.type === 'await_expression' ? value.firstNamedChild : value;
    const callee = core?.childForFieldName('function')?.text ?? '';
    const isSeen =
      statement.type === 'return_statement' ||
      core !== value ||
      (AT_ONCE.test(callee) && !/\.(resolves|rejects)\b/.test(callee));
    return core && isSeen ? { core, statements: all.filter(({ id }) => id !== statement.id) } : [];
  });
}

function walkerOf(list: SyntaxNode): SyntaxNode | null | undefined {
  const { parent } = list;
  if (!parent) return undefined;
  if (/^(parenthesized|as|satisfies)_expression$/.test(parent.type)) return walkerOf(parent);
  const callee = calleeAround(list);
  if (/^Object\.(entries|keys|values)$/.test(callee)) return parent.parent && walkerOf(parent.parent);
  if (/\.(each|for)$/.test(callee)) return parent.parent?.parent;
  if (isField(list, 'for_in_statement', 'right')) return parent;
  return parent.childForFieldName('property')?.text === 'forEach' ? parent.parent : undefined;
}
