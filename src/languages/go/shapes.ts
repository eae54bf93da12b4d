import { partsOf } from '../shared/rewrite.ts';
import { calleeAround, isField, type TestShapes } from '../shared/shapes.ts';
import type { SyntaxNode } from '../syntax.ts';

const FUNCTION = 'function_declaration|method_declaration|func_literal';

export const shapes: TestShapes = {
  blocks: /^(block|statement_list)$/,
  lists: /^literal_value$/,
  functions: new RegExp(`^(${FUNCTION})$`),
  loops: /^for_statement$/,
  scopes: new RegExp(`^(${FUNCTION}|block|(for|if|\\w+_switch)_statement)$`),
  annotations: /^$/,
  jumps: ['return_statement', 'continue_statement', 'break_statement', 'goto_statement'],
  members: /^(selector|index|unary)_expression$/,
  writes: {
    short_var_declaration: 'left',
    var_spec: 'name',
    const_spec: 'name',
    type_spec: 'name',
    range_clause: 'left',
    assignment_statement: 'left',
    inc_statement: '',
    dec_statement: '',
  },
  declares: (write) => /_spec$/.test(write.type) || write.children.some(({ type }) => type === ':='),
  walkerOf,
  hasFailed: (jump) =>
    partsOf(jump.parent).some(
      ({ text, endIndex }) => endIndex <= jump.startIndex && /^t\.(Error|Fatal|Fail)\w*\(/.test(text),
    ),
  isWording,
  slotOf: (node) =>
    node.type === 'field_declaration' && node.childrenForFieldName('name').length === 1
      ? node.childForFieldName('name')
      : undefined,
  asserts: /\b[tbf]\.(Error|Fatal|Fail)\w*\(|\b(assert|require)\.\w+\(|\b(?!Run\b)\w+\(t[,)]/g,
  disarms: /\b\w*[sS]kip\w*\(|\b(recover|Exit|Goexit)\(|\bunsafe\.|\btesting\.T\{|\bnew\(testing\./,
  mutates: /(?:\b(?:copy|clear|delete)\(|\b(?:sort|slices)\.\w+\(|(?<!&)&)(\w+)/g,
  skipMark: /(?<=^func .*\{\n)\s*t\.Skip\w*\(.*\)\n+/,

  probe: (call, code) => `${call}; ${code}`,
  withCounter(source, root, { name, log, most }) {
    const end = root.namedChildren.find(({ type }) => type === 'package_clause')?.endIndex;
    return `${source.slice(0, end)}; import (${name}os "os"; ${name}sync "sync")${source.slice(end)}

var ${name}Lock ${name}sync.Mutex
var ${name}Seen = map[string]int{}
var ${name}Log, _ = ${name}os.OpenFile("${log}", ${name}os.O_APPEND|${name}os.O_CREATE|${name}os.O_WRONLY, 0644)

func ${name}(label string) {
	${name}Lock.Lock()
	defer ${name}Lock.Unlock()
	if ${name}Seen[label]++; ${name}Seen[label] <= ${most} {
		${name}Log.WriteString(label + "\\n")
	}
}
`;
  },
};

function isWording(node: SyntaxNode): boolean {
  if (/string_literal$/.test(node.type)) return /^[tb]\.(Error|Fatal|Log)f?$/.test(calleeAround(node));
  const callee = node.type === 'argument_list' ? node.parent?.childForFieldName('function')?.text : undefined;
  const onlyReads = () => node.descendantsOfType(['call_expression', 'func_literal', '<-']).length === 0;
  return /^[tb]\.(Error|Fatal)f?$/.test(callee ?? '') && onlyReads();
}

function walkerOf(list: SyntaxNode): SyntaxNode | null | undefined {
  const { parent } = list;
  if (parent?.type === 'composite_literal') return walkerOf(parent);
  if (isField(list, 'range_clause', 'right')) return parent?.parent;
  // A table may have a method that runs it, as in `cases{…}.check(t)`. A struct's fields have keys.
  const isReceiver = isField(list, 'selector_expression', 'operand') && list.type === 'composite_literal';
  return isReceiver && partsOf(list.lastNamedChild).every(({ type }) => type !== 'keyed_element')
    ? parent?.parent
    : undefined;
}
