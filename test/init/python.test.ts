import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { pythonInImage } from '../../src/languages/python/image.ts';
import { openCourt, PYTEST, policy, summary } from '../judge/support.ts';
import { slow } from '../support/full.ts';
import { startRegistry } from '../support/registry.ts';
import { PYTHON, Rig, ROOT } from '../support/rig.ts';
import { courtAfterInit, filesIn, policyFor } from './support.ts';

const SYSTEM = '/usr/bin:/bin';
const unit = (line) => ({
  'test_a.py': `import importlib.metadata, unittest\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        ${line}\n`,
});
const passesOnce = async ({ base, context }) =>
  expect(await checkBaseline(base, context)).toMatchObject({ reasons: [], checks: [{ passed: 1, failed: 0 }] });

/** A package index on loopback, with one wheel. */
async function startIndex() {
  const rig = new Rig();
  const { url, requests, certificate, pages } = await startRegistry(rig, {});
  const [wheel, cwd] = [
    'answer-1-py3-none-any.whl',
    rig.folder('wheel', {
      'answer-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: answer\nVersion: 1\n',
      'answer-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'answer-1.dist-info/RECORD': '',
    }),
  ];
  execFileSync(PYTHON, ['-m', 'zipfile', '-c', wheel, 'answer-1.dist-info'], { cwd });
  pages.set(`/simple/${wheel}`, readFileSync(join(cwd, wheel)));
  pages.set('/simple/answer/', `<a href="../${wheel}">${wheel}</a>`);
  return { index: `${url}simple/`, requests, certificate };
}

test('uv installs from a private index, whose password the proxy adds', async () => {
  const { index, requests, certificate } = await startIndex();
  const project = '[project]\nname = "a"\nversion = "1"\n[dependency-groups]\ntest = ["answer"]\n[tool.uv]\n';
  const court = await courtAfterInit(
    { 'pyproject.toml': project, ...unit('importlib.metadata.version("answer")') },
    {
      PATH: `${SYSTEM}:${join(ROOT, 'node_modules/.cache/conda-uv/bin')}`,
      UV_DEFAULT_INDEX: index.replace('//', '//me:made%40up@'),
      SSL_CERT_FILE: certificate,
    },
  );
  expect(court.rig.read('assay.toml')).toContain('uv sync --group test');
  await passesOnce(court);
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Basic ${btoa('me:made@up')}`]),
  );
  expect(JSON.stringify(court.started.map(({ grant }) => grant.env))).not.toContain('made%40up');
});

slow('Poetry installs from the source that the project names', async () => {
  const { index, certificate } = await startIndex();
  const project = `[tool.poetry]\nname = "a"\nversion = "1"\ndescription = ""\nauthors = []
[tool.poetry.dependencies]\npython = "^3.8"\nanswer = "1"\n[[tool.poetry.source]]\nname = "ours"\nurl = "${index}"\ndefault = true\n`;
  const files = { 'pyproject.toml': project, ...unit('importlib.metadata.version("answer")') };
  await passesOnce(await courtAfterInit(files, { PATH: SYSTEM, REQUESTS_CA_BUNDLE: certificate }));
});

test('a compiled extension is built from the tree, and reaches its tests', async () => {
  const source = (answer) => ({ 'own/fast.c': `int answer(void) { return ${answer}; }\n` });
  const files = {
    'setup.py':
      'from setuptools import Extension, setup\nsetup(name="own", version="1", packages=["own"], ext_modules=[Extension("own.fast", ["own/fast.c"])])\n',
    'own/__init__.py': '',
    ...source(1),
    ...unit('import ctypes, glob; self.assertEqual(ctypes.CDLL(glob.glob("./own/*.so")[0]).answer(), 1)'),
  };
  const court = await courtAfterInit(files, { PATH: SYSTEM });
  await passesOnce(court);
  expect(summary(await court.judge(source(2), { proof: 'none' }))).toMatch(/^refused/);
});

test('a project is installed beside the packages of the host, and again only for a new version', async () => {
  const project = `[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"
[project]\nname = "own"\ndynamic = ["version"]\ndependencies = ["pluggy"]
[tool.setuptools]\npy-modules = ["own"]\ndynamic.version.attr = "own.__version__"\n`;
  const own = (version, more = '') => ({ 'own.py': `__version__ = "${version}"\n${more}` });
  // The base shows no sign of reading its metadata.
  const files = {
    'pyproject.toml': project,
    ...own(7),
    'test_a.py': unit('pass')['test_a.py'].replace('importlib.metadata, ', ''),
  };
  const court = await courtAfterInit(files, { PATH: SYSTEM });
  const judged = async (version) => {
    const tests = {
      'test_b.py': unit(`self.assertEqual(importlib.metadata.version("own"), "${version}")`)['test_a.py'],
    };
    const verdict = await court.judge({ ...own(version, 'MORE = 1\n'), ...tests }, { proof: 'none' });
    return [summary(verdict), court.started.filter(({ command }) => command.includes('-m venv')).length];
  };
  expect(await judged(7)).toEqual(['admitted', 1]);
  expect(await judged(8)).toEqual(['admitted', 2]);
});

test.each([
  [`PYTHONPATH="a b:src" ${PYTHON} -m unittest`, 'unittest'],
  ['make', 'unittest'],
  [`PYTEST_ADDOPTS=-q PYTHONPATH=src ${PYTHON} -m pytest`, 'pytest'],
])("the runner's hook outlasts the variables that `%s` sets", async (run, runner) => {
  const files = { ...unit('import own'), 'src/own.py': '', Makefile: 'test:\n\tPYTHONPATH=src python3 -m unittest\n' };
  await passesOnce(await openCourt({ ...files, 'assay.toml': policy(run, runner) }, { PATH: SYSTEM }));
});

const CASE = unit('pass')['test_a.py'];

test.each([
  ['pytest and a tests.py', { 'tests.py': 'def test_a():\n    pass\n' }],
  ['unittest and files of any name', { 'setup.cfg': '', 'tests/__init__.py': '', 'tests/models.py': CASE }],
  [
    'a reusable Django app',
    {
      'tests/__init__.py': '',
      'tests/settings.py': 'SECRET_KEY = "x"\n',
      'tests/test_a.py':
        'from django.test import SimpleTestCase\nclass A(SimpleTestCase):\n    def test_a(self):\n        pass\n',
    },
  ],
])('init finds the tests of %s', async (_, files) => {
  await passesOnce(await courtAfterInit(files));
});

test("init takes a project's own script, which then goes on after a failure", async () => {
  const { base, context } = await courtAfterInit({
    'setup.cfg': '',
    'tests/cases.py': `${CASE}    def test_0(self):\n        self.fail()\n`,
    'tests/runtests.py': "import unittest\nunittest.main('cases', failfast=True)\n",
  });
  expect(await checkBaseline(base, context)).toMatchObject({ checks: [{ passed: 1, failed: 1 }] });
});

test("tox passes on the runner's hook", async () => {
  const tox = `[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\ncommands = ${PYTHON} -m pytest\n`;
  await passesOnce(
    await openCourt({ ...PYTEST, 'tox.ini': tox, 'assay.toml': policy(`${PYTHON} -m tox -e py`, 'pytest') }),
  );
});

test.each([
  [
    "tox's packages and command",
    {
      'tox.ini':
        '[testenv]\ndeps =\n  -r{toxinidir}/more.txt\n  absent>1\n  py27: mock\ncommands = {envpython} runtests.py {posargs}\n',
      'more.txt': '',
    },
    / -r more.txt 'absent>1'$/,
    'python runtests.py [unittest]',
  ],
  [
    "tox's command, less coverage and its reports",
    {
      'tox.ini':
        '[testenv]\ndeps = absent\ncommands = coverage run -p --source a ./runtests.py --testrunner xmlrunner.Runner -v2\n',
    },
    / absent$/,
    'python ./runtests.py -v2 [unittest]',
  ],
  [
    "a uv workspace's lock",
    {
      'pyproject.toml': '[project]\ndependencies = ["absent"]\n[tool.uv.workspace]\n[tool.pytest.ini_options]',
      'uv.lock': 'name = "absent"\nsource = { registry = "https://index.example/simple" }',
    },
    /uv sync --frozen --all-packages && uv pip install pytest$/,
    'python -m pytest [pytest]',
  ],
  [
    "Poetry's groups",
    { 'pyproject.toml': '[tool.poetry.group.test.dependencies]\nabsent = "^1"' },
    /poetry install --no-interaction --no-root --with test$/,
    'python -m unittest [unittest]',
  ],
  [
    'Django with pytest',
    {
      'requirements.txt': 'absent\npytest-django',
      'manage.py': "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site.settings')",
    },
    /-r requirements.txt pytest$/,
    'python -m pytest [pytest]',
    { DJANGO_SETTINGS_MODULE: 'site.settings' },
  ],
  [
    'the Django settings that a Makefile gives pytest',
    {
      'requirements.txt': 'absent\npytest-django',
      Makefile: 'test:\n\tDJANGO_SETTINGS_MODULE=app.testing pytest\n',
      'app/testing.py': '',
      'test_b.py': 'import django\n',
    },
    /-r requirements.txt pytest$/,
    'python -m pytest [pytest]',
    { DJANGO_SETTINGS_MODULE: 'app.testing' },
  ],
])('init follows %s', async (_, files, run, check, env = {}) => {
  expect(await policyFor({ ...unit('pass'), ...files })).toMatchObject({
    setup: { run: expect.stringMatching(run), env },
    checks: [check],
  });
});

test('an image gets the Python that a uv project pins, and no other text of that file', async () => {
  const files = await filesIn({ '.python-version': '3.12\r\n', 'api/.python-version': '3.11; reboot\n' });
  expect(pythonInImage(files, ['uv']).lines.at(-1)).toMatch(/uv python install 3\.12$/);
  expect(pythonInImage(files, ['pip']).lines).toBeUndefined();
});

test("pip fetches nothing that a package of the host's does without", async () => {
  const version = execFileSync(PYTHON, ['-c', 'import sysconfig; print(sysconfig.get_python_version(), end="")']);
  const metadata = 'Metadata-Version: 2.1\nName: half\nVersion: 1\nRequires-Dist: absent\n';
  const rig = Rig.repo({ ...unit('pass'), 'requirements.txt': 'half\n' });
  const PYTHONUSERBASE = rig.folder('user', {
    [`lib/python${version}/site-packages/half-1.dist-info/METADATA`]: metadata,
  });
  Object.assign(rig.env, { PATH: `${SYSTEM}:${dirname(process.execPath)}`, PYTHONUSERBASE });
  await rig.ok('init');
  expect(rig.read('assay.toml')).toContain('pip install --no-deps half"');
});

test("what only CI installs is installed if the tests use it, and never the project's own release", async () => {
  const install = 'pip install -U pip sums "Absent-Helper>=2" absent-uploader pytest-asyncio pytest-absent';
  const { setup } = await policyFor({
    '.github/workflows/ci.yml': `jobs:\r\n  test:\r\n    steps:\r\n      - run: ${install}\r\n`,
    'sums.py': '',
    'test_a.py': 'import absent_helper\nimport pytest\nimport sums\n\n@pytest.mark.asyncio\nasync def test_a(): pass\n',
  });
  expect(setup.run).toMatch(/pip install pytest absent-helper pytest-asyncio$/);
});
