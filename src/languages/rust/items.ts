// Rust's grammar leaves attributes beside the item that they belong to.

import type { Stretch } from '../shared/item.ts';
import { partsOf } from '../shared/rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

export const TEST = /#\[([\w:]*::)?(test|rstest|test_case|quickcheck)\b/;
const FOR_TESTS = /#\[cfg\((all\()?test\b/;

export interface RustItem {
  node: SyntaxNode;
  attributes: SyntaxNode[];
  /** The text of its attributes. */
  marks: string;
  /** From its first attribute to its end. */
  at: Stretch;
}

export function itemsIn(block: SyntaxNode | null): RustItem[] {
  let attributes: SyntaxNode[] = [];
  return partsOf(block).flatMap((node): RustItem[] => {
    if (node.type === 'empty_statement') return [];
    if (node.type === 'attribute_item') {
      attributes.push(node);
      return [];
    }
    const own = attributes;
    attributes = [];
    const marks = own.map(({ text }) => text).join('');
    return [{ node, attributes: own, marks, at: [(own[0] ?? node).startIndex, node.endIndex] }];
  });
}

export const isForTests = ({ marks }: RustItem) => TEST.test(marks) || FOR_TESTS.test(marks);

/** Null for all but a module that is written out in this file. */
export const moduleBodyOf = ({ node }: RustItem) => (node.type === 'mod_item' ? node.childForFieldName('body') : null);
