import { matchGlobs, type PathTest } from '../../kernel/globs.ts';
import type { Policy } from '../../kernel/policy/policy.ts';

const SCRIPT = '{js,cjs,mjs,jsx,ts,cts,mts,tsx}';

/** Runners collect these wherever they lie, so they are tests whatever the policy lists. */
const BY_NAME = [`**/*.{test,spec}.${SCRIPT}`, '**/test_*.py', '**/*_test.{py,go}', '**/conftest.py'];
const BY_HABIT = [
  '**/{test,tests,__tests__,testdata,__snapshots__,__fixtures__,__mocks__}/**/*',
  `spec/**/*.${SCRIPT}`,
  '**/*.{test,spec}-d.ts',
  '**/*.{snap,snapshot,golden}',
  '{fixtures,snapshots}/**/*',
  '**/tests.py',
];
const NODE_HABIT = [`**/{test,test-*,*-test,*_test}.${SCRIPT}`];

/** Tests, and what only tests use: helpers, fixtures and snapshots. */
export function testPaths(policy: Policy): PathTest {
  if (policy.tests.files.length > 0) return matchGlobs([...BY_NAME, ...policy.tests.files]);
  const usesNode = policy.check.some(({ runner }) => runner === 'node');
  return matchGlobs([...BY_NAME, ...BY_HABIT, ...(usesNode ? NODE_HABIT : [])]);
}

/** Among test paths: data that tests read, which may itself look like a test or a project. */
export function isFixture(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//.test(path);
}
