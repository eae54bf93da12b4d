// What reading a call takes, in Python and JavaScript alike.
import type { SyntaxNode } from '../../languages/syntax.ts';

/** What each local name stands for, where it stands for a module or a part of one. */
export type Aliases = Map<string, string>;

export const LONGEST_CHAIN = 12;

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return call.childForFieldName('arguments')?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
}

export function isFetchMethod(method: string | undefined): boolean {
  return /^(GET|HEAD)$/i.test(method ?? '');
}
