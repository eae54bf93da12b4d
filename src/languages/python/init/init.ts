import { posix } from 'node:path';
import { folderOf, inFolder } from '../../../util/shell.ts';
import { WORKDIR } from '../../shared/places.ts';
import type { PlannedCheck, ProjectFiles, SetupPlan } from '../../shared/setup-plan.ts';
import { findEnvironment } from './environment.ts';
import { preCommitHooks, toolsFor } from './linters.ts';
import { findNeeds } from './requirements.ts';
import { findSuite, findTests } from './tests.ts';
import { toxEnvironments } from './tox.ts';
import { installedOnlyByCi } from './unlisted.ts';

const MANIFESTS = '{pyproject.toml,setup.py,setup.cfg,requirements*.txt}';
/** A manifest in one of these does not make the folder another project. */
const OWN_FOLDERS = /(^|\/)(tests?|testing|src)$/;

export function planPython(checkout: ProjectFiles, isOthers: boolean): SetupPlan | undefined {
  const isProject = checkout.find(MANIFESTS, 'pytest.ini', 'tox.ini', 'manage.py').length > 0;
  const nested = checkout
    .find(`*/**/${MANIFESTS}`)
    .map(posix.dirname)
    .filter((folder) => !OWN_FOLDERS.test(folder));
  const isWorkspace = /^\[tool\.uv\.workspace\]/m.test(checkout.read('pyproject.toml'));
  const isOwn = (path: string) => isWorkspace || !nested.some((folder) => path.startsWith(`${folder}/`));
  const tests = findTests(checkout, isOwn);
  const hasCode = checkout.find('**/*.py').some(isOwn);
  if (!hasCode || (isOthers && !isProject) || (tests.length === 0 && !isProject)) return undefined;

  const environments = toxEnvironments(checkout);
  const tox = environments.find(({ name }) => name === '');
  const suite = findSuite(checkout, tests, tox);
  const needs = findNeeds(checkout, [...new Set([...suite.needs, ...installedOnlyByCi(checkout, tests)])], tox);
  const environment = findEnvironment(checkout, needs);
  const check = { name: 'test', run: suite.run(environment.python), runner: suite.runner };
  const hooks = preCommitHooks(checkout);
  const listed = [
    ...hooks.map(({ requirement }) => requirement),
    ...environments.flatMap(({ deps }) => deps),
    ...needs.all,
  ];
  return {
    found: suite.found + environment.found,
    checks: tests.length === 0 ? [] : isWorkspace ? inMembers(checkout, check, tests, nested) : [check],
    first: check,
    install: environment.install,
    path: environment.path,
    env: {
      ...tox?.env,
      ...environment.env,
      ...suite.env,
      // Else an installed copy of the project would be tested in place of the tree.
      ...(checkout.find('src/**/*.py').length > 0 && { PYTHONPATH: `${WORKDIR}/src` }),
    },
    scripts: [...environments, ...hooks],
    toolsFor: (commands) => toolsFor(commands, environment, listed, needs.inputs),
  };
}

/** Each member has settings of its own, and often a `tests` package that another's would clash with. */
function inMembers(checkout: ProjectFiles, check: PlannedCheck, tests: string[], members: string[]): PlannedCheck[] {
  const homes = tests.map((path) => members.find((folder) => path.startsWith(`${folder}/`)) ?? '.');
  const isOneSuite = checkout.mentions(/^\[(tool\.)?pytest\b/m, 'pyproject.toml', '{,.}pytest.{ini,toml}', 'tox.ini');
  if (isOneSuite || homes.includes('.') || check.runner !== 'pytest' || folderOf(check.run) !== '.') return [check];
  return [...new Set(homes)].map((folder) => ({ ...check, name: folder, run: inFolder(folder, check.run) }));
}
