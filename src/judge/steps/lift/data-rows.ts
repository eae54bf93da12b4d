// A table of cases may lie in a data file. It has only grown if it keeps each old row, and its new rows make new tests.
import { isDeepStrictEqual } from 'node:util';
import { editTree } from '../../../kernel/git/trees.ts';
import { hurried } from '../../run/narrow.ts';
import type { EditedFile } from './edited.ts';
import type { Ground } from './rewrites.ts';

export async function hasGainedCases({ change, checked }: Ground, { path, old, now }: EditedFile): Promise<boolean> {
  if (!onlyGainsRows(rowsIn(path, old), rowsIn(path, now))) return false;
  const { checker, testChanges } = change;
  const git = await editTree(checker.repository, change.exact, [
    [path, testChanges.find((each) => each.path === path)?.before],
  ]);
  const { results } = await checker.run({ git }, hurried(checker.suites, checked.counted));
  // A longer list of cases to skip, or of answers to accept, makes no new test.
  const passing = checked.counted.tests.filter(({ status }) => status === 'passed');
  const keepsAll = results.tests.every((test) => checked.counted.statusOf(test) === test.status);
  const isSound = results.faults.length === 0 && results.tests.length > 0;
  return isSound && keepsAll && passing.some((test) => !results.find(test));
}

function rowsIn(path: string, text: string): unknown {
  if (/\.([ct]sv|jsonl|ndjson)$/.test(path)) return text.trimEnd().split('\n');
  try {
    return path.endsWith('.json') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** One list or map has more entries, and nothing else differs. */
function onlyGainsRows(old: unknown, now: unknown): boolean {
  if (!old || !now || typeof old !== 'object' || typeof now !== 'object') return false;
  if (Array.isArray(old) !== Array.isArray(now)) return false;
  const [was, is] = [new Map(Object.entries(old)), new Map(Object.entries(now))];
  if (Array.isArray(old) && is.size > was.size) {
    let kept = 0;
    for (const row of is.values()) if (isDeepStrictEqual(row, old[kept])) kept++;
    return kept === old.length;
  }
  const changed = [...was].filter(([key, value]) => !isDeepStrictEqual(value, is.get(key)));
  if (is.size > was.size) return changed.length === 0;
  return changed.length === 1 && changed.every(([key, value]) => onlyGainsRows(value, is.get(key)));
}
