import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { policyFor } from './support.ts';

describe('a test script', () => {
  test.each([
    [{ test: 'vitest run' }, ['npm test [vitest]']],
    [{ test: 'eslint . && NODE_ENV=test mocha "a && b"' }, ['eslint .', 'NODE_ENV=test mocha "a && b" [mocha]']],
    [
      { test: 'npm run lint && npm run unit', lint: 'eslint . && tsc', unit: 'c8 node --test' },
      ['npm run lint', 'npm run unit [node]'],
    ],
    [
      { test: 'npm run unit -- --ci && xo', unit: 'node node_modules/jest/bin/jest.js' },
      ['npm run unit -- --ci [jest]', 'xo'],
    ],
    [{ test: 'nyc npm run unit', unit: 'mocha' }, ['npm test [mocha]']],
    [{ test: 'nyc mocha && nyc check-coverage && xo' }, ['nyc mocha && nyc check-coverage [mocha]', 'xo']],
    [{ test: 'run-s test:*', 'test:a': 'jest', 'test:b': 'tsd' }, ['npm run test:a [jest]', 'npm run test:b']],
    [{ pretest: 'npm run lint', lint: 'xo', test: 'mocha' }, ['npm run lint', 'mocha [mocha]']],
    [{ test: 'jest && tsc' }, ['jest [jest]', 'tsc']],
    [{ test: 'cd app && jest' }, ['npm test [jest]']],
    [{ test: 'xo || true && jest' }, ['npm test [jest]']],
    [{ test: 'eslint --env mocha .' }, ['npm test']],
    [{ test: 'npm test' }, ['node --test [node]']],
    [{ test: 'echo "Error: no test specified" && exit 1' }, ['node --test [node]']],
  ])('%j', async (scripts, checks) => {
    const policy = await policyFor({ 'package.json': { scripts } });
    expect([policy.checks, policy.setup.build, policy.setup.run]).toEqual([checks, undefined, 'npm install']);
  });

  test.each([
    [{ test: 'rimraf dist && tsc && node --test' }, 'rimraf dist && tsc'],
    [{ pretest: 'npm run build', build: 'make all', test: 'node --test' }, 'npm run build'],
  ])('%j builds first, since each check gets a fresh tree', async (scripts, build) => {
    const policy = await policyFor({ 'package.json': { scripts } });
    expect([policy.setup.build, policy.checks]).toEqual([build, ['node --test [node]']]);
  });

  test("that calls a toolkit has the project's only runner", async () => {
    const manifest = { scripts: { test: 'kit test' }, devDependencies: { vitest: '1' } };
    expect((await policyFor({ 'package.json': manifest })).checks).toEqual(['npm test [vitest]']);
  });

  test('is not needed for node:test', async () => {
    expect((await policyFor({ 'test/a.mjs': "import 'node:test';" })).checks).toEqual(['node --test [node]']);
  });

  test('is read from a file with a byte-order mark', async () => {
    const policy = await policyFor({ 'package.json': '\ufeff{\r\n"scripts": {"test": "jest"}}\r\n' });
    expect(policy.checks).toEqual(['npm test [jest]']);
  });
});

describe('a package manager', () => {
  const manifest = { scripts: { test: 'jest' }, devDependencies: { jest: '29' } };

  test.each([
    [{}, /^npm install$/],
    [{ 'package-lock.json': '{}' }, /^npm ci$/],
    [{ 'package-lock.json': '{}', '.gitignore': 'package-lock.json' }, /^npm install$/],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, / pnpm@8 && pnpm install --frozen-lockfile$/],
    [{ 'package.json': { ...manifest, packageManager: 'pnpm@9.1.0+sha512.ab' } }, / pnpm@.+ && pnpm install$/],
    [{ 'yarn.lock': '# yarn lockfile v1' }, / yarn@1 && yarn install --frozen-lockfile$/],
    [{ 'yarn.lock': '__metadata:\n' }, /cli-dist@4 && yarn install --immutable$/],
  ])('%j', async (files, run) => {
    const { setup } = await policyFor({ 'package.json': manifest, ...files });
    expect(setup.run).toMatch(run);
    expect(setup.outputs).toContain('node_modules');
  });

  test.each([
    ['pnpm@9.1.0', 'pnpm@10.2.0+sha512.ab', 'pnpm@10.2.0'],
    ['yarn@1.22.1', 'yarn@1.22.9', 'yarn@1.22.9'],
    ['yarn@4.1.0', 'yarn@4.5.0', '@yarnpkg/cli-dist@4.5.0'],
  ])('is installed at the version that the project has moved to from %s', async (then, now, release) => {
    const { setup } = await policyFor({ 'package.json': { ...manifest, packageManager: then } });
    const { dir } = new Rig({ 'package.json': JSON.stringify({ ...manifest, packageManager: now }) });
    const words = execFileSync('sh', ['-c', `echo ${setup.run.split(' && ')[0]}`], { cwd: dir, encoding: 'utf8' });
    expect(words).toBe(`npm install --global --prefix .assay/tools/npm ${release}\n`);
  });

  test('may reach the hosts that a classic yarn.lock names', async () => {
    const lock =
      'a@1:\n  resolved "https://packages.example/a.tgz"\nb@1:\n  resolved "https://packages.example/b.tgz"\n';
    expect((await policyFor({ 'package.json': manifest, 'yarn.lock': lock })).setup.hosts).toEqual([
      'packages.example',
    ]);
  });

  test('is told by a lock file of several megabytes', async () => {
    const lock = `__metadata:\n${'# padding\n'.repeat(300_000)}`;
    expect((await policyFor({ 'package.json': manifest, 'yarn.lock': lock })).setup.run).toContain('--immutable');
  });

  test.each([
    ["import '../dist/index.js';", 'npm run build'],
    ["import 'dates';", 'npm run build'],
    ["import '../src/index.js';", undefined],
  ])('builds for the test %j only if it loads built files', async (source, build) => {
    const built = { name: 'dates', main: 'dist/index.js', scripts: { test: 'jest', build: 'tsc' } };
    expect((await policyFor({ 'package.json': built, 'test/a.js': source })).setup.build).toBe(build);
  });
});

describe('a workspace', () => {
  const workspace = (second) => ({
    'package.json': { scripts: { test: 'turbo run test' } },
    'pnpm-workspace.yaml': "packages:\n  - 'packages/*' # ours\n  - '!packages/old'\n  - empty/*\n",
    'packages/a/package.json': { name: 'a', main: 'lib/a.js', scripts: { test: 'vitest', build: 'tsc' } },
    'packages/b c/package.json': { scripts: { test: second }, dependencies: { a: 'workspace:*' } },
    'packages/old/package.json': { scripts: { test: 'mocha' } },
  });

  test('with one runner has one check, and builds what its packages share', async () => {
    const { checks, setup } = await policyFor(workspace('vitest run'));
    expect(checks).toEqual(['pnpm --recursive --no-bail run test [vitest]']);
    expect(setup).toMatchObject({
      build: 'pnpm --recursive run build',
      inputs: ['package.json', 'packages/*/package.json', 'pnpm-workspace.yaml'],
      outputs: ['node_modules', 'packages/*/node_modules', '.assay/tools/npm'],
    });
  });

  test('with several runners has a check for each package', async () => {
    expect((await policyFor(workspace('jest'))).checks).toEqual([
      'cd packages/a && pnpm run test [vitest]',
      "cd 'packages/b c' && pnpm run test [jest]",
    ]);
  });
});

describe('Python', () => {
  const tests = { 'tests/test_a.py': '' };

  test('uses an environment that has what the project needs, and tests the tree', async () => {
    const project =
      '[project]\ndependencies = ["pluggy>=0.1", "absent; python_version < \'3\'"]\n[dependency-groups]\ndev = ["ruff"]';
    const { checks, setup } = await policyFor({ ...tests, 'pyproject.toml': project, 'src/a/__init__.py': '' });
    expect(checks).toEqual([expect.stringMatching(/python3? -m pytest \[pytest\]$/)]);
    expect(setup.run).toMatch(/--system-site-packages .* -m pip install .*'pluggy>=0.1'/);
    expect(setup.env.PYTHONPATH).toBe('/workspace/src');
  });

  test.each([
    [{ 'pyproject.toml': '[project]\ndependencies = ["pytest>=999"]' }, "'pytest>=999' pytest"],
    [{ 'pyproject.toml': '[project]\nrequires-python = ">=4"' }, 'pytest'],
    [{ 'pyproject.toml': '[build-system]\n[project.optional-dependencies]\ntest = ["absent"]' }, "-e '.[test]' pytest"],
    [
      { 'pyproject.toml': '[dependency-groups]\nbase = ["absent"]\ntests = [{include-group = "base"}]' },
      'absent pytest',
    ],
    [{ 'setup.py': 'setup(install_requires=["absent[fast]>=1"])' }, '-e . pytest'],
    [
      { 'requirements-dev.txt': '-r base.txt\r\n', 'base.txt': 'absent==1 # why\r\n' },
      '-r requirements-dev.txt pytest',
    ],
  ])('makes an environment for %j', async (files, installed) => {
    const { checks, setup } = await policyFor({ ...tests, ...files });
    expect(setup.run).toBe(`python3 -m venv .venv && .venv/bin/pip install ${installed}`);
    expect(setup.inputs.toSorted()).toEqual(Object.keys(files).sort());
    expect([checks, setup.env.PATH]).toEqual([['python -m pytest [pytest]'], '/workspace/.venv/bin:$PATH']);
  });
});

test('Go downloads its modules, unless it holds them', async () => {
  const module = { 'go.mod': 'module a\n' };
  expect((await policyFor(module)).setup.run).toContain('go mod download');
  expect((await policyFor({ ...module, 'vendor/modules.txt': '' })).setup.run).toBeUndefined();
});

test('two languages give checks with names of their own', async () => {
  const { check } = await policyFor({ 'go.mod': 'module a', 'package.json': { scripts: { test: 'jest' } } });
  expect(check.map(({ name, runner }) => [name, runner])).toEqual([
    ['test', 'jest'],
    ['go', 'go'],
  ]);
});

test.each([
  ['npm install', 'npm install'],
  ['npm install --global npm\n      - run: npm ci', 'npm ci'],
  ['npm install left-pad', 'npm ci'],
])('setup holds to the lock file unless CI does not: %j', async (step, install) => {
  const { setup } = await policyFor({
    'package.json': { scripts: { test: 'node --test' } },
    'package-lock.json': '{}',
    '.github/workflows/ci.yml': `on: push\njobs:\n  test:\n    steps:\n      - run: ${step}\n      - run: npm test\n`,
  });
  expect(setup.run).toBe(install);
});

test('setup installs Deno for a package of an npm workspace that is tested with it', async () => {
  const { setup } = await policyFor({
    'package.json': { workspaces: ['packages/*'] },
    'packages/a/package.json': { name: 'a', scripts: { test: 'deno test' } },
    'packages/b/package.json': { name: 'b', scripts: { test: 'node --test' } },
  });
  expect(setup.run).toMatch(/^npm install && \{ command -v deno \|\| /);
});
