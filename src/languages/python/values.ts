import { ancestorsOf, partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import { type AlterOptions, wrongNumber } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';

const LITERAL = /^(string|concatenated_string|true|false|none|list|tuple|set|dictionary)$/;

function isNumber({ type, text }: SyntaxNode): boolean {
  return type === 'integer' || type === 'float' || (type === 'unary_operator' && /^-\s*[\d.][\w.]*$/.test(text));
}

export function isLiteral(node: SyntaxNode): boolean {
  return LITERAL.test(node.type) || isNumber(node);
}

/** Empty for anything but a call. */
export function calleeOf(node: SyntaxNode): string {
  return node.childForFieldName('function')?.text ?? '';
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const list = call.childForFieldName('arguments');
  return list?.type === 'argument_list' ? partsOf(list) : [];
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
  const inner = last?.type === 'pair' ? last.childForFieldName('value') : last;
  switch (node.type) {
    case 'string':
      return rewriting(last ?? node, (quote) => salt.word + quote);
    case 'true':
    case 'false':
      return rewriting(node, mayFlip ? (node.type === 'true' ? 'False' : 'True') : String(salt.offset));
    case 'none':
      return rewriting(node, String(salt.offset));
    case 'concatenated_string':
    case 'list':
    case 'tuple':
    case 'set':
    case 'dictionary':
      if (inner && !inner.type.endsWith('splat'))
        return wrongLiteral(inner, { ...how, mayFlip: mayFlip && node.type !== 'set' });
      if (!last)
        return rewriting(
          node,
          node.type === 'dictionary' ? `{"${salt.word}": 1}` : (code) => `${code[0]}${salt.offset},${code.slice(1)}`,
        );
  }
  // Nothing honest equals both a value and a pair that holds it.
  return rewriting(node, (code) => `(${code}, ${salt.offset})`);
}

/** Where a name's values are written, if this is its only use, so that no input changes along with it. */
function originsOf(use: SyntaxNode): SyntaxNode[] | undefined {
  const definition = ancestorsOf(use).findLast(({ type }) => type === 'function_definition');
  const binding = definition && soleMention(use, definition);
  const parent = binding?.parent;
  if (!definition || !binding || !parent || /\b(locals|eval|vars)\(/.test(definition.text)) return undefined;
  if (
    parent.type === 'assignment' &&
    parent.firstNamedChild?.id === binding.id &&
    parent.parent?.type === 'expression_statement'
  ) {
    const value = parent.childForFieldName('right');
    return value && isLiteral(value) ? [value] : undefined;
  }
  if (parent.type === 'pattern_list' && parent.parent?.type === 'for_statement') {
    const names = partsOf(parent).map(({ text }) => text);
    return columnOf(parent.parent.childForFieldName('right'), names, use.text);
  }
  return /^(parameters|typed_parameter)$/.test(parent.type) ? parametersOf(definition, use.text) : undefined;
}

function soleMention(use: SyntaxNode, scope: SyntaxNode): SyntaxNode | undefined {
  const others = scope.descendantsOfType('identifier').filter(({ id, text }) => text === use.text && id !== use.id);
  return others.length === 1 ? others[0] : undefined;
}

function parametersOf(definition: SyntaxNode, name: string): SyntaxNode[] | undefined {
  const decorators = definition.parent?.type === 'decorated_definition' ? partsOf(definition.parent) : [];
  const tables = decorators.flatMap(({ firstNamedChild: call }) => {
    if (!call || !calleeOf(call).endsWith('.parametrize') || call.text.includes('indirect')) return [];
    const [names, rows] = argumentsOf(call);
    return [{ names: [...(names?.text.match(/\w+/g) ?? [])], rows }];
  });
  // A fixture could read the same parameter, and make the input from it.
  const given = new Set(['self', ...tables.flatMap(({ names }) => names)]);
  const takesFixture = partsOf(definition.childForFieldName('parameters')).some(
    ({ text }) => !given.has(text.split(':')[0] ?? ''),
  );
  const table = tables.find(({ names }) => names.includes(name));
  return table && !takesFixture ? columnOf(table.rows, table.names, name) : undefined;
}

function columnOf(written: SyntaxNode | null | undefined, names: string[], name: string): SyntaxNode[] | undefined {
  const table = written?.type === 'identifier' ? constantFor(written) : written;
  if (!table || !/^(list|tuple)$/.test(table.type) || names.length < 2 || names.some((each) => each.startsWith('*')))
    return undefined;
  const rows = partsOf(table);
  const cells = rows.flatMap((row) => {
    const parts = calleeOf(row).endsWith('param')
      ? argumentsOf(row)
      : /^(list|tuple)$/.test(row.type)
        ? partsOf(row)
        : [];
    return parts.some(({ type }) => type.endsWith('splat')) ? [] : (parts[names.indexOf(name)] ?? []);
  });
  return rows.length > 0 && cells.length === rows.length ? cells : undefined;
}

function constantFor(use: SyntaxNode): SyntaxNode | null | undefined {
  const assignment = soleMention(use, use.tree.rootNode)?.parent;
  return assignment?.type === 'assignment' ? assignment.childForFieldName('right') : undefined;
}
