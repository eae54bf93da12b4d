import { measureBase } from '../../judge/baseline.ts';
import { openChecker } from '../../judge/run/checker.ts';
import { listed } from '../../judge/steps/reasons.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { syntaxOf } from '../../languages/languages.ts';
import { definedTests } from '../../languages/outline.ts';
import { isFixture } from '../../rules/test-paths.ts';

const MOST_READ = 200;

/** Advice, where the checks leave out more tests than they report. A few are often left out on purpose. */
export async function adviceOnUnrun(base: CommitId, context: JudgeContext): Promise<string | undefined> {
  const checker = await openChecker(base, context);
  const { results } = await measureBase(checker);
  if (results.tests.length === 0) return undefined;
  const isUnrun = (path: string) =>
    syntaxOf(path) && checker.isTest(path) && !checker.isHidden(path) && !isFixture(path) && !results.files.has(path);
  const paths = [...(await checker.list(checker.tree)).keys()].filter(isUnrun).slice(0, MOST_READ);
  const counts = new Map<string, number>();
  for (const [path, text] of await checker.read({ git: checker.tree }, paths))
    counts.set(path, (await definedTests(path, text))?.named.length ?? 0);
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  if (total <= results.tests.length) return undefined;
  const files = [...counts].flatMap(([path, count]) => (count > 0 ? path : []));
  return `No check reports the ${total} tests in these files. If they should run, correct the check's command:\n${listed(files)}`;
}
