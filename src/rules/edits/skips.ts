import { anyOf } from '../../languages/languages.ts';
import { outline } from '../../languages/outline.ts';
import { flatten } from '../../languages/shared/item.ts';
import { nameHolds } from '../../languages/shared/titles.ts';

const SKIP = anyOf(({ syntax }) => syntax?.skips);

/** Whether the file asks to skip this test: in the test itself, or in code that is no other test's. */
export async function asksToSkip(path: string, source: string, name: string): Promise<boolean> {
  const items = await outline(path, source);
  if (!items) return SKIP.test(source);
  return flatten(items)
    .filter(({ kind, title }) => kind !== 'import' && (!title || nameHolds(title, name)))
    .some(({ text }) => SKIP.test(text));
}
