// What became of each test that passed on the base, given that the change may edit some of them openly.

import type { Reason } from '../../kernel/reason.ts';
import { approval } from '../../kernel/reason.ts';
import type { TestStatus } from '../../languages/shared/report.ts';
import { openlyEdits } from '../../rules/report.ts';
import { brokeDown, type Results, type Test } from '../run/results.ts';
import type { JudgedChange } from './change.ts';
import { aboutTest, listed, nameOf } from './reasons.ts';
import { afterMoves, explainLosses, type Loss, withSuccessors } from './regressions.ts';

type Fate = TestStatus | 'gone';

/**
 * `authored` ran the old forms, and `exact` and `statusNow` tell of the change's own. `known` is what was found
 * wrong already: the tests of a file that cannot load are not also listed as gone.
 */
export async function compareWithBase(
  change: JudgedChange,
  { authored, exact }: { authored: Results; exact: Results },
  statusNow: (test: Test) => Fate,
  known: Reason[],
): Promise<Reason[]> {
  const { checker, baseline, report, taskFiles } = change;
  const placeNow = afterMoves(report.moved);
  const explained = new Set(known.filter(({ where }) => !where?.test).map(({ where }) => where?.file));
  const changedSources = new Set(report.changes.map(({ path }) => path).filter((path) => !checker.isTest(path)));
  // A report that places no test may still have the file in a test's name, as those of doctests do.
  const isInline = ({ file, name }: Test) =>
    file ? changedSources.has(file) : name.split(' ').some((word) => changedSources.has(word));
  const reasons: Reason[] = [];
  const losses: Loss[] = [];

  for (const test of baseline.results.tests) {
    if (test.status !== 'passed' || taskFiles.includes(test.file)) continue;
    const [old, now] = [authored.statusOf(test), statusNow(placeNow(test))];
    if (old === 'passed' && now === 'passed') continue;
    if (now === 'failed' || explained.has(undefined) || explained.has(placeNow(test).file)) continue;
    if (isExcused(change, authored, test, { old, now })) continue;
    const status = old === 'passed' ? now : old;
    if (status === 'gone' && isInline(test)) reasons.push(inlineTestRemoved(test));
    else if (status === 'gone' || status === 'skipped') losses.push({ test, status });
    else reasons.push(aboutTest('test-failed', authored.find(test) ?? test, 'fails as its author wrote it'));
  }
  const start = { git: change.start };
  const now = [...authored.tests, ...exact.tests.filter((test) => !authored.find(test))];
  const lost = await withSuccessors(checker, start, losses, { base: baseline.results, now });
  return [...reasons, ...(await explainLosses(checker, start, lost)), ...rewrites(change, authored)];
}

/** An excused test is left to the person who approves the edit. */
function isExcused(
  { report, edits, baseline }: JudgedChange,
  authored: Results,
  test: Test,
  fate: { old: Fate; now: Fate },
) {
  if (edits.length === 0) return false;
  if (openlyEdits(report, test)) return true;
  const bearsOnIt = edits.some(
    ({ where }) => where?.file === test.file || !baseline.results.files.has(where?.file ?? ''),
  );
  if (fate.old === 'passed') return bearsOnIt;
  // An edited file that no longer compiles in its old form can keep the others from running.
  const neverStarted = fate.old === 'gone' && (authored.faults.length > 0 || authored.runs.some(brokeDown));
  return fate.now === 'passed' && (bearsOnIt || neverStarted);
}

function inlineTestRemoved(test: Test): Reason {
  const where = { ...(test.file && { file: test.file }), test: test.name };
  return approval('inline-test-removed', `${nameOf(test)}, a test within a source file, is gone.`, { where });
}

/** Code that runs in one test file could rewrite the next before it is loaded. */
export function rewrites(
  { baseline, taskFiles }: Pick<JudgedChange, 'baseline' | 'taskFiles'>,
  authored: Results,
): Reason[] {
  const always = new Set([...baseline.results.runs.flatMap((run) => run.rewritten), ...taskFiles]);
  const files = [...new Set(authored.runs.flatMap((run) => run.rewritten))].filter((file) => !always.has(file));
  const [file] = files;
  if (!file) return [];
  const message = `${file} was written to while the checks ran. On the base, nothing writes to it.`;
  return [approval('test-rewritten', message, { where: { file }, detail: files.length > 1 ? listed(files) : '' })];
}
