import { posix } from 'node:path';
import { type Grammar, loadGrammar, type SyntaxNode } from '../../languages/syntax.ts';
import { isLock } from '../formats/packages.ts';
import { implToolchainPath } from '../read/claims.ts';
import type { Module, ReadBytes } from '../read/module.ts';

/** No formatter leaves a line longer than this, so such a line counts as the lines it would unfold into. */
const LONG_LINE = 120;
const UNFOLDED_WIDTH = 60;
const MAX_PARSED_BYTES = 2 ** 20;

const GRAMMARS: [RegExp, Grammar][] = [
  [/^\.([cm]?js|jsx)$/, 'javascript'],
  [/^\.[cm]?ts$/, 'typescript'],
  [/^\.py$/, 'python'],
];
/** Each child of one of these would have a line to itself. */
const STATEMENT_LISTS = ['program', 'module', 'block', 'statement_block', 'class_body', 'switch_body', 'switch_case'];
/** On a long line, so would each child of these. */
const ITEM_LISTS = ['sequence_expression', 'lexical_declaration', 'variable_declaration', 'object', 'dictionary'];

interface CountedLine {
  code: string;
  /** Statements that begin after another one on this line. */
  crowded: number;
  /** Lines that a formatter would make of it, going by its structure. */
  parts: number;
}

/** The lines of an implementation that are neither blank nor comment. */
export async function measure({ artifact, manifest }: Module, read: ReadBytes): Promise<number> {
  let total = 0;
  for (const [path, { digest }] of Object.entries(artifact.files)) {
    if (path !== implToolchainPath(manifest) && !isLock(path))
      total += await countLines(path, new TextDecoder().decode(read(digest)));
  }
  return total;
}

export async function countLines(path: string, source: string): Promise<number> {
  // Every character at which JavaScript or Python ends a line.
  const text = source.replace(/\r\n?|[\u2028\u2029]/g, '\n');
  const grammar = GRAMMARS.find(([extension]) => extension.test(posix.extname(path)))?.[1];
  const parse = grammar && text.length <= MAX_PARSED_BYTES && (await loadGrammar(grammar));
  const lines = parse ? parse(text, (root) => parsedLines(text, root)) : plainLines(text);
  return lines.reduce((sum, line) => sum + weightOf(line), 0);
}

function weightOf({ code, crowded, parts }: CountedLine): number {
  const { length } = code.trim();
  if (length <= LONG_LINE) return length === 0 ? 0 : 1 + crowded;
  return Math.max(Math.ceil(length / UNFOLDED_WIDTH), parts);
}

function parsedLines(text: string, root: SyntaxNode): CountedLine[] {
  let [code, from] = ['', 0];
  for (const comment of root.descendantsOfType('comment')) {
    code += text.slice(from, comment.startIndex) + comment.text.replace(/[^\n]+/g, '');
    from = comment.endIndex;
  }
  const lines = (code + text.slice(from)).split('\n').map((one) => ({ code: one, crowded: 0, parts: 0 }));
  for (const list of root.descendantsOfType([...STATEMENT_LISTS, ...ITEM_LISTS])) {
    const isStatements = STATEMENT_LISTS.includes(list.type);
    let lastRow = -1;
    for (const child of list.type === 'switch_case' ? list.childrenForFieldName('body') : list.namedChildren) {
      const line = child && child.type !== 'comment' && lines[child.startPosition.row];
      if (!line) continue;
      if (isStatements || lastRow >= 0) line.parts++;
      if (isStatements && child.startPosition.row === lastRow) line.crowded++;
      lastRow = child.endPosition.row;
    }
    const closing = list.type === 'statement_block' && lines[list.endPosition.row];
    if (closing) closing.parts++;
  }
  return lines;
}

/** For data, and for a language with no grammar here. */
function plainLines(text: string): CountedLine[] {
  return text.split('\n').map((line) => {
    const code = /^\s*(#|\/\/)/.test(line) && line.length <= LONG_LINE ? '' : line;
    return { code, crowded: 0, parts: code.split(';').length };
  });
}
