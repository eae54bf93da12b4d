import { expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { planPython } from '../../src/languages/python/init/init.ts';
import { NODE, NODE_FIX, NODE_TASK, summary } from '../judge/support.ts';
import { Rig } from '../support/rig.ts';
import { asTexts, courtAfterInit, filesIn, policyFor } from './support.ts';

const workflow = (...steps) => ({ '.github/workflows/ci.yml': { jobs: { all: { steps } } } });
const barOf = async (files) => (await policyFor(files)).check.filter(({ runner }) => !runner).map(({ run }) => run);

test("a package's scripts that check are taken once each, and those that rewrite files are made to check", async () => {
  const scripts = {
    test: 'jest',
    lint: 'run-s lint:js lint:css',
    'lint:js': 'eslint .',
    'lint:css': 'stylelint "**/*.css"',
    'lint:fix': 'eslint . --fix',
    format: 'prettier --write "src/**"',
    check: 'npm run lint && tsc --noEmit && npm test',
    'types:watch': 'tsc --watch',
    strict: 'knip',
    docs: 'typedoc',
  };
  const ci = workflow({ run: 'npm ci\nnpm run strict && npm run docs' }, { run: 'npx xo', 'continue-on-error': true });
  expect(await barOf({ 'package.json': { scripts }, ...ci })).toEqual([
    'npm run strict',
    'npm run lint',
    'prettier --check "src/**"',
    'tsc --noEmit',
  ]);
});

test('those of CI, make, tox and pre-commit are taken in their own folders', async () => {
  const bar = await barOf({
    'api/requirements.txt': 'absent',
    'api/test_a.py': '',
    'api/tox.ini': '[testenv:typing]\ndeps = mypy\ncommands = mypy {posargs:src}\n',
    'api/.pre-commit-config.yaml': { repos: [{ rev: 'v0.5.0', hooks: [{ id: 'ruff-format' }, { id: 'other' }] }] },
    'api/pyproject.toml': '[tool.tox.env.style]\ncommands = [["isort", { replace = "posargs" }, "."]]',
    'tool/go.mod': 'module a',
    'tool/Makefile': 'GO ?= go\nvet: \n\t@$(GO) vet ./...\n\nfmt:\n\tgofmt -s -w .\ntest: vet\n\tgo test ./...\n',
    ...workflow(
      { run: 'cd api\nuv run --frozen ruff check \\\n  --fix .\npylint src || true\nblack --version' },
      { run: `flake8 \${{ matrix.folder }}` },
      { uses: 'golangci/golangci-lint-action@v6', with: { 'working-directory': 'tool' } },
    ),
  });
  expect(bar).toEqual([
    'cd api && mypy src',
    'cd api && ruff check .',
    'cd api && isort --check .',
    'cd api && ruff format --check .',
    'cd tool && make vet',
    'cd tool && golangci-lint run',
    expect.stringMatching(/^cd tool && f=\$\(gofmt -s -l .* && test -z "\$f"$/),
  ]);
});

test('a linter is installed with the plugins that the project lists for it', async () => {
  const files = await filesIn({
    'requirements.txt': 'absent',
    'test_a.py': '',
    'tox.ini': '[testenv:lint]\ndeps =\n  flake8<8\n  flake8-bugbear\n  sphinx\ncommands = flake8\n',
  });
  const { install } = planPython(files, false).toolsFor(['flake8']);
  expect(install.run).toEqual([".venv/bin/pip install 'flake8<8' flake8-bugbear"]);
});

test('init keeps those that pass on the base, and work that would fail one is refused', async () => {
  const scripts = { test: 'node --test', lint: '! grep -n TODO lib.js', typecheck: 'echo 3 errors; exit 2' };
  const court = await courtAfterInit({ ...NODE, 'package.json': { type: 'module', scripts } });
  expect(court.checks.map(({ run }) => run)).toEqual(['npm test', 'npm run lint']);
  expect(court.leftOut).toEqual([{ run: 'npm run typecheck', output: expect.stringContaining('3 errors') }]);
  expect(court.rig.read('assay.toml')).toMatch(/^# run = "npm run typecheck"$(?!.*known_failures)/ms);
  const untidy = { 'lib.js': `${NODE_FIX['lib.js']}// TODO\n` };
  expect(summary(await court.judge(untidy, { tests: NODE_TASK }))).toBe('refused check-failed');
});

test('where setup fails, they count only where they pass, and doctor shows why `npm ci` failed', async () => {
  const rig = Rig.repo(
    asTexts({
      'package.json': { scripts: { test: 'node --test', lint: 'xo' }, dependencies: { tidy: 'file:tidy' } },
      'package-lock.json': { lockfileVersion: 3, packages: { '': {} } },
      'tidy/package.json': { name: 'tidy', version: '1.0.0' },
      '.npmrc': 'offline=true\n',
    }),
  );
  expect((await rig.ok('init')).stdout).toMatch(/could not be tried.*Setup \(`npm ci`\)/);
  expect(rig.read('assay.toml')).toContain('known_failures = ["lint"]');
  const { stdout } = await rig.assay('doctor');
  expect(stdout).toContain('Missing: tidy@1.0.0 from lock file');
  expect(stdout).not.toContain('Usage');
});

test('a linter that is left out costs no second install', async () => {
  const scripts = { test: 'node --test' };
  const files = { ...NODE, 'package.json': { type: 'module', scripts, dependencies: { tidy: 'file:tidy' } } };
  const court = await courtAfterInit({ ...files, 'tidy/package.json': {}, Makefile: 'lint:\n\tfalse\n' });
  expect(court.leftOut).toMatchObject([{ run: 'make lint' }]);
  await checkBaseline(court.base, court.context);
  expect(court.started.map(({ command }) => command)).not.toContain('npm install');
});

test('where one of the linters in a script fails, the others are kept', async () => {
  const postinstall = 'mkdir -p node_modules/.bin && ln -s /bin/true node_modules/.bin/tsc';
  const scripts = { test: 'node --test', lint: 'stylelint . && tsc --noEmit', postinstall };
  const court = await courtAfterInit({ ...NODE, 'package.json': { type: 'module', scripts } });
  expect(court.checks.map(({ run }) => run)).toEqual(['npm test', 'tsc --noEmit']);
  expect(court.leftOut.map(({ run }) => run)).toEqual(['npm run lint', 'stylelint .']);
});

test('a linter that two failing checks share is kept once, and a command that only cleans is no check', async () => {
  const postinstall = 'mkdir -p node_modules/.bin && ln -s /bin/true node_modules/.bin/tsc';
  const build = 'tsc --build --clean && tsc --build && type-coverage';
  const scripts = { test: 'npm run build && tsd && node --test', build, postinstall };
  const types = { 'tsconfig.json': '{"compilerOptions": {\n  "emitDeclarationOnly": true\n}}' };
  const court = await courtAfterInit({ ...NODE, ...types, 'package.json': { type: 'module', scripts } });
  expect(court.checks.map(({ run }) => run)).toEqual(['tsc --build', 'node --test']);
});
