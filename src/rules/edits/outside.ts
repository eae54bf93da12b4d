import { outline } from '../../languages/outline.ts';
import { type ChangeView, textOf } from '../view.ts';
import { compareItems, type Edit } from './compare.ts';

const CHECKER_NAME = /^_?(assert|expect|check|verify|should|same|compare|eq)/i;
/** Product code asserts what it assumes. It seldom asserts that two things are equal. */
const TEST_ASSERTION =
  /\bassert\.\w*[eE]qual\(|\bexpect\(.{0,200}\)\.(to|not)|\bassert .{0,200} == |\.assert\w*Equal\(/;

/** A project may keep its tests' assertion helpers among its other code, where gutting one would gut the tests. */
export async function editedAssertionHelpers(view: ChangeView): Promise<{ path: string; edits: Edit[] }[]> {
  const found = [];
  for (const { path, before, after } of view.changes) {
    if (!before || !after || view.isTest(path)) continue;
    const [oldText = '', newText = ''] = [before, after].map((entry) => textOf(view.content(entry)));
    if (!TEST_ASSERTION.test(oldText)) continue;
    const [old, now] = await Promise.all([outline(path, oldText), outline(path, newText)]);
    const helpers = (old ?? []).filter(
      ({ binds, text }) => CHECKER_NAME.test(binds[0]?.replace('.', '') ?? '') && TEST_ASSERTION.test(text),
    );
    const names = new Set(helpers.flatMap(({ binds }) => binds));
    const edits = compareItems(helpers, now?.filter(({ binds }) => binds.some((name) => names.has(name))) ?? []);
    if (edits.length > 0) found.push({ path, edits });
  }
  return found;
}
