// For doctor: do the checks test this tree at all, rather than an installed copy of it, or nothing?

import { posix } from 'node:path';
import type { CommitId } from '../kernel/git/repository.ts';
import { addToGitTree } from '../kernel/tree.ts';
import { anyOf } from '../languages/languages.ts';
import { measureBase } from './baseline.ts';
import { type Checker, openChecker } from './run/checker.ts';
import { breakdowns, newFailures } from './steps/regressions.ts';
import type { JudgeContext } from './verdict.ts';

const SOURCE = anyOf(({ breakable }) => breakable);
const NOT_PRODUCT = /(^|\/)(\.|(docs?|examples?|scripts?|bench(marks?)?|vendor)\/)|[.-]config\.\w+$/;
const BROKEN = ')( broken on purpose\n';
const MOST_FILES = 50;

export type Canary =
  /** `file` is the first of the source files that were broken. */
  | { status: 'noticed'; file: string; check: string }
  | { status: 'missed'; file: string }
  /** The base has no source file, or its checks fail as it is. */
  | { status: 'unavailable' };

/** Breaks source files in a scratch copy. Where a check has a runner, a linter's notice does not count. */
export async function runCanary(base: CommitId, context: JudgeContext): Promise<Canary> {
  const checker = await openChecker(base, context);
  const baseline = await measureBase(checker);
  const files = await sourceFiles(checker);
  const [file] = files;
  if (baseline.reasons.length > 0 || !file) return { status: 'unavailable' };

  const digest = context.store.put(BROKEN);
  const git = await addToGitTree(context, checker.tree, Object.fromEntries(files.map((path) => [path, { digest }])));
  for (const check of checker.suites.length > 0 ? checker.suites : checker.policy.check) {
    const { results } = await checker.run({ git }, [check]);
    const noticed = [...breakdowns(checker, baseline.results, results), ...newFailures(baseline.results, results)];
    if (noticed.length > 0) return { status: 'noticed', file, check: check.name };
  }
  return { status: 'missed', file };
}

/** The largest ones, since any single file might be one that no test loads. */
async function sourceFiles(checker: Checker): Promise<string[]> {
  const isNamed = (path: string) => checker.policy.check.some(({ run }) => run?.includes(posix.basename(path)));
  return [...(await checker.list(checker.tree))]
    .filter(([path, { mode }]) => mode !== 'link' && SOURCE.test(path))
    .filter(([path]) => !checker.isTest(path) && !NOT_PRODUCT.test(path) && !isNamed(path))
    .sort(([, a], [, b]) => b.size - a.size)
    .slice(0, MOST_FILES)
    .map(([path]) => path);
}
