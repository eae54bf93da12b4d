import { LIMITS, megabytes } from '../../limits.ts';
import { type Code, isGuest, type NodeLanguage } from '../ast.ts';
import { JavaScriptScanner } from './javascript.ts';
import { PythonScanner } from './python.ts';
import { type Mention, PlainScanner, type Scanner, TooDeep } from './scanner.ts';
import { ShellScanner } from './shell.ts';

const SCANNERS = { PYTHON: PythonScanner, JS: JavaScriptScanner, SHELL: ShellScanner };

export type Block = { code: Code; end: number } | { problem: string; hint?: string; code: string };

interface BodyLine {
  text: string;
  at: number;
  inString: boolean;
}

/** Reads a body from `start` to the brace that closes it. */
export function readBlock(language: NodeLanguage, source: string, start: number): Block {
  const text = isGuest(language) ? source.slice(0, start + LIMITS.codeBytes + 1) : source;
  let scanner: Scanner;
  try {
    scanner = scan(language, text, start);
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    return { code: 'too-large', problem: `This code nests its strings more than ${LIMITS.nesting} deep.` };
  }
  if (scanner.at < text.length) return { code: dedent(language, linesOf(text, start, scanner)), end: scanner.at };
  if (text.length < source.length) {
    const problem = `This code is never closed, or is larger than ${megabytes(LIMITS.codeBytes)}.`;
    return { code: 'too-large', problem, hint: 'Data can go in ::CTX, or in a file.' };
  }
  const hint = 'End it with a }. One inside a string or a comment does not count.';
  return { code: 'syntax', problem: 'This code is never closed.', hint };
}

/** The addresses that a body names outside its strings and comments, in order. A prompt has neither. */
export function mentionsIn({ language, text }: Code): Mention[] {
  if (language === 'MODEL') {
    return [...text.matchAll(/\$\w+/g)].map(({ 0: name, index }) => ({ name, range: [index, index + name.length] }));
  }
  return isGuest(language) && text.includes('$') ? scan(language, text, 0).mentions : [];
}

function scan(language: NodeLanguage, text: string, start: number): Scanner {
  return new (isGuest(language) ? SCANNERS[language] : PlainScanner)(text, start).scan();
}

function linesOf(source: string, start: number, scanner: Scanner): BodyLine[] {
  let next = start;
  const lines = source
    .slice(start, scanner.at)
    .split('\n')
    .map((text) => {
      const at = next;
      next += text.length + 1;
      const inString = scanner.stringLines.has(at);
      const isBlank = scanner.commentLines.has(at) || (!inString && text.trim() === '');
      const endsInText =
        scanner instanceof PlainScanner || scanner.stringLines.has(next) || text.trimEnd().endsWith('\\');
      return { text: isBlank ? '' : endsInText ? text : text.trimEnd(), at, inString };
    });
  const first = lines.findIndex(({ text }) => text !== '');
  if (first < 0) return [{ text: '', at: start, inString: false }];
  // What follows the brace on its own line has no indentation to compare with the other lines'.
  return [...(first > 0 ? [{ text: '', at: start, inString: false }] : []), ...lines.slice(first)];
}

/** `lines` starts with the rest of the opening brace's line. Lines inside a string lose the margin, but do not set it. */
function dedent(language: NodeLanguage, [opening, ...rest]: BodyLine[]): Code {
  const inline = opening?.text.trimStart() ?? '';
  const indents = rest
    .filter(({ text, inString }) => text && !inString)
    .map(({ text }) => /^[ \t]*/.exec(text)?.[0] ?? '');
  const common = indents.reduce(commonPrefix, indents[0] ?? '');
  const opensSuite = language === 'PYTHON' && inline.trimEnd().endsWith(':') && indents[0] === common;
  const margin = opensSuite ? '' : common;
  const body = rest.map(({ text }) => (text.startsWith(margin) ? text.slice(margin.length) : text));
  const at =
    inline || !rest[0] ? (opening?.at ?? 0) + (opening?.text.length ?? 0) - inline.length : rest[0].at + margin.length;
  return { language, text: (inline ? [inline, ...body] : body).join('\n').trimEnd(), at };
}

function commonPrefix(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}

/** The body with each address spelt as `rename` says. One that it gives no spelling for is left alone. */
export function renameAddresses(code: Code, rename: (name: string) => string | undefined): string {
  let renamed = '';
  let copied = 0;
  for (const { name, range } of mentionsIn(code)) {
    const variable = rename(name);
    if (variable === undefined) continue;
    const keepsDollar = code.language === 'SHELL' && code.text[range[0]] === '$';
    renamed += code.text.slice(copied, range[0]) + (keepsDollar ? '$' : '') + variable;
    copied = range[1];
  }
  return renamed + code.text.slice(copied);
}
