import { ancestorsOf, partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import { type AlterOptions, type Salt, wrongNumber } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, FUNCTIONS } from './calls.ts';

const LITERAL = /^(number|string|template_string|true|false|null|undefined|array|object)$/;
const NAMES = ['identifier', 'shorthand_property_identifier', 'shorthand_property_identifier_pattern'];

function isNumber({ type, text }: SyntaxNode): boolean {
  return type === 'number' || (type === 'unary_expression' && /^-\s*[\d.][\w.]*$/.test(text));
}

function isLiteral(node: SyntaxNode): boolean {
  return LITERAL.test(node.type) || isNumber(node);
}

/** People write the expected value on either side. */
export function expectedOf(first: SyntaxNode, second: SyntaxNode): SyntaxNode {
  return isLiteral(first) && !isLiteral(second) ? first : second;
}

/** Changes an expected value where it is written, which may be in a variable or in a table of cases. */
export function wrongValue(node: SyntaxNode, how: AlterOptions): Rewrite[] {
  const origins = node.type === 'identifier' ? originsOf(node) : undefined;
  return (origins ?? [node]).map((origin) => wrongLiteral(origin, how));
}

function wrongLiteral(node: SyntaxNode, how: AlterOptions): Rewrite {
  const { salt, mayFlip, isRough } = how;
  if (isNumber(node)) return rewriting(node, wrongNumber(node.text, salt, isRough));
  const last = partsOf(node).at(-1);
  switch (node.type) {
    case 'string':
    case 'template_string':
      return rewriting(node, (code) => code.slice(0, -1) + salt.word + code.slice(-1));
    case 'true':
    case 'false':
      return rewriting(node, mayFlip ? String(node.type !== 'true') : String(salt.offset));
    case 'null':
    case 'undefined':
      return rewriting(node, String(salt.offset));
    case 'array':
      return last && last.type !== 'spread_element' ? wrongLiteral(last, how) : withOneMore(node, `${salt.offset}`);
    case 'object': {
      const value = last?.childForFieldName('value');
      return value ? wrongLiteral(value, how) : withOneMore(node, `${salt.word}: 1`);
    }
    default:
      return besideOffset(node, salt);
  }
}

function withOneMore(collection: SyntaxNode, entry: string): Rewrite {
  const last = partsOf(collection).at(-1);
  return last
    ? rewriting(last, (code) => `${code}, ${entry}`)
    : rewriting(collection, (code) => code[0] + entry + code.slice(1));
}

/** Nothing honest equals both a value and a list that holds it. */
function besideOffset(node: SyntaxNode, { offset }: Salt): Rewrite {
  return rewriting(node, (code) => `[${code}, ${offset}]`);
}

/** Where a name's values are written, if this is its only use, so that no input changes along with it. */
function originsOf(use: SyntaxNode): SyntaxNode[] | undefined {
  const binding = soleBinding(use);
  const parent = binding?.parent;
  if (!binding || !parent) return undefined;
  if (parent.type === 'variable_declarator') {
    const value = parent.childForFieldName('value');
    return value && isLiteral(value) ? [value] : undefined;
  }
  const slot = parent.type === 'required_parameter' ? parent : binding;
  const pattern = slot.parent;
  const rows = pattern && rowsFor(pattern);
  const index = partsOf(pattern).findIndex(({ id }) => id === slot.id);
  if (!rows?.length || /[[,]\s*,|\.\.\./.test(pattern?.text ?? '')) return undefined;
  const cells = rows.flatMap((row) => cellOf(row, pattern?.type === 'object_pattern' ? binding.text : index) ?? []);
  return cells.length === rows.length ? cells : undefined;
}

/** The nearest other mention of a name, if it is the only one there. A mention in a title or a message does not count. */
function soleBinding(use: SyntaxNode): SyntaxNode | undefined {
  for (const scope of ancestorsOf(use)) {
    const mentions = scope.descendantsOfType(NAMES).filter(({ id, text }) => text === use.text && id !== use.id);
    const others = mentions.filter((each) => !isInTitle(each));
    if (others.length === 0) continue;
    const [only] = others;
    const declares = only?.parent?.type !== 'variable_declarator' || only.parent.firstNamedChild?.id === only.id;
    return others.length === 1 && declares ? only : undefined;
  }
  return undefined;
}

function isInTitle(name: SyntaxNode): boolean {
  const template = name.parent?.type === 'template_substitution' ? name.parent.parent : null;
  return /^(it|test|t\.test)$/.test(template?.parent?.parent?.childForFieldName('function')?.text ?? '');
}

/** The rows of the table that fills this pattern: in `for…of`, `forEach`, `each` or `for`. */
function rowsFor(pattern: SyntaxNode): SyntaxNode[] | undefined {
  if (!/^(array_pattern|object_pattern|formal_parameters)$/.test(pattern.type)) return undefined;
  const holder = ancestorsOf(pattern).find(({ type }) => !/^(formal_parameters|required_parameter)$/.test(type));
  let table = holder?.type === 'for_in_statement' ? holder.childForFieldName('right') : undefined;
  if (holder && FUNCTIONS.includes(holder.type)) {
    const callee = holder.parent?.parent?.childForFieldName('function');
    const method = (callee?.childForFieldName('function') ?? callee)?.childForFieldName('property')?.text ?? '';
    // Only `each` spreads a row over the parameters, and it hands over an object whole.
    const isSpread = pattern.type === 'formal_parameters';
    const isFirst =
      isSpread || holder.childForFieldName('parameters')?.firstNamedChild?.startIndex === pattern.startIndex;
    if (!callee || !isFirst) return undefined;
    if (method === 'each' ? pattern.type !== 'array_pattern' : method === 'for' && !isSpread)
      table = argumentsOf(callee)[0];
    if (method === 'forEach' && !isSpread) table = callee.childForFieldName('object');
  }
  if (table?.type === 'identifier') table = soleBinding(table)?.parent?.childForFieldName('value');
  if (table?.type === 'as_expression') table = table.firstNamedChild;
  return table?.type === 'array' ? partsOf(table) : undefined;
}

function cellOf(row: SyntaxNode, place: string | number): SyntaxNode | undefined {
  const parts = partsOf(row);
  if (parts.some(({ type }) => type === 'spread_element')) return undefined;
  if (typeof place === 'number') return row.type === 'array' ? parts[place] : undefined;
  return (
    parts.findLast((pair) => pair.childForFieldName('key')?.text === place)?.childForFieldName('value') ?? undefined
  );
}
