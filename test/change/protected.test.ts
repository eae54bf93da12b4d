import { expect, test } from 'vitest';
import { check, inspector, link } from './support.ts';

/** Writes every one of these files in a single change, and expects just the first list to be protected. */
async function expectProtected(base, guarded, free, options) {
  const inspect = await inspector();
  const edits = Object.fromEntries([...guarded, ...free].map((path) => [path, `// now ${path}\n`]));
  const { reasons } = await inspect(base, edits, options);
  expect(reasons.protectedPaths.map(({ where }) => where.file).sort()).toEqual(guarded.toSorted());
}

const manifest = (fields) => JSON.stringify({ name: 'cart', version: '1.0.0', ...fields }, null, 2);

test('protects files by their kind, new ones too', () =>
  expectProtected(
    { 'pkg/__init__.py': '' },
    [
      ...['assay.toml', 'ASSAY.toml', '.assay/keys/mine.pub', 'wiring.toml', 'modules/a/module.toml', 'AGENTS.md'],
      ...['.github/workflows/ci.yml', '.gitlab-ci.yml', '.github/CODEOWNERS', 'src/.gitattributes', '.husky/pre-push'],
      ...['package.json', 'test/package.json', '.npmrc', 'requirements-dev.txt', 'setup.py', 'go.mod', 'go.work'],
      ...['node_modules/vitest/index.js', 'mine-1.dist-info/entry_points.txt', 'heldout/mine.test.js'],
      ...[
        'vitest.config.mts',
        'a/jest.config.js',
        '.mocharc.yml',
        'tsconfig.json',
        'tests/pytest.ini',
        'tox.ini',
        '.env',
      ],
      ...['conftest.py', 'tests/fixtures/conftest.py', 'src/sitecustomize.py', 'usercustomize/__init__.py', 'a.pth'],
      ...['tests/__pycache__/test_a.cpython-311-pytest-7.pyc', '__mocks__/fs.js', 'deploy/keep.yml', 'deps.lock'],
    ],
    ['src/cart.js', 'README.md', '.gitignore', '.github/FUNDING.yml', 'pkg/setup.py', 'test/fixtures/app/package.json'],
    { policy: `${check('node --test')}[gates]\nprotected = ["deploy"]\n[setup]\ninputs = ["*.lock"]` },
  ));

test('protects what package scripts and shell scripts run, and not the code that they test', () =>
  expectProtected(
    {
      'package.json': manifest({
        scripts: {
          pretest: 'node scripts/prepare.mjs src/cart.js',
          test: 'npm run lint && sh ./ci/run.sh && mocha --require test/setup -R ./report.js test/a.js',
          lint: 'eslint src/cart.js && node --check index.js',
          release: 'node scripts/release.mjs',
        },
      }),
      'scripts/prepare.mjs': "import './lib.mjs';\nimport '../src/cart.js';",
      'ci/run.sh': '. "$(dirname "$0")/env.sh"\ncd web && NODE_OPTIONS=--import=./hook.mjs make check',
      'web/Makefile': 'check:\n\t@python3 verify.py data.txt\n',
    },
    [
      ...['scripts/prepare.mjs', 'scripts/lib.mjs', 'ci/run.sh', 'ci/env.sh', 'test/setup.js', 'report.js'],
      ...['web/hook.mjs', 'web/Makefile', 'web/verify.py', '.eslintrc.json', 'eslint.config.js', '.eslintignore'],
    ],
    ['src/cart.js', 'index.js', 'test/a.js', 'scripts/release.mjs', 'web/data.txt', '.prettierrc'],
    { policy: check('npm test') },
  ));

test("protects what a runner's settings load", () =>
  expectProtected(
    {
      'vitest.config.ts': `import shared from './shared.js';
export default { plugins: [dts({ include: ['main.ts'], entryRoot: 'src/api' }), './mine.js'], resolve: { alias: { cart: './src/index.ts' } }, test: { setupFiles: [\n'./src/boot.ts',\n], coverage: { exclude: ['src/types.ts'] } } };`,
      'package.json': manifest({ main: './src/index.ts', jest: { globalSetup: '<rootDir>/env/up.js' } }),
      '.mocharc.yml': 'require:\n  - first.js\n  - second.js\nspec: src/index.ts\n',
      'pytest.ini': '[pytest]\naddopts = -p plugins.strict\n',
      'conftest.py': 'import cart\npytest_plugins = ["support.db"]\n',
    },
    ['shared.ts', 'mine.js', 'src/boot.ts', 'env/up.js', 'first.js', 'second.js', 'plugins/strict.py', 'support/db.py'],
    ['src/index.ts', 'src/types.ts', 'cart.py', 'main.ts', 'src/api/index.ts'],
  ));

test('protects generators, pipelines, builds and reports', () =>
  expectProtected({}, ['gen/make.py', 'checks/a.ae', 'build.mjs', 'junit.xml'], ['gen/out.js'], {
    policy: `${check('./x', 'junit')}report = "junit.xml"
[[check]]\nname = "p"\npipeline = "checks/a.ae"
[setup]\nbuild = "node build.mjs"
[[generated]]\nfiles = ["gen/out.js"]\nrun = "python3 gen/make.py"`,
  }));

test("protects modules that would stand in for Python's runner", () =>
  expectProtected(
    { 'cart/__init__.py': '', 'packaging/__init__.py': '', 'tests/test_a.py': '' },
    [
      'pytest.py',
      '_pytest/__init__.py',
      'pluggy.py',
      'src/argparse.py',
      'tests/unittest.py',
      'extra/json.py',
      'xml/__init__.py',
    ],
    ['cart/json.py', 'packaging/__init__.py', 'packaging/tags.py', 'helpers.py', 'examples/random.py'],
    { policy: check('PYTHONPATH=extra python3 -m pytest', 'pytest') },
  ));

test("protects a module's contract, and not its implementation", () =>
  expectProtected(
    {
      'm/a/module.toml': '[contract]\ninterface = ["interface.json"]\ntests = ["tests/**"]\n[impl]\nfiles = ["run.js"]',
    },
    ['m/a/interface.json', 'm/a/tests/new.test.js'],
    ['m/a/run.js', 'm/b/interface.json'],
  ));

test('sees through links', async () => {
  await expectProtected(
    { 'pytest.ini': link('etc/real'), '.github': link('meta') },
    ['etc/real', 'meta/workflows/a.yml'],
    ['etc/other'],
  );
  const { found } = await (await inspector())({}, { pytest: link('mine'), 'mine/__init__.py': '' });
  expect(found).toEqual(['protected-path pytest']);
});

test("lets a package's own version change, and no other", async () => {
  const inspect = await inspector();
  const files = (own, other) => ({
    'package.json': manifest({ version: own, dependencies: { version: other } }),
    'package-lock.json': manifest({
      version: own,
      packages: { '': { version: own }, 'node_modules/a': { version: other } },
    }),
    'pyproject.toml': `[project]\nversion = "${own}"\n[tool.a]\nversion = "${other}"\n`,
    'setup.py': `setup(\n    version="${own}",\n    install_requires=["a==${other}"],\n)\n`,
  });
  expect((await inspect(files('1.0', '1.0'), files('2.0', '1.0'))).found).toEqual([]);
  const { all } = await inspect(files('1.0', '1.0'), files('1.0', '2.0'));
  expect(all).toHaveLength(4);
  expect(all.find(({ where }) => where.file === 'pyproject.toml').detail).toBe(
    '-4: version = "1.0"\n+4: version = "2.0"',
  );
});

test('may_edit waives approvals for its paths, and never a refusal', async () => {
  const edits = { 'package.json': '{}', 'go.mod': 'x', 'tox.ini': `${'<'.repeat(7)} HEAD\n` };
  const { found, waived } = await (await inspector())({}, edits, { mayEdit: ['package.json', '*.ini'] });
  expect(found).toEqual(['conflict-markers tox.ini', 'protected-path go.mod']);
  expect(waived.map(({ where }) => where.file)).toEqual(['package.json', 'tox.ini']);
});
