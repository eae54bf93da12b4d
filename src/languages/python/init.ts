import { spawnSync } from 'node:child_process';
import { isInside } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { WORKDIR } from '../shared/places.ts';
import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';
import { findNeeds, type PythonNeeds } from './requirements.ts';

const INTERPRETERS = ['python3', 'python', '/usr/bin/python3'];
/** Listed beside a project's test requirements, but not needed to run its tests. */
const PEOPLES_TOOLS =
  /^(ruff|mypy|pyright|black|isort|flake8|pylint|pre-commit|tox|nox|twine|build|wheel|sphinx|mkdocs|ipython|types-)/i;
// pytest itself depends on `packaging`.
const IS_SATISFIED = `
import json, platform, sys
from importlib.metadata import version
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
python, requirements = json.load(sys.stdin)
needed = [each for each in map(Requirement, requirements) if not each.marker or each.marker.evaluate()]
sys.exit(not (SpecifierSet(python).contains(platform.python_version(), True)
    and all(each.specifier.contains(version(each.name), True) for each in needed)))`;

export function planPython(checkout: ProjectFiles, isOthers: boolean): SetupPlan | undefined {
  const isProject =
    checkout.find('pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'requirements*.txt').length > 0;
  const tests = checkout.find('**/test_*.py', '**/*_test.py');
  if (tests.length === 0 || (isOthers && !isProject)) return undefined;
  const needs = findNeeds(checkout);
  const python =
    needs.generated.length === 0 ? INTERPRETERS.find((name) => satisfies(name, needs, checkout.root)) : undefined;
  const plan: SetupPlan = {
    found: python ? `pytest, with the packages that ${python} has` : 'pytest',
    checks: [{ name: 'test', run: `${python ?? 'python'} -m pytest`, runner: 'pytest' }],
    // Else an installed copy of the project would be tested in place of the tree.
    env: checkout.find('src/**/*.py').length > 0 ? { PYTHONPATH: `${WORKDIR}/src` } : undefined,
  };
  if (python) return plan;
  const run = ['python3 -m venv .venv', `.venv/bin/pip install ${needs.pipArguments.join(' ')}`];
  return {
    ...plan,
    install: { run, inputs: needs.inputs, outputs: ['.venv', ...needs.generated] },
    path: ['.venv/bin'],
  };
}

function satisfies(name: string, { python, requirements }: PythonNeeds, root: string): boolean {
  const program = findProgram(name);
  // No sandbox sees an environment inside the checkout.
  if (!program || isInside(program, root)) return false;
  const input = JSON.stringify([python, requirements.filter((each) => !PEOPLES_TOOLS.test(each))]);
  // Away from the checkout, and deaf to PYTHONPATH, it can import none of the project's code.
  return spawnSync(program, ['-E', '-c', IS_SATISFIED], { cwd: '/', input }).status === 0;
}
