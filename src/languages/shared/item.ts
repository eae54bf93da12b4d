import { createHash } from 'node:crypto';
import type { SyntaxNode } from '../syntax.ts';
import { isComment } from './rewrite.ts';
import type { Title } from './titles.ts';

/** Part of a file, and the line on which it starts. */
export interface Passage {
  text: string;
  line: number;
}

export type Stretch = [start: number, end: number];

/** Reaches the tests of its own file only. */
export const MOCKS = 'mocks a module for the whole file';

/** One statement of a test file, or of a group of tests in it. */
export interface Item extends Passage {
  /**
   * `group` holds other items: a suite, a class, or a loop that makes tests. `definition` only gives something a name.
   * `effect` is all else, hooks included: it may change how the tests around it run.
   */
  kind: 'import' | 'test' | 'group' | 'definition' | 'effect';
  /** Equal for two items that differ only in layout and comments. A group's leaves out what it holds. */
  key: string;
  title?: Title;
  /** For a group, that of all that it holds. */
  lastLine: number;
  /** Where all of it lies in the source. */
  at: Stretch;
  /** The names that it gives a meaning to. A member of a class starts with a dot. */
  binds: string[];
  /** For an import: what the name stands for. */
  origin?: string;
  /** The names that it takes from around it. */
  uses: string[];
  /** The names that it calls as the file loads. */
  calls: string[];
  /** How it reaches beyond itself, even into other files. Completes "new code that …". */
  reach?: string;
  isHook?: boolean;
  /** Whether a runner may leave it unreported: it is skipped, conditional, or not collected under this name. */
  isOptional?: boolean;
  items?: Item[];
}

/** Comments that a tool obeys, and those that hold a character which ends a line for the language but not for the parser. */
const TELLING_COMMENT = /@(jest|vitest)-|@ts-|^\/\/ ?(go:|\+build)|coding[:=]|[\r\f\u2028\u2029]/;
const LAYOUT = new Set([';', ',', '"', "'", '\n', 'line_continuation']);

export interface KeyOptions {
  /** Nodes to leave out, by id. */
  without?: (number | undefined)[];
  keepComments?: boolean;
}

export function keyOf(node: SyntaxNode, { without = [], keepComments = false }: KeyOptions = {}): string {
  const tokens: string[] = [];
  const cursor = node.walk();
  for (let depth = 0; ; ) {
    const type = cursor.nodeType;
    const isLeftOut = without.length > 0 && without.includes(cursor.nodeId);
    // Python's parser gives the escapes in a string as its only children.
    if (!isLeftOut && type !== 'string_content' && !isComment(type) && cursor.gotoFirstChild()) {
      tokens.push(type);
      depth++;
      continue;
    }
    if (!isLeftOut && !LAYOUT.has(type)) {
      const text = cursor.nodeText;
      const isQuote = type === 'string_start' || type === 'string_end';
      if (!isComment(type) || keepComments || TELLING_COMMENT.test(text))
        tokens.push(type, isQuote ? text.replaceAll("'", '"') : text);
    }
    for (; depth > 0 && !cursor.gotoNextSibling(); depth--) {
      cursor.gotoParent();
      tokens.push('');
    }
    if (depth === 0) break;
  }
  cursor.delete();
  return createHash('sha256').update(JSON.stringify(tokens)).digest('base64');
}

export function itemAt(node: SyntaxNode, kind: Item['kind'], facts: Partial<Item> = {}): Item {
  const text = ' '.repeat(Math.min(node.startPosition.column, 16)) + node.text;
  return {
    kind,
    text,
    line: node.startPosition.row + 1,
    lastLine: node.endPosition.row + 1,
    at: [node.startIndex, node.endIndex],
    binds: [],
    uses: [],
    calls: [],
    ...facts,
    key: facts.key ?? keyOf(node),
  };
}

/** A block's statements, with only those comments that count. */
export function statementsIn(block: SyntaxNode): SyntaxNode[] {
  return block.namedChildren.filter(
    ({ type, text }) =>
      !['empty_statement', 'hash_bang_line'].includes(type) && (type !== 'comment' || TELLING_COMMENT.test(text)),
  );
}

/** A node's children, less those that a key leaves out. */
export function tokensIn(node: SyntaxNode): SyntaxNode[] {
  return node.children.filter((each) =>
    each.type === 'comment' ? TELLING_COMMENT.test(each.text) : !LAYOUT.has(each.type),
  );
}

export function holdsTests(items: Item[]): boolean {
  return items.some((item) => item.kind === 'test' || holdsTests(item.items ?? []));
}

export interface WrittenTest {
  /** Outermost first. */
  titles: Title[];
  item: Item;
}

export function testsIn(items: Item[], outer: Title[] = []): WrittenTest[] {
  return items.flatMap((item) => {
    const titles = item.title ? [...outer, item.title] : outer;
    return item.kind === 'test' ? { titles, item } : testsIn(item.items ?? [], titles);
  });
}

export function flatten(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...flatten(item.items ?? [])]);
}

export function stretchesOf(text: string, pattern: RegExp): Stretch[] {
  return [...text.matchAll(pattern)].map(({ index, 0: found }) => [index, index + found.length]);
}
