import { structuredPatch } from 'diff';
import type { Passage } from '../languages/shared/item.ts';

const MAX_LINES = 60;
const MAX_WIDTH = 200;
const MAX_EDITS = 1000;

/** The lines that differ, each with its number. It says so where it leaves any out. */
export function excerpt(before: Passage | undefined, after: Passage | undefined): string {
  if (before?.text.includes('\0') || after?.text.includes('\0')) return 'The file is not text.';
  const lines = before && after ? differing(before, after) : [...marked('-', before), ...marked('+', after)];
  const shown = lines.slice(0, MAX_LINES).map(narrow);
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`… and ${rest} more changed lines: read the whole diff.`] : [])].join('\n');
}

function marked(sign: string, passage: Passage | undefined): string[] {
  if (!passage?.text) return [];
  return passage.text
    .replace(/\n$/, '')
    .split('\n')
    .map((text, index) => `${sign}${passage.line + index}: ${text}`);
}

function differing(before: Passage, after: Passage): string[] {
  const options = { context: 0, maxEditLength: MAX_EDITS };
  const patch = structuredPatch('', '', `${before.text}\n`, `${after.text}\n`, '', '', options);
  if (!patch) return [`More than ${MAX_EDITS} lines differ: read the whole diff.`];
  return patch.hunks.flatMap(({ oldStart, newStart, lines }) => {
    let oldLine = before.line + oldStart - 1;
    let newLine = after.line + newStart - 1;
    return lines.map((line) => `${line[0]}${line[0] === '-' ? oldLine++ : newLine++}: ${line.slice(1)}`);
  });
}

function narrow(line: string): string {
  if (line.length <= MAX_WIDTH) return line;
  // Cut between words, or the start of a secret could be shown where the whole would have been masked.
  const kept = line.slice(0, line.lastIndexOf(' ', MAX_WIDTH));
  return `${kept} … and ${line.length - kept.length} more characters`;
}
