import { expect, test } from 'vitest';
import { courtAfterInit, policyFor } from './support.ts';

test('servers that a script or CI starts with `docker run` become services', async () => {
  const scripts = {
    test: 'docker run -p 6379:6379 --rm -d redis && node --test',
    db: 'docker run --name db --publish=5433:5432 -e "POSTGRES_PASSWORD=a b" -d postgres:18-alpine -c fsync=off',
    client: 'docker run --rm -it mysql mysql -p secret',
  };
  const policy = await policyFor({ 'package.json': { scripts } });
  expect(policy.service).toMatchObject([
    { kind: 'postgres', port: 5433, env: { POSTGRES_PASSWORD: 'a b' } },
    { kind: 'redis' },
  ]);
  expect(policy.checks).toEqual(['node --test [node]']);
  const ci = { jobs: { all: { steps: [{ run: 'docker run -d \\\n  -p 3306:3306 mariadb:11\nnpm test' }] } } };
  const { service } = await policyFor({ 'package.json': { scripts }, '.github/workflows/ci.yml': ci });
  expect(service).toMatchObject([{ kind: 'mysql' }]);
});

test("a workspace's package uses the root's runner, and is not built for an example's sake", async () => {
  const { checks, setup } = await policyFor({
    'package.json': { workspaces: ['lib', 'examples/*'], devDependencies: { vitest: '1' } },
    'lib/package.json': { name: 'lib', main: 'dist/index.js', scripts: { test: 'kit test', build: 'kit build' } },
    'examples/site/package.json': { scripts: { build: 'next build' }, dependencies: { lib: '*' } },
  });
  expect(checks).toEqual(['npm run test --workspaces --if-present [vitest]']);
  expect(setup.build).toBeUndefined();
});

test("Travis's services and variables count, unless the project has moved to another CI", async () => {
  const files = {
    'package.json': { scripts: { test: 'node --test' } },
    '.travis.yml':
      'services: [postgresql, redis-server, docker]\nenv:\n  - PGUSER=app PGDATABASE="shop"\n  - PGUSER=other\n',
  };
  expect((await policyFor(files)).service).toMatchObject([
    { kind: 'postgres', env: { PGUSER: 'app', PGDATABASE: 'shop' } },
    { kind: 'redis' },
  ]);
  expect((await policyFor({ ...files, '.github/workflows/ci.yml': { jobs: {} } })).service).toEqual([]);
});

test('where Lerna installs the packages, setup has it do so', async () => {
  const { setup, checks } = await policyFor({
    'package.json': {
      scripts: { pretest: 'lerna bootstrap', test: 'node --test' },
      devDependencies: { lerna: '^3.0.0' },
    },
    'lerna.json': { packages: ['libs/*'] },
    'libs/a/package.json': { name: 'a' },
  });
  expect(setup).toMatchObject({
    run: 'npm install && lerna bootstrap --npm-client=npm',
    outputs: ['node_modules', 'libs/*/node_modules'],
  });
  expect(checks).toEqual(['node --test [node]']);
});

test('a script that only prints what prettier would write becomes a check that can fail', async () => {
  const { checks } = await policyFor({
    'package.json': { scripts: { test: 'node --test', prettier: 'prettier src' } },
  });
  expect(checks.join('\n')).toContain('prettier --check src');
});

test.each([
  [{ test: 'glob -c "tsx --test" "test/**"' }, undefined, ['npm test [node]']],
  ...['pnpm run "/^test:.*/"', 'concurrently -g "npm:test:*"'].map((test) => [
    { test, 'test:lint': 'eslint .', 'test:spec': 'vitest run' },
    undefined,
    ['npm run test:lint', 'npm run test:spec [vitest]'],
  ]),
  [{ test: 'npm run unit', unit: 'jest --watchAll --verbose' }, undefined, ['jest --verbose [jest]']],
  [{ test: 'node --test && tsc && tsd' }, undefined, ['node --test [node]', 'tsc', 'tsc && tsd']],
  [
    { test: 'npm run dts-check && npm run transform:lua && jest', 'dts-check': 'tsc -p t', 'transform:lua': 'node x' },
    'npm run transform:lua',
    ['npm run dts-check', 'jest [jest]'],
  ],
  [{ test: 'node --env-file=.env --test', dev: 'node --env-file=.env.dev a' }, 'touch .env', ['npm test [node]']],
])('the build and the checks of %j', async (scripts, build, expected) => {
  const { setup, checks } = await policyFor({ 'package.json': { scripts } });
  expect([setup.build, checks]).toEqual([build, expected]);
});

test("a workspace's tests are found under another name than `test`", async () => {
  const files = {
    'package.json': {
      workspaces: ['lib', 'examples/*'],
      scripts: { test: 'nx run-many --targets=test:knip,test:lib' },
    },
    'lib/package.json': { name: 'lib', scripts: { 'test:lib': 'vitest' } },
  };
  expect((await policyFor(files)).checks).toEqual(['npm run test:lib --workspaces --if-present [vitest]']);
  const { check, tests } = await policyFor({ ...files, 'examples/a/package.json': { scripts: { test: 'jest' } } });
  expect([check.map(({ name }) => name), tests.known_failures]).toEqual([['lib', 'examples/a'], ['examples/a']]);
});

test("the seed is that of the job with a known server, and then the test script's own", async () => {
  const job = (image, run) => ({ services: { db: { image } }, steps: [{ run }] });
  const { setup } = await policyFor({
    'package.json': { scripts: { test: 'npm run db:seed && node --test', 'db:seed': 'node rows.js' } },
    '.github/workflows/ci.yml': {
      jobs: { a: job('cockroach', 'node migrate.js a'), b: job('mysql', 'node migrate.js b') },
    },
  });
  expect(setup.seed).toBe('node migrate.js b && npm run db:seed');
});

test.each([
  ["{ resolve: { alias: [{ find: /^lib$/, replacement: './src' }] } }", undefined],
  ["{ test: { name: 'lib' } }", 'npm run build'],
])('a package whose tests import it by name, with the settings %s', async (settings, build) => {
  const { setup } = await policyFor({
    'package.json': { name: 'lib', main: 'dist/a.js', scripts: { test: 'vitest', build: 'tsup' } },
    'vitest.config.ts': `export default ${settings};`,
    'a.test.ts': "import a from 'lib';",
  });
  expect(setup.build).toBe(build);
});

test('setup installs as CI does, from the hosts that the lock file names, and fetches no browser', async () => {
  const packages = {
    'node_modules/a': { resolved: 'git+ssh://git@github.com/x/a.git#1' },
    'node_modules/puppeteer': { resolved: 'https://mirror.test/puppeteer.tgz' },
  };
  const { setup } = await policyFor({
    'package.json': { scripts: { test: 'node --test' } },
    'package-lock.json': JSON.stringify({ packages }, null, 2),
    '.github/workflows/ci.yml':
      'jobs:\n  a:\n    steps:\n      - run: npm i -g npm --force\n      - run: npm ci --legacy-peer-deps\n',
  });
  expect(setup).toMatchObject({
    run: 'npm ci --legacy-peer-deps',
    hosts: ['github.com', 'codeload.github.com', 'mirror.test'],
    env: { PUPPETEER_SKIP_DOWNLOAD: 'true' },
  });
});

test('an install that sets up git hooks passes', async () => {
  const scripts = { prepare: 'git config core.hooksPath hooks', test: 'node --test', lint: 'node --version' };
  const { untried, checks } = await courtAfterInit({ 'package.json': { scripts } });
  expect([untried, checks.length]).toEqual([undefined, 2]);
});

test('a compiler that writes only types is a check, and does not run before each test', async () => {
  const { setup, checks } = await policyFor({
    'package.json': { scripts: { test: 'npm run build && tsd && node --test', build: 'tsc -b && type-coverage' } },
    'tsconfig.json': '{"compilerOptions": {\n  "emitDeclarationOnly": true\n}}',
  });
  expect([setup.build, checks]).toEqual([undefined, ['npm run build', 'npm run build && tsd', 'node --test [node]']]);
});

test('the packages are tested by the script that the root has them run', async () => {
  const { checks } = await policyFor({
    'package.json': { workspaces: ['lib'], scripts: { test: 'npm run all', all: 'npm run test-api --workspaces' } },
    'lib/package.json': { name: 'lib', scripts: { test: 'stale', 'test-api': 'node --test' } },
  });
  expect(checks).toEqual(['npm run test-api --workspaces --if-present [node]']);
});
