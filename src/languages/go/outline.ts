import { type Item, itemAt, keyOf, statementsIn } from '../shared/item.ts';
import type { SyntaxNode } from '../syntax.ts';

const TEST = /^(Test|Example|Fuzz)(?![a-z])/;
/** A package's files share one scope, where a new name hides the language's own. */
const PREDECLARED =
  /^(true|false|nil|iota|len|cap|append|copy|delete|clear|make|new|min|max|panic|recover|close|any|error|string|bool|byte|rune|u?int\d*|float\d+)$/;

export function outlineGo(root: SyntaxNode): Item[] {
  return statementsIn(root).flatMap((node): Item[] => {
    if (node.type === 'import_declaration') return node.descendantsOfType('import_spec').map(importOf);
    if (node.type === 'function_declaration' || node.type === 'method_declaration') return [functionOf(node)];
    // A constant's value can depend on its place in the list.
    if (node.type === 'const_declaration' && /\biota\b/.test(node.text)) return [definitionOf(node)];
    if (!node.type.endsWith('_declaration')) return [itemAt(node, 'effect')];
    const specs = node.descendantsOfType(['var_spec', 'const_spec', 'type_spec', 'type_alias']);
    return specs.filter(({ parent }) => parent?.id === node.id || parent?.parent?.id === node.id).map(definitionOf);
  });
}

function importOf(spec: SyntaxNode): Item {
  const origin = spec.childForFieldName('path')?.text.slice(1, -1) ?? '';
  const name = spec.childForFieldName('name')?.text ?? origin.replace(/\/v\d+$/, '').replace(/.*\//, '');
  const isEffect = name === '.' || (name === '_' && origin !== 'embed');
  return itemAt(spec, isEffect ? 'effect' : 'import', { key: `${name} ${origin}`, binds: [name], origin });
}

function functionOf(node: SyntaxNode): Item {
  const name = node.childForFieldName('name')?.text ?? '';
  if (node.type === 'method_declaration') return itemAt(node, 'definition');
  if (name === 'init' || name === 'TestMain') return itemAt(node, 'effect', { isHook: true });
  if (!TEST.test(name)) return definitionOf(node);
  // An example's expected output is a comment, and without one it is only compiled.
  const isExample = name.startsWith('Example');
  if (isExample && !/\/\/\s*(unordered )?output:/i.test(node.text)) return definitionOf(node);
  return itemAt(node, 'test', { title: [name], binds: [name], key: keyOf(node, { keepComments: isExample }) });
}

function definitionOf(node: SyntaxNode): Item {
  const specs = node.type === 'const_declaration' ? node.descendantsOfType('const_spec') : [node];
  const binds = specs.flatMap((spec) => spec.childrenForFieldName('name').map(({ text }) => text));
  const hidden = binds.find((name) => PREDECLARED.test(name) && !/^(min|max)$/.test(name));
  const value = node.type === 'var_spec' ? node.childForFieldName('value') : null;
  const callees = value?.namedChildren.flatMap((each) => each.childForFieldName('function') ?? []) ?? [];
  const runsNow =
    callees.some(({ type }) => type === 'func_literal') ||
    (callees.length > 0 && binds.includes('_') && !node.childForFieldName('type'));
  return itemAt(node, runsNow ? 'effect' : 'definition', {
    binds: binds.filter((name) => name !== '_'),
    isHook: runsNow,
    reach: hidden && `gives "${hidden}" a new meaning in the whole package`,
  });
}
