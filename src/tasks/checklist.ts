// A Markdown checklist, as people keep one. Items are found by their lines and indents, since the lists that people
// type are often no lists to CommonMark. The parser says only what is a heading, code or a comment.

import { stripVTControlCharacters } from 'node:util';
import { AssayError } from '../util/errors.ts';
import { blocksIn } from '../util/markdown.ts';

const MAX_LENGTH = 1_000_000;
const START = 'Start each task with "- [ ] ".';
const BULLET = String.raw`(?:[-*+•◦▪‣·–—]|\(?(?:\d+(?:\.\d+)*|[a-z])[.)])`;
/** What holds a digit, or is followed by a bracket or a colon, is a footnote or a link. */
const ITEM = new RegExp(
  String.raw`^\s*(?:${BULLET}\s*)?(?:\\?\[\s{0,4}([^\s\d\]\\]?)\s{0,4}\\?\](?![(:])|([☐☑☒✅]))(.*)$`,
  'su',
);
const DONE = /^[xX✓✔√☑☒✅~-]$/u;
/** As in a quote, a table or a heading. */
const STRAY_BOX = /^\P{L}*\[ \]/u;
const STARTS_BLOCK = new RegExp(String.raw`^(${BULLET}\s|[-*_=\s]{3,}$|[<>|]|\x60{3}|~{3})`, 'u');

export interface ChecklistItem {
  /** Its first line, by which it is known again. */
  text: string;
  heading?: string;
  isDone: boolean;
  /** With all that is nested in it. */
  prompt: string;
}

interface Line {
  file: string;
  /** From 1. */
  line: number;
  text: string;
  indent: number;
  isCode?: boolean;
  /** Empty for the page's title, which says nothing of any one task. */
  heading?: string;
}

export function readChecklist(page: string, file: string): ChecklistItem[] {
  if (page.length > MAX_LENGTH) throw new AssayError('too-large', `${file} holds over 1,000,000 characters.`);
  const lines = withoutComments(linesOf(page, file));
  const items: ChecklistItem[] = [];
  let heading: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as Line;
    const item = itemAt(line);
    heading = (line.heading ?? heading) || undefined;
    if (!item?.text) continue;
    const nested = nestedIn(lines, at);
    const parts = [[item.text, ...unindented(nested)].join('\n').trim(), heading && `Listed under: ${heading}`];
    items.push({ ...item, heading, prompt: parts.filter(Boolean).join('\n\n') });
    at += nested.length;
  }
  if (items.length > 0) return items;
  throw new AssayError('bad-file', `${file} has no checklist item.`, { hint: START });
}

/** A line that might be meant as a task is never skipped in silence. */
function itemAt(line: Line): Pick<ChecklistItem, 'text' | 'isDone'> | undefined {
  if (line.isCode) return undefined;
  const [, box, symbol, rest] = ITEM.exec(line.text) ?? [];
  if (rest === undefined && STRAY_BOX.test(line.text)) throw fault(line, 'this box is not in a list.', START);
  if (rest === undefined) return undefined;
  const mark = box ?? symbol?.replace('☐', '');
  if (mark && !DONE.test(mark)) throw fault(line, `[${mark}] is neither open nor done.`, 'Write [ ] or [x].');
  const text = rest.replace(/\s+/g, ' ').trim().normalize();
  return { text, isDone: Boolean(mark) || /^~~.*~~$/.test(text) };
}

function linesOf(page: string, file: string): Line[] {
  const texts = stripVTControlCharacters(page)
    .split(/\r\n?|\n/)
    .map((text) => text.trimEnd().replace(/^\s+/, widened));
  const lines: Line[] = texts.map((text, index) => ({ file, line: index + 1, text, indent: text.search(/\S|$/) }));
  const blocks = blocksIn(texts.join('\n'), ['codeIndented', 'definition']);
  const titles = blocks.filter((block) => block.type === 'heading' && block.depth === 1);
  for (const block of blocks) {
    const within = lines.slice((block.position?.start.line ?? 1) - 1, block.position?.end.line);
    const first = within[0] as Line;
    if (block.type === 'code') markCode(within);
    if (block.type !== 'heading' || within.some(({ text }) => ITEM.test(text))) continue;
    // Front matter reads as an underlined heading.
    const isTitle = (titles.length === 1 && titles[0] === block) || (first.line === 2 && texts[0] === '---');
    first.heading = isTitle ? '' : (within.at(-2) ?? first).text.replace(/^\s*#+|\s#+$/g, '').trim();
  }
  return lines;
}

function markCode(block: Line[]): void {
  const isClosed = block.length > 1 && /^\s*(`{3,}|~{3,})$/.test(block.at(-1)?.text ?? '');
  if (!isClosed) throw fault(block[0] as Line, 'this code block never ends.', 'Close it, or it hides all below.');
  for (const line of block) line.isCode = true;
}

function withoutComments(lines: Line[]): Line[] {
  let opened: Line | undefined;
  const shown = lines.map((line) => {
    if (!line.isCode && line.text.trimStart().startsWith('<!--')) opened ??= line;
    if (!opened) return line;
    if (line.text.includes('-->')) opened = undefined;
    return { ...line, text: '', heading: undefined };
  });
  if (opened) throw fault(opened, 'this comment never ends.', 'Close it with -->.');
  return shown;
}

function widened(space: string): string {
  return [...space].reduce((wide, one) => wide + ' '.repeat(one === '\t' ? 4 - (wide.length % 4) : 1), '');
}

/** The lines below an item that are indented further, or go on with its sentence. */
function nestedIn(lines: Line[], index: number): Line[] {
  const { indent } = lines[index] as Line;
  let end = index + 1;
  for (; end < lines.length; end++) {
    const [above, line] = [lines[end - 1] as Line, lines[end] as Line];
    const isItem = !line.isCode && ITEM.test(line.text);
    const isDeeper = line.indent > indent + Number(isItem);
    const goesOn =
      above.text &&
      (line.isCode ? above.isCode : !isItem && line.heading === undefined && !STARTS_BLOCK.test(line.text.trimStart()));
    if (line.text && !isDeeper && !goesOn) break;
  }
  return lines.slice(index + 1, end);
}

function unindented(lines: Line[]): string[] {
  const least = lines.reduce((most, { text, indent }) => (text ? Math.min(most, indent) : most), Infinity);
  return lines.map(({ text }) => text.slice(least));
}

function fault({ file, line, text }: Line, message: string, hint: string): AssayError {
  return new AssayError('bad-file', `${file}: ${message}`, { hint, at: { file, line, text } });
}
