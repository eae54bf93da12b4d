import type { Policy } from '../kernel/policy/policy.ts';
import { EVERY_LANGUAGE, LANGUAGES, pathsOf } from '../languages/languages.ts';
import { matchGlobs, type PathTest } from '../util/globs.ts';

const SPEC_ENDINGS = EVERY_LANGUAGE.flatMap(({ endings, hasSpecFolder }) => (hasSpecFolder ? endings : []));
const FOLDERS = [
  '**/{test,tests,Tests,__tests__,testdata,__snapshots__,__fixtures__,__mocks__}/**/*',
  '**/*.{snap,snapshot,golden}',
  '{fixtures,snapshots}/**/*',
  // The rest of spec/ may be prose, or the description of an API.
  `{spec,specs}/**/*.{${SPEC_ENDINGS}}`,
  'spec/{fixtures,support,cassettes,vcr_cassettes}/**/*',
];
const NODE_HABIT = [`**/{test,test-*,*-test,*_test}.{${LANGUAGES.javascript.endings}}`];
/** Maven's and Gradle's place for the product, where a class may be called LoadTest. */
const MAIN_SOURCES = /(^|\/)src\/main\//;

/** Tests, and what only tests use: helpers, fixtures and snapshots. */
export function testPaths(policy: Policy): PathTest {
  if (policy.tests.files.length > 0) return matchGlobs([...pathsOf('tests'), ...policy.tests.files]);
  const usesNode = policy.check.some(({ runner }) => runner === 'node');
  const isSure = matchGlobs([...pathsOf('tests'), ...FOLDERS, ...(usesNode ? NODE_HABIT : [])]);
  const isUsual = matchGlobs(pathsOf('habits'));
  return (path) => isSure(path) || (isUsual(path) && !MAIN_SOURCES.test(path));
}

/** Among test paths: data that tests read, which may itself look like a test or a project. */
export function isFixture(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//.test(path);
}
