import type { Policy } from '../kernel/policy/policy.ts';
import { allOf, anyOf, pathsOf } from '../languages/languages.ts';
import { RUNNER } from '../languages/runners.ts';
import { matchGlobs, type PathTest } from '../util/globs.ts';

const SPEC_ENDINGS = allOf(({ endings, hasSpecFolder }) => (hasSpecFolder ? endings : []));
const FOLDERS = [
  '**/{test,tests,Tests,__tests__,testdata,__snapshots__,__fixtures__,__mocks__}/**/*',
  '**/*.{snap,snapshot,golden}',
  '{fixtures,snapshots}/**/*',
  // The rest of spec/ may be prose, or the description of an API.
  `{spec,specs}/**/*.{${SPEC_ENDINGS}}`,
  'spec/{fixtures,support,cassettes,vcr_cassettes}/**/*',
];
const PRODUCT_FOLDER = anyOf(({ productFolder }) => productFolder);

/** Tests, and what only tests use: helpers, fixtures and snapshots. */
export function testPaths(policy: Policy): PathTest {
  if (policy.tests.files.length > 0) return matchGlobs([...pathsOf('tests'), ...policy.tests.files]);
  const collected = policy.check.flatMap(({ runner }) => (runner && RUNNER[runner].collects) ?? []);
  const isSure = matchGlobs([...pathsOf('tests'), ...FOLDERS, ...collected]);
  const isUsual = matchGlobs(pathsOf('habits'));
  return (path) => isSure(path) || (isUsual(path) && !PRODUCT_FOLDER.test(path));
}

/** Among test paths: data that tests read, which may itself look like a test or a project. */
export function isFixture(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//.test(path);
}
