// Loading the parser takes a while, so a command that may not need it imports this file late.
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

// The parser's time grows with the square of a hostile text, so it gets a page in pieces, and only so much of one.
const MAX_PAGE_LENGTH = 500_000;
const PIECE_LENGTH = 10_000;
const MAX_LINE_LENGTH = 3000;
const DEEPLY_NESTED = /^(?:\s*(?:>|[-*+]\s|\d+[.)]\s)){20}/;
/** Without these, the time is linear. A fence at the top level needs none of them. */
const ALL_BUT_BLOCKS = ['list', 'blockQuote', 'attention', 'labelStartLink', 'labelStartImage', 'codeText', 'htmlText'];

export interface MarkdownNode {
  node: Nodes;
  /** In the page, from 1. */
  line: number;
  lastLine: number;
  /** The character before it. */
  follows: string;
}

/** Every node of a page, in order. A block that is longer than a piece comes as several. */
export function* nodesIn(page: string): Generator<MarkdownNode> {
  const lines = page
    .slice(0, MAX_PAGE_LENGTH)
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE_LENGTH).replaceAll('\r', ''))
    .map((line) => (DEEPLY_NESTED.test(line) ? '' : line));
  for (let from = 0; from < lines.length; ) {
    let to = from;
    for (let length = 0; to < lines.length && length < PIECE_LENGTH; ) length += (lines[to++]?.length ?? 0) + 1;
    const text = lines.slice(from, to).join('\n');
    const blocks = fromMarkdown(text).children;
    // The last block may go on, so the next piece starts with it.
    const { start, end } = (to < lines.length && blocks.at(-1)?.position) || {};
    if (start && start.line > 1) blocks.pop();
    for (const block of blocks) yield* walk(block, text, from);
    if (start && start.line > 1) from += start.line - 1;
    else if (end?.line === to - from) {
      // It fills the piece. Its first line, such as a fence, opens it again above the last, which may close it.
      lines[to - 2] = lines[from] ?? '';
      from = to - 2;
    } else from = to;
  }
}

function* walk(root: Nodes, text: string, linesAbove: number): Generator<MarkdownNode> {
  const pending = [root];
  for (let node = pending.pop(); node?.position; node = pending.pop()) {
    const { start, end } = node.position;
    const follows = text.charAt((start.offset ?? 0) - 1);
    yield { node, line: linesAbove + start.line, lastLine: linesAbove + end.line, follows };
    if ('children' in node) pending.push(...node.children.toReversed());
  }
}

/** A page's headings, paragraphs and code, in linear time. `without` names more constructs to read as plain text. */
export function blocksIn(text: string, without: string[] = []): Nodes[] {
  const disable = { null: [...ALL_BUT_BLOCKS, 'htmlFlow', ...without] };
  return fromMarkdown(text, { extensions: [{ disable }] }).children;
}

/** The last fenced block of some Markdown, or all of it if it has none. */
export function codeIn(markdown: string): string {
  const text = markdown.replaceAll('\r\n', '\n');
  const isClosed = ({ position }: Nodes) =>
    /^```.*\n *```+ *$/s.test(text.slice(position?.start.offset, position?.end.offset));
  const block = blocksIn(text)
    .filter((node) => node.type === 'code')
    .findLast(isClosed);
  return block ? block.value && `${block.value}\n` : markdown;
}
