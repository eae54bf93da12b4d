import { ancestorsOf } from '../../../languages/shared/rewrite.ts';
import { namesIn, type TestShapes } from '../../../languages/shared/shapes.ts';
import type { SyntaxNode } from '../../../languages/syntax.ts';

/** One name that is given a value, or of whose value a part is. */
export interface Write {
  node: SyntaxNode;
  name: SyntaxNode;
  /** As in `name.a.b = …`. */
  member?: SyntaxNode;
  declares: boolean;
}

export function writesIn(code: SyntaxNode, shapes: TestShapes): Write[] {
  return code.descendantsOfType(Object.keys(shapes.writes)).flatMap((node) => {
    const field = shapes.writes[node.type];
    return (field ? node.childrenForFieldName(field) : [node]).flatMap(namesIn).flatMap((name): Write[] => {
      const member = ancestorsOf(name, node).findLast(({ type }) => shapes.members.test(type));
      if (name.text === '_' || (member && namesIn(member)[0]?.id !== name.id)) return [];
      return [{ node, name, member, declares: !member && shapes.declares(node) }];
    });
  });
}

export function around(node: SyntaxNode, types: RegExp): SyntaxNode | undefined {
  return ancestorsOf(node).find(({ type }) => types.test(type));
}
