import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Installation, Language } from '../language.ts';
import { entriesIn } from './manifests/declared.ts';
import { isProduct, rivalOf, shadowsIn } from './modules.ts';
import { runners } from './runners.ts';

const VENV_PARTS = 'bin lib lib64 include share pyvenv.cfg'.split(' ');
const IMPORT = /^\s*(?:from|import)\s+\.?([\w.]+)/gm;

export const python = {
  endings: ['py'],
  manifests: [
    '{uv,poetry,pdm,pixi,Pipfile}.lock',
    '{pyproject.toml,setup.cfg,Pipfile,uv.toml,poetry.toml,pip.conf,pylock*.toml}',
    '{*requirements*,constraints*}.{txt,in}',
    'requirements/*.{txt,in}',
  ],
  settings: [
    '{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,tox.toml,noxfile.py,.coveragerc,pyvenv.cfg}',
    '/.python-version',
  ],
  loaded: ['{conftest,sitecustomize,usercustomize}{,.py,.*.so,.so}', '*.{pth,pyc}', '__pycache__'],
  tests: ['test_*.py', '*_test.py', 'conftest.py'],
  habits: ['tests.py', '/test.py'],
  hasSpecFolder: true,
  rank: 2,
  marker: ['pyproject.toml', 'setup.{py,cfg}', 'pytest.ini', 'requirements*.txt', 'manage.py', 'tox.ini'],
  detect: async (files, isOthers) => (await import('./init/init.ts')).planPython(files, isOthers),
  linters: /^(ruff( format)?|black|isort|flake8|pylint|pyflakes|pycodestyle|mypy|pyright|ty check)( |$)/,
  checkOnly: [
    [/^(ruff format|black|isort)(?!.*--check)/, '$& --check'],
    // It alone would read the packages that setup installed.
    [/^flake8(?!.*--extend-exclude)/, '$& --extend-exclude=.venv,.assay'],
  ],
  launchers: /uvx|pipx run|(uv|poetry|pdm|pipenv|hatch) run|python3? -m/,
  actions: [
    [/\/ruff-action@/, ({ args = 'check', src = '.' }) => `ruff ${args} ${src}`],
    [/^psf\/black@/, ({ options = '', src = '.' }) => `black ${options} ${src}`],
  ],
  isProduct,
  doctest: /^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'''|```|$)).*)*/,
  breakable: /\.py$(?<!(^|\/)(setup|noxfile)\.py)/,
  // Inside a package, setup.py is a module like any other.
  isManifest: (path, { before, isTest }) =>
    path === 'setup.py' ||
    (path.endsWith('/setup.py') && !isTest(path) && !before.has(path.replace(/setup\.py$/, '__init__.py'))),
  fields: [
    { file: /\/pyproject\.toml$/, load: async () => (await import('./manifests/project.ts')).readPyproject },
    { file: /\/setup\.cfg$/, load: async () => (await import('./manifests/project.ts')).readSetupCfg },
    { file: /\/setup\.py$/, load: async () => (await import('./manifests/project.ts')).readSetupPy },
    { file: /\/(uv|poetry)\.lock$/, load: async () => (await import('./manifests/locks.ts')).readLock },
    {
      file: /\.(txt|in)$(?<=(requirements|constraints).*)/,
      load: async () => (await import('./manifests/requirements.ts')).readRequirements,
    },
  ],
  installed: ['{site-packages,*.dist-info,*.egg-info}'],
  clutter: ['__pycache__/', '*.pyc', '.pytest_cache/'],
  loadedFromFixtures: /conftest\.py$/,
  loading: {
    wrappers: /^(uv|poetry|pdm)$/,
    interpreters: /^(python[\d.]*|coverage)$/,
    readers: /^(ruff|black|isort|flake8|pylint|pyflakes|mypy|pyright|bandit|compileall|py_compile|cythonize|pip3?)$/,
    takesModules: /^py\.?test -p$/,
    entries: { file: /(^|\/)(pyproject\.toml|setup\.cfg)$/, namedIn: entriesIn },
    variables: /^PYTEST_PLUGINS=/,
    settings: /(^|\/)(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|conftest\.py)$/,
    endings: ['.py', '/__init__.py', '/__main__.py'],
    otherStem: (name) => name.replace(/(?<=\w)\.(?=\w)/g, '/'),
    isScript: (path, text) => path.endsWith('.py') || /^#!.*python/.test(text),
    importsIn: (path, text) =>
      path.endsWith('.py') ? [...text.matchAll(IMPORT)].map(([, name = '']) => name.replaceAll('.', '/')) : [],
    moduleEnding: /(?:\/__init__)?\.py$/,
    packageFile: '__init__.py',
    rivalOf,
    shadows: shadowsIn,
  },
  migrations: [['alembic.ini', 'python3 -m alembic upgrade head']],
  toolchain: {
    image: async (files, words) => (await import('./image.ts')).pythonInImage(files, words),
    programs: ['python', 'python3', 'pytest', 'uv', 'poetry'],
    versions: [[/^python[\d.]*$/], [/^(pytest|pip3?|uv|poetry|tox|nox)$/, 'python3']],
    questions: [[/^python[\d.]*$/, ['-I', '-c', 'import sys; print(sys.executable); print(sys.version.split()[0])']]],
    managers: { pyenv: 'PYENV_ROOT' },
    pin: { program: 'python3', files: ['.python-version'], toolName: /^python$/, followedBy: /\/shims\/|\buv / },
    variables: ['PYENV_VERSION'],
    certificates: ['REQUESTS_CA_BUNDLE'],
    env: { modules: { PYTHONDONTWRITEBYTECODE: '1' } },
    etc: { named: /^python/ },
    installationOf({ prefix, folder }) {
      if (!existsSync(join(prefix, 'pyvenv.cfg'))) return undefined;
      const base = /^home\s*=\s*(.*\S)/m.exec(readFileSync(join(prefix, 'pyvenv.cfg'), 'utf8'))?.[1];
      return {
        prefix,
        parts: VENV_PARTS,
        programs: [join(folder, 'python'), ...(base ? [join(base, 'python3')] : [])],
      };
    },
    // Where `pip install --user` puts packages, and uv its Pythons.
    userPackages(): Installation[] {
      const { PYTHONUSERBASE = join(homedir(), '.local') } = process.env;
      const prefix = join(PYTHONUSERBASE, 'lib');
      const parts = existsSync(prefix) ? readdirSync(prefix).filter((name) => /^python\d/.test(name)) : [];
      const { XDG_DATA_HOME = join(homedir(), '.local/share') } = process.env;
      const { UV_PYTHON_INSTALL_DIR = join(XDG_DATA_HOME, 'uv/python') } = process.env;
      return [
        { prefix, parts, env: parts.length > 0 ? { PYTHONUSERBASE } : undefined },
        ...(existsSync(UV_PYTHON_INSTALL_DIR)
          ? [{ prefix: '/', parts: [UV_PYTHON_INSTALL_DIR], env: { UV_PYTHON_INSTALL_DIR } }]
          : []),
      ];
    },
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: {
      folders: /(^|\/)\.?venv(\/|$)/,
      fetches: /^[\s{]*\S*(python3? -m venv|(python3? -m )?pip3? install)\b/,
      manifests: /requirements.*\.txt$/,
      linking: {
        command: / -e '?\.|\b(uv sync|poetry install)\b/,
        version: /^(__version__|VERSION|version) *(:.*)?= *["'].*/gm,
        scripts: /(^|\/)(setup|(\w+_)?build)\.py$/,
      },
      // A path that pip would copy.
      usesSource: /(?<!-e )(?<=^|\s)'?(\.\.?(\/|\[|\s|$)|\w+\/\s)/,
    },
  },
  runners,
  failures: { incidental: /pytest-\d+/ },
  underTest:
    /\bPYTEST_(CURRENT_TEST|VERSION)\b|["'](_?pytest|unittest)["'] (not )?in sys\.(modules|argv)|sys\.modules\.get\(["']_?pytest/,
  syntax: {
    title: 'Python',
    grammars: { '.py': 'python' },
    outline: async () => (await import('./outline.ts')).outlinePython,
    assertions: async () => (await import('./alter.ts')).readPython,
    mutation: async () => (await import('./mutants.ts')).rules,
    shapes: async () => (await import('./shapes.ts')).shapes,
    skips:
      /\.(skip(if|Unless|Test)|xfail|importorskip)\b|@(skip|xfail)|\b(skip|xfail|importorskip)\(|\b(SkipTest|expectedFailure)\b/,
    sharesProcess: () => true,
  },
} satisfies Language;
