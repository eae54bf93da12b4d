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
const PYTEST_STYLE = /^((async )?def test_|(import|from) pytest\b|class Test\w*(\((object)?\))?:)/m;
/** Python, or coverage with its options, which no check reads. */
const STARTER = /^((python3? -m )?coverage run( --(source|include|omit|rcfile) \S+| -(?!m )\S+)*|python3?)(?= )/;
/** It only writes a report for CI, and goes past the hook. */
const XML_RUNNER = / --testrunner[ =]xmlrunner\S*/;

export function findSuite(checkout: ProjectFiles, tests: string[], tox?: ToxEnvironment): Suite {
  const says = (pattern: RegExp) => tests.some((path) => pattern.test(checkout.read(path)));
  const isConfigured = checkout.find('{,.}pytest.{ini,toml}', '**/conftest.py').length > 0;
  const usesPytest = isConfigured || checkout.mentions(/\bpy\.?test\b/, ...SETTINGS) || says(PYTEST_STYLE);
  const manage = checkout.find('manage.py', '*/manage.py').find((path) => /django/i.test(checkout.read(path)));
  const isAside = manage !== undefined && /^(examples?|demo|sandbox)/.test(manage);
  const ofTox = tox?.commands.find((command) => /-m unittest|django|manage\.py|runtests\.py/.test(command));

  if (ofTox && !usesPytest) {
    const run = (python: string) => ofTox.replace(STARTER, python).replace(XML_RUNNER, '');
    return { found: 'unittest, as tox runs it', runner: 'unittest', run, needs: [] };
  }
  if (manage && !isAside) return djangoSuite(checkout, manage, usesPytest);
  if (usesPytest || !says(/\bunittest\b/)) return pytest();
  return {
    found: 'unittest',
    runner: 'unittest',
    run: (python) => `${python} -m unittest${discovery(checkout, tests)}`,
    needs: [],
  };
}

function pytest(folder = '.'): Suite {
  return {
    found: 'pytest',
    runner: 'pytest',
    run: (python) => inFolder(folder, `${python} -m pytest`),
    needs: ['pytest'],
  };
}

function djangoSuite(checkout: ProjectFiles, manage: string, usesPytest: boolean): Suite {
  const folder = posix.dirname(manage);
  if (!usesPytest || !checkout.mentions(/pytest[-_]django/i, ...SETTINGS, 'Pipfile')) {
    const run = (python: string) => inFolder(folder, `${python} manage.py test`);
    return { found: 'Django', runner: 'unittest', run, needs: ['django'] };
  }
  const isSet = checkout.mentions(
    /DJANGO_SETTINGS_MODULE|--ds\b/,
    '{,*/}{pytest.ini,tox.ini,setup.cfg,pyproject.toml,conftest.py}',
  );
  const module = /DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)/.exec(checkout.read(manage))?.[1];
  if (isSet || !module) return { ...pytest(), found: 'Django with pytest' };
  return { ...pytest(folder), found: 'Django with pytest', env: { DJANGO_SETTINGS_MODULE: module } };
}

/** unittest looks only in packages, and only for `test*.py`. */
function discovery(checkout: ProjectFiles, tests: string[]): string {
  const [folder = '.'] = tests.map(posix.dirname).sort((a, b) => a.length - b.length);
  const [top = ''] = folder.split('/');
  const isReached = folder === '.' || [top, folder].every((each) => checkout.has(`${each}/__init__.py`));
  const start = isReached ? '' : ` -s ${shellWord(top === 'src' ? top : folder)}`;
  const pattern = tests.some((path) => posix.basename(path).startsWith('test')) ? '' : " -p '*_test.py'";
  return start || pattern ? ` discover${start}${pattern}` : '';
}
