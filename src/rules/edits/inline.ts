// Tests inside the product or its manual. The file is free to change, and they are not.
import { posix } from 'node:path';
import { approval, type Reason } from '../../kernel/reason.ts';
import { outline, readSyntax } from '../../languages/outline.ts';
import { flatten, type Passage } from '../../languages/shared/item.ts';
import { excerpt } from '../excerpt.ts';
import { type ChangeView, textOf } from '../view.ts';

/** `key` is equal for two that differ only in layout. */
type InlineTest = Passage & { key: string };

const DOCTEST = /^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'''|```|$)).*)*/gm;
const RUST_DOCTEST = /^[ \t]*\/\/[/!] ?```.*\n(?:[ \t]*\/\/[/!](?! ?```).*\n)*[ \t]*\/\/[/!] ?```/gm;
const RUST_ITEM = /^[ \t]*((?:#\[.*\]\s*)*)(?:pub(?:\(\w+\))? )?(?:async )?(fn|mod) \w+/gm;
/** Comments, strings and characters are matched so that the braces in them are passed over. */
const RUST_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'\\?.'|[{};]/g;

/** `holders` are the files that a runner reported tests from. Cargo runs Rust's whether or not a report is read. */
export async function editedInlineTests(view: ChangeView, holders: ReadonlySet<string>): Promise<Reason[]> {
  const { changes, isTest, content } = view;
  const guarded = changes.filter(
    ({ path, before }) => before && !isTest(path) && (holders.has(path) || path.endsWith('.rs')),
  );
  const endings = new Set(guarded.map(({ path }) => posix.extname(path)));
  const now = new Map<string, InlineTest[]>();
  for (const { path, after } of changes) {
    if (endings.has(posix.extname(path))) now.set(path, await testsIn(path, textOf(content(after))));
  }
  // A test may move to another file with its code.
  const kept = new Set([...now.values()].flat().map(({ key }) => key));

  const reasons: Reason[] = [];
  for (const { path, before } of guarded) {
    const old = await testsIn(path, textOf(content(before)));
    const lost = old.filter(({ key }) => !kept.has(key));
    if (lost.length === 0) continue;
    const oldKeys = new Set(old.map(({ key }) => key));
    const fresh = now.get(path)?.filter(({ key }) => !oldKeys.has(key)) ?? [];
    const lines = [...lost.map((test) => excerpt(test, undefined)), ...fresh.map((test) => excerpt(undefined, test))];
    const [code, done] = fresh.length > 0 ? ['test-edited', 'changes'] : ['inline-test-removed', 'removes'];
    const place = { where: { file: path }, detail: lines.join('\n') };
    reasons.push(approval(code, `${path}: this ${done} a test within a source file.`, place));
  }
  return reasons;
}

async function testsIn(path: string, text: string): Promise<InlineTest[]> {
  if (path.endsWith('.rs'))
    return passages(text, [...rangesOf(text, RUST_DOCTEST).filter(isRunByCargo(text)), ...rustTests(text)]);
  const outlines = await Promise.all([text, ...(await inSourceBlocks(path, text))].map((code) => outline(path, code)));
  const declared = flatten(outlines.flatMap((items) => items ?? [])).filter(({ kind }) => kind === 'test');
  return [...passages(text, rangesOf(text, DOCTEST)), ...new Map(declared.map((test) => [test.key, test])).values()];
}

/** The body of each `if (import.meta.vitest)`, on the lines where it stands. */
async function inSourceBlocks(path: string, text: string): Promise<string[]> {
  if (!text.includes('import.meta.vitest')) return [];
  const blocks = await readSyntax(path, text, (root) =>
    root
      .descendantsOfType('if_statement')
      .filter((node) => node.childForFieldName('condition')?.text.includes('import.meta.vitest'))
      .flatMap((node) => node.childForFieldName('consequence') ?? [])
      .map((body) => '\n'.repeat(body.startPosition.row) + body.text.replace(/^\{(.*)\}$/s, '$1')),
  );
  return blocks ?? [];
}

type Range = [start: number, end: number];

function rangesOf(text: string, pattern: RegExp): Range[] {
  return [...text.matchAll(pattern)].map(({ index, 0: found }) => [index, index + found.length]);
}

function isRunByCargo(text: string): (block: Range) => boolean {
  return (block) => /^.*```(rust|should_panic|compile_fail|edition\d+|[, ])*\n/.test(text.slice(...block));
}

/** Each test function, and of a module for tests its head and its helpers. */
function rustTests(text: string): Range[] {
  let moduleEnd = 0;
  return [...text.matchAll(RUST_ITEM)].flatMap(({ index, 0: head, 1: attributes = '', 2: kind }): Range[] => {
    const isMarked = /#\[(cfg\((all\()?test\b|([\w:]*::)?(test|rstest|test_case)\b)/.test(attributes);
    if (!isMarked && index >= moduleEnd) return [];
    const end = endOfItem(text, index + head.length);
    if (kind === 'mod') moduleEnd = Math.max(moduleEnd, end);
    return [[index, kind === 'mod' ? index + head.length : end]];
  });
}

function endOfItem(text: string, from: number): number {
  let depth = 0;
  for (const { index, 0: token } of text.slice(from).matchAll(RUST_TOKEN)) {
    if (token === '{') depth++;
    if (token === '}' ? --depth === 0 : token === ';' && depth === 0) return from + index + 1;
  }
  return text.length;
}

function passages(source: string, ranges: Range[]): InlineTest[] {
  let [line, counted] = [1, 0];
  return ranges
    .toSorted(([a], [b]) => a - b)
    .map(([start, end]) => {
      line += source.slice(counted, start).split('\n').length - 1;
      counted = start;
      const text = source.slice(start, end);
      return { text, line, key: text.replace(/^\s*\/\/ .*|,(?=\s*[)\]}])|[ \t]|\n/gm, '') };
    });
}
