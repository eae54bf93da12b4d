import { syntaxOf } from './languages.ts';
import { flatten, holdsTests, type Item } from './shared/item.ts';
import type { Title } from './shared/titles.ts';
import { type Grammar, loadGrammar, type SyntaxNode } from './syntax.ts';

/** A larger file is compared as plain text. */
const MAX_SOURCE_LENGTH = 2 ** 20;

/** Undefined for another language, and for a source that is too large or too deeply nested to read. */
export async function readSyntax<T>(
  path: string,
  source: string,
  read: (root: SyntaxNode, grammar: Grammar) => T,
): Promise<T | undefined> {
  const grammar = syntaxOf(path)?.grammar;
  if (!grammar || source.length > MAX_SOURCE_LENGTH) return undefined;
  const parse = await loadGrammar(grammar);
  try {
    return parse(source, (root) => read(root, grammar));
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export async function outline(path: string, source: string): Promise<Item[] | undefined> {
  const read = await syntaxOf(path)?.outline();
  return read && readSyntax(path, source, read);
}

export interface DefinedTests {
  any: boolean;
  /** The titles, outermost first, of each test that a runner which loads the file is sure to report. */
  named: string[][];
  /** The own title of every test, whether or not it is sure to be reported. */
  titles: Title[];
}

export async function definedTests(path: string, source: string): Promise<DefinedTests | undefined> {
  const items = await outline(path, source);
  return (
    items && {
      any: declaresTests(items),
      named: namedIn(items),
      titles: flatten(items).flatMap(({ kind, title }) => (kind === 'test' && title ? [title] : [])),
    }
  );
}

/** A helper that would declare tests if it were called does not count. */
export function declaresTests(items: Item[]): boolean {
  return holdsTests(items.filter(({ kind }) => kind === 'test' || kind === 'group'));
}

function namedIn(items: Item[]): string[][] {
  return items.flatMap(({ kind, title = [], isOptional, items = [] }) => {
    if (isOptional || title.length !== 1) return [];
    return kind === 'test' ? [title] : namedIn(items).map((inner) => [...title, ...inner]);
  });
}
