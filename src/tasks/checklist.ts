// A Markdown checklist, as people keep one. Items are found by their lines and indents, since the lists that people
// type are often no lists to CommonMark. The parser says only what is a heading, code or a comment.

import { stripVTControlCharacters } from 'node:util';
import { AssayError } from '../util/errors.ts';
import { blocksIn } from '../util/markdown.ts';

const MAX_LENGTH = 1_000_000;
const START = 'Start each task with "- [ ] ".';
const BULLET = String.raw`(?:[-*+•◦▪‣·–—]|\(?(?:\d+(?:\.\d+)*|[a-z])[.)])`;
/** A box that is followed by a bracket or a colon is a link. */
const ITEM = new RegExp(
  String.raw`^\s*(?:${BULLET}\s*)?(?:\\?\[\s{0,4}([^\s\]\\]?)\s{0,4}\\?\](?![(:])|([☐☑☒✅]))(.*)$`,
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
  text: string;
  indent: number;
  isCode?: boolean;
  heading?: string;
}

export function readChecklist(page: string, file: string): ChecklistItem[] {
  if (page.length > MAX_LENGTH) throw new AssayError('too-large', `${file} holds over 1,000,000 characters.`);
  const lines = linesOf(page, file);
  const items: ChecklistItem[] = [];
  let heading: string | undefined;
  for (let at = 0; at < lines.length; ) {
    const line = lines[at++] as Line;
    const [, box, symbol, rest] = (!line.isCode && ITEM.exec(line.text)) || [];
    if (rest === undefined || /\d/.test(box ?? '')) {
      if (!line.isCode && STRAY_BOX.test(line.text))
        throw badChecklist(`${file}: this box is not in a list.`, START, file, at, line.text);
      heading = (line.heading ?? heading) || undefined;
      continue;
    }
    const [mark, text] = [box ?? symbol?.replace('☐', ''), rest.replace(/\s+/g, ' ').trim().normalize()];
    if (mark && !DONE.test(mark)) {
      throw badChecklist(`${file}: [${mark}] is neither open nor done.`, 'Write [ ] or [x].', file, at, line.text);
    }
    const nested = nestedIn(lines, at - 1);
    const prompt = [[text, ...unindented(nested)].join('\n').trim(), heading && `Listed under: ${heading}`];
    const isDone = Boolean(mark) || /^~~.*~~$/.test(text);
    if (text) items.push({ text, heading, isDone, prompt: prompt.filter(Boolean).join('\n\n') });
    at += text ? nested.length : 0;
  }
  if (items.length > 0) return items;
  throw new AssayError('bad-file', `${file} has no checklist item.`, { hint: START });
}

/** Without comments. The page's title is no heading, since it says nothing of any one task. */
function linesOf(page: string, file: string): Line[] {
  const texts = stripVTControlCharacters(page)
    .split(/\r\n?|\n/)
    .map((text) => text.trimEnd().replace(/^\s+/, (space) => widened(space)));
  const lines: Line[] = texts.map((text) => ({ text, indent: text.search(/\S|$/) }));
  const blocks = blocksIn(texts.join('\n'), ['codeIndented', 'definition']);
  const titles = blocks.filter((block) => block.type === 'heading' && block.depth === 1);
  for (const block of blocks) {
    const { start, end } = block.position ?? { start: { line: 1 }, end: { line: 0 } };
    const within = lines.slice(start.line - 1, end.line);
    const [first, last] = [within[0] as Line, within.at(-1) as Line];
    if (block.type === 'code') {
      if (within.length === 1 || !/^\s*(`{3,}|~{3,})$/.test(last.text))
        throw badChecklist(
          `${file}: this code block never ends.`,
          'Close it, or it hides all below.',
          file,
          start.line,
          first.text,
        );
      for (const line of within) line.isCode = true;
    } else if (block.type === 'heading' && !within.some(({ text }) => ITEM.test(text))) {
      const words = (within.at(-2) ?? first).text.replace(/^\s*#+|\s#+$/g, '').trim();
      first.heading = titles.length === 1 && titles[0] === block ? '' : words;
    }
  }
  return withoutComments(lines, file);
}

function withoutComments(lines: Line[], file: string): Line[] {
  let opened: number | undefined;
  const shown = lines.map((line, index) => {
    if (opened === undefined && !line.isCode && line.text.trimStart().startsWith('<!--')) opened = index;
    if (opened === undefined) return line;
    if (line.text.includes('-->')) opened = undefined;
    return { text: '', indent: 0 };
  });
  if (opened === undefined) return shown;
  throw badChecklist(`${file}: this comment never ends.`, 'Close it with -->.', file, opened + 1, lines[opened]?.text);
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

function badChecklist(message: string, hint: string, file: string, line: number, text?: string): AssayError {
  return new AssayError('bad-file', message, { hint, at: { file, line, text } });
}
