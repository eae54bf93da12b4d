// Takes whole tests out of a test file, and leaves the rest as its author wrote it.
import { escapeRegExp } from '../util/redact.ts';
import { declaresTests, outline } from './outline.ts';
import { holdsTests, type Item, testsIn, type WrittenTest } from './shared/item.ts';
import { ANY_TITLE, nameFits } from './shared/titles.ts';

const COMMENT = /^\s*(\/\/|#|\/?\*)/;

/** Whether a runner could report this test, or a part of it, under that name. */
export function isReportedAs({ titles }: WrittenTest, name: string): boolean {
  return nameFits(titles, name) || [' > ', '/'].some((joint) => nameFits([...titles, [joint], ANY_TITLE], name));
}

/** Undefined where no test would be left. A file that cannot be outlined comes back whole. */
export async function cutTests(
  path: string,
  source: string,
  isUnwanted: (test: WrittenTest) => boolean,
): Promise<string | undefined> {
  const items = (await outline(path, source)) ?? [];
  const tests = testsIn(items);
  const unwanted = new Set(tests.filter(isUnwanted).map(({ item }) => item));
  if (unwanted.size === 0) return source;
  if (unwanted.size === tests.length) return undefined;

  // A group that is left empty would not compile, or would fail.
  const isEmptied = (item: Item) => testsIn([item]).every((test) => unwanted.has(test.item));
  const cutsIn = (some: Item[]): Item[] =>
    some.flatMap((item) => (holdsTests([item]) && isEmptied(item) ? item : cutsIn(item.items ?? [])));
  const rest = withoutItems(source, cutsIn(items));
  const left = (await outline(path, rest)) ?? [];
  return declaresTests(left) ? withoutItems(rest, unusedImports(rest, left)) : source;
}

/** Some compilers, and most linters, reject them. */
function unusedImports(source: string, items: Item[]): Item[] {
  const imports = items.filter(({ kind }) => kind === 'import');
  const code = withoutItems(source, imports);
  const used = imports.filter(({ binds }) =>
    binds.some((name) => new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`).test(code)),
  );
  // A name that stands alone on a line may be all that a statement of several lines imports.
  const isWhole = ({ text, origin = '' }: Item) => text.includes(origin.split(' ')[0] ?? '');
  return imports.filter((item) => isWhole(item) && !used.some(({ line }) => line === item.line));
}

/** A test goes with the comment and the empty lines above it. */
function withoutItems(source: string, items: Item[]): string {
  const lines: (string | undefined)[] = source.split('\n');
  for (const { kind, line, lastLine } of items) {
    let start = line - 1;
    while (kind !== 'import' && COMMENT.test(lines[start - 1] ?? '')) start--;
    while (kind !== 'import' && lines[start - 1]?.trim() === '') start--;
    lines.fill(undefined, start, lastLine);
  }
  return lines.filter((text) => text !== undefined).join('\n');
}
