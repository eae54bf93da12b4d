import type { SyntaxNode } from '../syntax.ts';

/** Replaces a stretch of source. `make` is given that stretch with the rewrites inside it already done. */
export interface Rewrite {
  start: number;
  end: number;
  make(inner: string): string;
}

export function rewriting(node: SyntaxNode, make: string | Rewrite['make']): Rewrite {
  return { start: node.startIndex, end: node.endIndex, make: typeof make === 'string' ? () => make : make };
}

/** Of two rewrites of the very same stretch, the earlier in the list is the outer. */
export function applyRewrites(source: string, rewrites: Rewrite[]): string {
  const ahead = rewrites.toSorted((a, b) => a.start - b.start || b.end - a.end).reverse();
  const render = (start: number, end: number): string => {
    let text = '';
    let at = start;
    for (let next = ahead.at(-1); next && next.end <= end; next = ahead.at(-1)) {
      ahead.pop();
      text += source.slice(at, next.start) + next.make(render(next.start, next.end));
      at = next.end;
    }
    return text + source.slice(at, end);
  };
  return render(0, source.length);
}

export function isWithin(inner: SyntaxNode, outer: SyntaxNode): boolean {
  return inner.startIndex >= outer.startIndex && inner.endIndex <= outer.endIndex;
}

/** From the parent up to, but without, `top`. */
export function ancestorsOf(node: SyntaxNode, top?: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let each = node.parent; each && each.id !== top?.id; each = each.parent) found.push(each);
  return found;
}

export function partsOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren.filter(({ type }) => !isComment(type)) ?? [];
}

export function isComment(type: string): boolean {
  return type === 'comment' || type === 'line_comment' || type === 'block_comment';
}
