import { type Item, itemAt, keyOf } from '../shared/item.ts';
import { namesUsedIn } from '../shared/names.ts';
import { partsOf } from '../shared/rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { itemsIn, moduleBodyOf, type RustItem, TEST } from './items.ts';

/** A plain test is reported under its own name, on every machine. */
const PLAIN = /^(#\[(([\w:]*::)?test\b|should_panic|allow)[^#]*)+$/;

export function outlineRust(block: SyntaxNode): Item[] {
  return itemsIn(block).flatMap((item): Item | Item[] => {
    const { node, marks } = item;
    const name = node.childForFieldName('name')?.text;
    const body = moduleBodyOf(item);
    if (node.type === 'use_declaration') return importsOf(node.childForFieldName('argument'), `${marks}::`);
    if (name && body) {
      const facts = { title: [name], items: outlineRust(body), isOptional: /cfg\((?!test\))/.test(marks) };
      return withAttributes(item, 'group', facts, body);
    }
    const facts = { binds: name ? [name] : [], uses: namesUsedIn(node.text) };
    if (name && TEST.test(marks))
      return withAttributes(item, 'test', { ...facts, title: [name], isOptional: !PLAIN.test(marks) });
    // Nothing runs as a file loads. Only an attribute can bear on other items, by a switch or by bringing in macros.
    const isEffect =
      node.type === 'inner_attribute_item' ? !/^#!\[(allow|warn|deny)\b/.test(node.text) : /macro_use|ctor/.test(marks);
    return withAttributes(item, isEffect ? 'effect' : 'definition', facts);
  });
}

function withAttributes(
  { node, attributes, at }: RustItem,
  kind: Item['kind'],
  facts: Partial<Item>,
  body?: SyntaxNode,
) {
  const key = [...attributes, node].map((part) => keyOf(part, { without: [body?.id] })).join();
  const text = [...attributes, node].map((part) => part.text).join('\n');
  return { ...itemAt(node, kind, { ...facts, key }), text, at, line: (attributes[0] ?? node).startPosition.row + 1 };
}

/** One for each name, so that a list of them may grow. */
function importsOf(node: SyntaxNode | null, prefix: string): Item[] {
  if (!node) return [];
  if (node.type === 'use_list') return partsOf(node).flatMap((each) => importsOf(each, prefix));
  if (node.type === 'scoped_use_list')
    return importsOf(node.childForFieldName('list'), `${prefix}${node.childForFieldName('path')?.text}::`);
  const origin = (prefix + node.text).replace(/::self$/, '');
  return [itemAt(node, 'import', { key: origin, origin, binds: [/\w+$/.exec(origin)?.[0] ?? origin] })];
}
