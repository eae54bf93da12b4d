// Tests inside the product or its manual. The file is free to change, and they are not.

import { posix } from 'node:path';
import { approval, type Reason } from '../../kernel/reason.ts';
import { anyOf, languageOf, syntaxOf } from '../../languages/languages.ts';
import { outline, readSyntax } from '../../languages/outline.ts';
import { flatten, type Passage, type Stretch, stretchesOf } from '../../languages/shared/item.ts';
import { excerpt } from '../excerpt.ts';
import { type ChangeView, textOf } from '../view.ts';

/** `key` is equal for two that differ only in layout. */
type InlineTest = Passage & { key: string };

const DOCTEST = anyOf(({ doctest }) => doctest, /(?!)/gm);

/** `holders` are the files that a runner reported tests from. */
export async function editedInlineTests(view: ChangeView, holders: ReadonlySet<string>): Promise<Reason[]> {
  const { changes, isTest, content } = view;
  const guarded = changes.filter(
    ({ path, before }) => before && !isTest(path) && (holders.has(path) || languageOf(path)?.inlineTests),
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
  const own = await languageOf(path)?.inlineTests?.(text);
  if (own) return passages(text, own);
  const outlines = await Promise.all([text, ...(await inSourceBlocks(path, text))].map((code) => outline(path, code)));
  const declared = flatten(outlines.flatMap((items) => items ?? [])).filter(({ kind }) => kind === 'test');
  return [...passages(text, stretchesOf(text, DOCTEST)), ...new Map(declared.map((test) => [test.key, test])).values()];
}

/** The body of each `if` that holds tests, on the lines where it stands. */
async function inSourceBlocks(path: string, text: string): Promise<string[]> {
  const mark = syntaxOf(path)?.inSourceMark;
  if (!mark || !text.includes(mark)) return [];
  const blocks = await readSyntax(path, text, (root) =>
    root
      .descendantsOfType('if_statement')
      .filter((node) => node.childForFieldName('condition')?.text.includes(mark))
      .flatMap((node) => node.childForFieldName('consequence') ?? [])
      .map((body) => '\n'.repeat(body.startPosition.row) + body.text.replace(/^\{(.*)\}$/s, '$1')),
  );
  return blocks ?? [];
}

function passages(source: string, ranges: Stretch[]): InlineTest[] {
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
