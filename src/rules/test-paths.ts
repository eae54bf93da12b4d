import type { Policy } from '../kernel/policy/policy.ts';
import { allOf, anyOf, pathsOf } from '../languages/languages.ts';
import { RUNNER } from '../languages/runners.ts';
import { matchGlobs, type PathTest } from '../util/globs.ts';
import { folderOf } from '../util/shell.ts';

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
  const formsOf = pathsInProjects(policy);
  return (path) => formsOf(path).some((form) => isSure(form) || (isUsual(form) && !PRODUCT_FOLDER.test(path)));
}

/** A path from the root, and from each folder around it in which a check starts: what holds at the root holds there. */
export function pathsInProjects({ check }: Policy): (path: string) => string[] {
  const prefixes = [...new Set(check.map(({ run }) => `${folderOf(run)}/`))];
  return (path) => [
    path,
    ...prefixes.filter((prefix) => path.startsWith(prefix)).map((prefix) => path.slice(prefix.length)),
  ];
}

/** Among test paths: data that tests read, which may itself look like a test or a project. */
export function isFixture(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//.test(path);
}
