import { expect, test } from 'vitest';
import { ciJobs } from '../../src/repo/init/ci.ts';
import { filesIn, policyFor } from './support.ts';

const node = (test, more = {}) => ({ scripts: { test }, devDependencies: { [test]: '1' }, ...more });

test('projects in subfolders are each installed and tested there, and examples are not', async () => {
  const { check, setup } = await policyFor({
    'apps/web (old)/package.json': node('vitest'),
    'backend/requirements.txt': 'absent',
    'backend/src/a.py': '',
    'backend/tests/test_a.py': '',
    'examples/one/package.json': node('jest'),
    'worker/go.mod': 'module a',
    'worker/vendor/modules.txt': '',
    'worker/plugin/vendor/modules.txt': '',
    'worker/plugin/go.mod': 'module b',
    'worker/plugin/b_test.go': 'func TestB()',
    'worker/tools/go.mod': 'module tools',
  });
  expect(check.map(({ name, run, runner }) => [name, run, runner])).toEqual([
    ['backend', 'cd backend && python -m pytest', 'pytest'],
    ['worker', 'cd worker && go test ./...', 'go'],
    ['apps/web (old)', "cd 'apps/web (old)' && npm test", 'vitest'],
    ['worker/plugin', 'cd worker/plugin && go test ./...', 'go'],
  ]);
  expect(setup).toMatchObject({
    run: "(cd backend && python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest) && (cd 'apps/web (old)' && npm install)",
    inputs: ['backend/requirements.txt', 'apps/web \\(old\\)/package.json', 'apps/web \\(old\\)/package-lock.json'],
    outputs: ['backend/.venv', 'apps/web \\(old\\)/node_modules'],
    env: {
      PATH: '/workspace/backend/.venv/bin:/workspace/apps/web (old)/node_modules/.bin:$PATH',
      PYTHONPATH: '/workspace/backend/src',
    },
  });
});

test('of two projects in one language, each finds its own programs first', async () => {
  const { check, setup } = await policyFor({ 'a/package.json': node('jest'), 'b/package.json': node('mocha') });
  const PATH = '/workspace/b/node_modules/.bin:/workspace/a/node_modules/.bin:$PATH';
  expect(check.map(({ env }) => env)).toEqual([{}, { PATH }]);
  expect(setup.run).toBe(`(cd a && npm install) && (export PATH="${PATH}" && cd b && npm install)`);
});

test('a broken manifest is named with its folder', async () => {
  await expect(policyFor({ 'web/package.json': '{' })).rejects.toThrow(/^web\/package.json is not valid JSON/);
});

test('the jobs of each kind of CI are read alike, and a broken file is passed over', async () => {
  const files = await filesIn({
    '.github/workflows/broken.yml': 'jobs: [',
    '.github/workflows/ci.yml': `env: {A: 1}
defaults: {run: {working-directory: ./web/}}
jobs:
  test:
    services: {db: {image: "postgres:16", env: {POSTGRES_DB: app}, ports: ["5432:5432"]}, cache: redis}
    steps: [{uses: actions/checkout@v4}, {run: npm test, continue-on-error: true}]
  called: {uses: ./other.yml}`,
    '.gitlab-ci.yml': `stages: [test]
.base: &base {before_script: [cd api]}
default: {services: ["library/mysql:8"]}
test: {<<: *base, script: pytest, variables: {B: x}}`,
    '.circleci/config.yml':
      'jobs: {build: {docker: [{image: node}, {image: "redis:7"}], steps: [checkout, {run: make}]}}',
  });
  expect(ciJobs(files)).toMatchObject([
    {
      env: { A: '1' },
      services: [
        { name: 'db', image: 'postgres:16', env: { POSTGRES_DB: 'app' }, ports: ['5432:5432'] },
        { name: 'cache', image: 'redis' },
      ],
      steps: [{ uses: 'actions/checkout@v4' }, { run: 'npm test', folder: 'web', mayFail: true }],
    },
    { steps: [{ uses: './other.yml' }] },
    { env: { B: 'x' }, services: [{ name: 'mysql' }], steps: [{ run: 'cd api\npytest' }] },
    { services: [{ name: 'redis' }], steps: [{ run: '' }, { run: 'make' }] },
  ]);
});

test("a uv workspace's members are tested in their folders, and browser tests beside them are only tried", async () => {
  const member = (name) => ({ [`${name}/pyproject.toml`]: '', [`${name}/tests/test_a.py`]: 'def test_a(): pass' });
  const { checks, tests } = await policyFor({
    'pyproject.toml': '[project]\ndependencies = ["absent"]\n[tool.uv.workspace]',
    ...member('api'),
    ...member('jobs'),
    'web/package.json': { scripts: { test: 'playwright test' } },
  });
  expect(checks).toEqual([
    'cd api && python -m pytest [pytest]',
    'cd jobs && python -m pytest [pytest]',
    'cd web && npm test [playwright]',
  ]);
  expect(tests.known_failures).toEqual(['web']);
});

test("Prisma may fetch its engines and generates its client, and Cypress's download is skipped", async () => {
  const { setup } = await policyFor({
    'package.json': { workspaces: ['db'], scripts: { test: 'jest' }, devDependencies: { cypress: '1' } },
    'db/package.json': { devDependencies: { prisma: '1' } },
    'db/prisma/schema.prisma': '',
  });
  expect(setup).toMatchObject({
    hosts: ['binaries.prisma.sh'],
    build: '(cd db && npx prisma generate)',
    env: { CYPRESS_INSTALL_BINARY: '0' },
  });
});
