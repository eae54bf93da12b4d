// Lays a pipeline out in one style. It moves white space and commas, and keeps every other token and comment.
import type { Code, Program } from './ast.ts';
import { Cursor } from './cursor.ts';
import { readBlock } from './guest/code.ts';
import { parseProgram } from './parse.ts';
import { Source } from './source.ts';

const INDENT = '  ';
/** A value comes after these, so a `-` there is a sign, and a bracket opens no call or index. */
const BEFORE_A_VALUE = /^([-+*/%<>!,:([{|=]|[=!<>]=|&&|\|\||in|ASSERT)$/;
const MAY_BREAK = /^(\||&&|\|\|)$/;

interface Token {
  text: string;
  at: number;
  /** The white space and comments before it. */
  gap: string;
  /** It starts a root, a step, or an item of a block. */
  startsItem: boolean;
}

export function formatPipeline(text: string, file = 'pipeline'): string {
  const source = new Source(text, file);
  const { program, tokens } = tokenize(source);
  const formatted = `${layOut(source, tokens, program).trim()}\n`;
  if (meaningOf(parseProgram(new Source(formatted, file))) !== meaningOf(program)) {
    throw new Error(`Formatting would change the meaning of ${file}, so it was left as it is.`);
  }
  return text.includes('\r\n') ? formatted.replaceAll('\n', '\r\n') : formatted;
}

/** The tokens are those that the parser takes, less the commas between items. The last is empty. */
function tokenize(source: Source): { program: Program; tokens: Token[] } {
  const [ends, items] = [new Map<number, number>(), new Set<number>()];
  class Recorder extends Cursor {
    override moveTo(offset: number): void {
      if (offset > this.at) ends.set(this.at, offset);
      super.moveTo(offset);
    }
    override block<T>(item: () => T): T[] {
      return super.block(() => items.add(this.at) && item());
    }
  }
  const program = parseProgram(source, new Recorder(source));
  const isShort = program.form === 'short';
  if (isShort) for (const { id } of program.roots.flatMap(({ nodes }) => nodes)) items.add(id.at);
  const spans = [...ends, [source.text.length, source.text.length] as const];
  const tokens: Token[] = [];
  let from = 0;
  for (const [index, [at, end]] of spans.entries()) {
    const [text, next = 0] = [source.text.slice(at, end), spans[index + 1]?.[0]];
    if (text === ',' && (items.has(next) || source.text[next] === '}')) continue;
    const startsItem = items.has(at) || /^([§@]ROOT|@pipeline|::CTX|)$/.test(text);
    tokens.push({ text, at, gap: source.text.slice(from, at), startsItem });
    from = end;
  }
  return { program, tokens };
}

function layOut(source: Source, tokens: Token[], { roots }: Program): string {
  const codes = roots.flatMap(({ nodes }) => nodes.map(({ code }) => code)).reverse();
  /** For each block that is open, whether its items have a line each. */
  const open: boolean[] = [];
  const pieces = tokens.map((token, index) => {
    const { text, gap, startsItem } = token;
    const before = tokens[index - 1]?.text ?? '';
    const [closes, isBroken = true] = [text === '}' || text === '@end', open.at(-1)];
    const inner = INDENT.repeat(open.length);
    if (closes) open.pop();
    const indent = INDENT.repeat(open.length);
    let space: string;
    if (isBroken && (startsItem || closes || before === '{')) {
      space = lineBreak(gap, { inner, indent, mayLeaveBlank: before !== '{', closes });
    } else if (gap.includes('//') || (gap.includes('\n') && [text, before].some((one) => MAY_BREAK.test(one)))) {
      space = lineBreak(gap, { inner: indent + INDENT, indent: indent + INDENT });
    } else space = startsItem && before !== '{' ? ', ' : spaceBefore(tokens, index);
    if (text === '{' || text === '@pipeline') open.push(text !== '{' || spansLines(tokens, index));
    const code = /^\{./s.test(text) ? codes.pop() : undefined;
    return space + (code ? indented(source, token, code, indent) : text);
  });
  return pieces.join('');
}

/** A block of sections always does. Any other does if its author broke it. */
function spansLines(tokens: Token[], opening: number): boolean {
  for (let index = opening + 1; index < tokens.length; index++) {
    const { text, gap } = tokens[index] as Token;
    if (gap.includes('\n') || /^([§@]|::)/.test(text)) return true;
    if (text === '}') break;
  }
  return false;
}

/** Keeps the gap's comments, and at most one blank line before each and before the token. */
function lineBreak(gap: string, rules: { inner: string; indent: string; mayLeaveBlank?: boolean; closes?: boolean }) {
  const [sameLine = '', ...lines] = gap.split('\n').map((line) => /\/\/.*/s.exec(line)?.[0].trimEnd() ?? '');
  const last = lines.pop();
  const kept = lines.filter((line, index) => line || (index > 0 ? lines[index - 1] : rules.mayLeaveBlank));
  if (last) kept.push(last);
  if (rules.closes && kept.at(-1) === '') kept.pop();
  return [sameLine && ` ${sameLine}`, ...kept.map((line) => line && rules.inner + line), rules.indent].join('\n');
}

function spaceBefore(tokens: Token[], index: number): string {
  const at = (offset: number) => tokens[index + offset]?.text ?? '';
  const opensType = (offset: number) => at(offset) === '<' && /^(Type|::EXEC)$/.test(at(offset - 1));
  const isInType = opensType(0) || opensType(-1) || (at(0) === '>' && opensType(-2));
  const isSign = at(-1) === '-' && BEFORE_A_VALUE.test(at(-2));
  const isCallOrIndex = /^[([]$/.test(at(0)) && !BEFORE_A_VALUE.test(at(-1));
  const clings = /^[,:)\].]$/.test(at(0)) || /^[([.!@]$/.test(at(-1)) || at(-1) + at(0) === '{}';
  return isInType || isSign || isCallOrIndex || clings ? '' : ' ';
}

/** A body is only moved sideways, and not even that where its text would change. */
function indented(source: Source, { text }: Token, code: Code, indent: string): string {
  const isSame = (form: string) => {
    const read = readBlock(code.language, form, 1);
    return 'end' in read && read.end === form.length - 1 && read.code.text === code.text;
  };
  const [first = '', ...lines] = text.slice(1, -1).split('\n');
  if (lines.length === 0) return [`{ ${first.trim()} }`].find(isSame) ?? text;
  if (first.trim()) return text;
  const margin = source.text.slice(source.text.lastIndexOf('\n', code.at - 1) + 1, code.at);
  const move = (line: string) =>
    line.trim() && line.startsWith(margin) ? indent + INDENT + line.slice(margin.length) : line;
  const block = (body: string[]) => `{\n${body.join('\n').replace(/^\n+/, '').trimEnd()}\n${indent}}`;
  return [block(lines.map((line) => move(line).trimEnd())), block(lines.map(move))].find(isSame) ?? text;
}

/** The tree less its places, and less the spelling of its formulas. */
function meaningOf(program: Program): string {
  return JSON.stringify(program, function (this: object, key, value) {
    return key === 'at' || (key === 'text' && 'expression' in this) ? undefined : value;
  });
}
