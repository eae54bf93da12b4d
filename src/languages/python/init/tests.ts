import { posix } from 'node:path';
import { inFolder, shellWord } from '../../../util/shell.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import type { ToxEnvironment } from './tox.ts';

export interface Suite {
  found: string;
  runner: 'pytest' | 'unittest';
  /** The command, given the Python that is to run it. */
  run(python: string): string;
  env?: Record<string, string>;
  /** Packages that it needs, whether or not the project lists them. */
  needs: string[];
}

const SETTINGS = ['pyproject.toml', 'setup.{py,cfg}', 'tox.ini', 'Makefile', '{,*/}*requirements*.txt', 'requirements'];
const PYTEST_STYLE = /^((async )?def test_|class Test\w*(\((object)?\))?:)/m;
const PYTEST_SETTINGS = '{,*/}{pytest.ini,.pytest.ini,pytest.toml,tox.ini,setup.cfg,pyproject.toml,conftest.py}';
const USUAL_NAMES = ['**/test_*.py', '**/*_test.py'];
/** Where a project says how it starts its tests. */
const RECIPES = [
  'tox.ini',
  '[Mm]akefile',
  '[Jj]ustfile',
  'noxfile.py',
  '.github/workflows/*',
  '.gitlab-ci.yml',
  '.travis.yml',
];
/** Python, or coverage with its options, which no check reads. */
const STARTER = /^((python3? -m )?coverage run( --(source|include|omit|rcfile) \S+| -(?!m )\S+)*|python3?)(?= )/;
/** It only writes a report for CI, and goes past the hook. */
const XML_RUNNER = / --testrunner[ =]xmlrunner\S*/;

/** Those with a usual name, or else those in the tests' folder that hold a test. */
export function findTests(checkout: ProjectFiles, isOwn: (path: string) => boolean): string[] {
  const named = checkout.find(...USUAL_NAMES, '**/tests.py', 'test.py').filter(isOwn);
  const holdsTest = (path: string) => /^\s*(async )?def test/m.test(checkout.read(path));
  return named.length > 0 ? named : checkout.find('{test,tests}/**/*.py').filter(isOwn).filter(holdsTest);
}

export function findSuite(checkout: ProjectFiles, tests: string[], tox?: ToxEnvironment): Suite {
  const says = (pattern: RegExp) => tests.some((path) => pattern.test(checkout.read(path)));
  const isConfigured = checkout.find('{,.}pytest.{ini,toml}', '**/conftest.py').length > 0;
  const namesPytest =
    isConfigured || checkout.mentions(/\bpy\.?test\b/, ...SETTINGS) || says(/^(import|from) pytest\b/m);
  const usesPytest = namesPytest || says(PYTEST_STYLE);
  const manage = checkout.find('manage.py', '*/manage.py').find((path) => /django/i.test(checkout.read(path)));
  const isAside = manage !== undefined && /^(examples?|demo|sandbox)/.test(manage);
  const ofTox = tox?.commands.find((command) => /-m unittest|django|manage\.py|runtests\.py/.test(command));
  const script = checkout
    .find('{,test/,tests/}{runtests,run_tests,run-tests}.py')
    .find((path) => /\b(django|unittest)\b/.test(checkout.read(path)));
  const settings = says(/^(from|import) (django|rest_framework)\b/m) ? djangoSettings(checkout) : undefined;

  if (ofTox && !usesPytest)
    return unittest('unittest, as tox runs it', (python) => ofTox.replace(STARTER, python).replace(XML_RUNNER, ''));
  if (manage && !isAside) return djangoSuite(checkout, manage, usesPytest);
  if (script && !namesPytest) return unittest(`unittest, by ${script}`, (python) => `${python} ${script}`);
  if (settings && !usesPytest)
    return { ...unittest('Django', (python) => `${python} -m django test --settings=${settings}`), needs: ['django'] };
  if (!usesPytest && says(/\bunittest\b/))
    return unittest('unittest', (python) => `${python} -m unittest${discovery(checkout, tests)}`);
  const env = settings && !setsDjango(checkout) ? { DJANGO_SETTINGS_MODULE: settings } : undefined;
  return { ...pytest('.', otherNames(checkout, tests)), env };
}

function unittest(found: string, run: Suite['run']): Suite {
  return { found, runner: 'unittest', run, needs: [] };
}

function pytest(folder = '.', flags = ''): Suite {
  return {
    found: 'pytest',
    runner: 'pytest',
    run: (python) => inFolder(folder, `${python} -m pytest${flags}`),
    needs: ['pytest'],
  };
}

/** pytest would find no test in `tests.py`, or in `tests/models.py`. */
function otherNames(checkout: ProjectFiles, tests: string[]): string {
  const usual = new Set(checkout.find(...USUAL_NAMES));
  if (tests.length === 0 || tests.some((path) => usual.has(path)) || checkout.mentions(/python_files/, PYTEST_SETTINGS))
    return '';
  const globs = tests.map((path) => /(?<=^|\/)tests?\.py$/.exec(path)?.[0] ?? `${posix.dirname(path)}/*.py`);
  return ` -o ${shellWord(`python_files=test_*.py *_test.py ${[...new Set(globs)].join(' ')}`)}`;
}

function setsDjango(checkout: ProjectFiles): boolean {
  return checkout.mentions(/DJANGO_SETTINGS_MODULE|--ds\b|settings\.configure\(/, PYTEST_SETTINGS);
}

/** Those of a reusable app, which has no manage.py. */
function djangoSettings(checkout: ProjectFiles): string | undefined {
  const recipes = checkout.find(...RECIPES).map(checkout.read);
  const named = [...recipes.join('\n').matchAll(/(?:DJANGO_SETTINGS_MODULE|--settings|--ds)["' =:]+([\w.]+)/g)];
  const modules = [...named.map(([, name = '']) => name), 'tests.settings', 'test_settings', 'tests.test_settings'];
  return modules.find((name) => checkout.find(`${name.replaceAll('.', '/')}{.py,/__init__.py}`).length > 0);
}

function djangoSuite(checkout: ProjectFiles, manage: string, usesPytest: boolean): Suite {
  const folder = posix.dirname(manage);
  if (!usesPytest || !checkout.mentions(/pytest[-_]django/i, ...SETTINGS, 'Pipfile')) {
    return { ...unittest('Django', (python) => inFolder(folder, `${python} manage.py test`)), needs: ['django'] };
  }
  const module = /DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)/.exec(checkout.read(manage))?.[1];
  if (setsDjango(checkout) || !module) return { ...pytest(), found: 'Django with pytest' };
  return { ...pytest(folder), found: 'Django with pytest', env: { DJANGO_SETTINGS_MODULE: module } };
}

/** unittest looks only in packages, and only for `test*.py`. */
function discovery(checkout: ProjectFiles, tests: string[]): string {
  const [folder = '.'] = tests.map(posix.dirname).sort((a, b) => a.length - b.length);
  const [top = ''] = folder.split('/');
  const isReached = folder === '.' || [top, folder].every((each) => checkout.has(`${each}/__init__.py`));
  const isUsual = tests.some((path) => posix.basename(path).startsWith('test'));
  const glob = tests.some((path) => path.endsWith('_test.py')) ? '*_test.py' : '*.py';
  const pattern = isUsual ? '' : ` -p '${glob}'`;
  // Files of any name are loaded only from the tests' own folder.
  if (isReached && !isUsual && glob === '*.py') return ` discover -s ${top} -t .${pattern}`;
  const start = isReached ? '' : ` -s ${shellWord(top === 'src' ? top : folder)}`;
  return start || pattern ? ` discover${start}${pattern}` : '';
}
