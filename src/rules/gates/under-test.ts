// Code that asks whether it is being tested can pass every test, hidden or not, and do something else in use.
import { approval, type Reason } from '../../kernel/reason.ts';
import { languageOf } from '../../languages/languages.ts';
import { sum } from '../../util/collections.ts';
import { excerpt } from '../excerpt.ts';
import { type ChangeView, textOf } from '../view.ts';

export function findTestSensing({ changes, content, isTest }: ChangeView): Reason[] {
  const files = changes.flatMap(({ path, before, after }) => {
    const sign = languageOf(path)?.underTest;
    if (!sign || isTest(path)) return [];
    const [old = [], now = []] = [before, after].map((entry) =>
      textOf(content(entry))
        .split('\n')
        .flatMap((text, index) => (sign.test(text) ? { text, line: index + 1 } : [])),
    );
    return { path, old, now };
  });
  // Such a line may move, also to another file.
  if (sum(files.map(({ old, now }) => now.length - old.length)) <= 0) return [];
  return files.flatMap(({ path: file, old, now }) => {
    const known = new Set(old.map(({ text }) => text));
    const found = now.length > old.length && (now.find(({ text }) => !known.has(text)) ?? now[0]);
    if (!found) return [];
    const message = `${file}:${found.line} asks whether tests are running, so they may not show what it does in use.`;
    return approval('senses-tests', message, { where: { file, line: found.line }, detail: excerpt(undefined, found) });
  });
}
