// Where the packages come from: the project's own manager, the user's Python, or pip.
import { findProgram } from '../../../util/programs.ts';
import { shellWord } from '../../../util/shell.ts';
import { TOOLS_FOLDER } from '../../shared/places.ts';
import type { ProjectFiles, SetupPlan } from '../../shared/setup-plan.ts';
import { INTERPRETERS, satisfies } from './host.ts';
import { nameOf, type PythonNeeds } from './requirements.ts';

export interface Environment extends Pick<SetupPlan, 'install' | 'path' | 'env'> {
  /** Completes "pytest…" for a person. */
  found: string;
  python: string;
  /** The commands that add these packages to it. */
  add(packages: string[]): string[];
  has(name: string): boolean;
}

const PIP = '.venv/bin/pip install';
const pipAdd = (packages: string[]) => [`${PIP} ${packages.map(shellWord).join(' ')}`];
const borrowing = (python: string, ...flags: string[]) =>
  [python, '-m venv --system-site-packages', ...flags, '.venv'].join(' ');

export function findEnvironment(checkout: ProjectFiles, needs: PythonNeeds): Environment {
  const { manager } = needs;
  if (manager && findProgram(manager)) return managed(checkout, manager, needs);
  const { python, requirements, mustBeInstalled } = needs;
  const wanted = {
    python,
    requirements: [...requirements, ...(mustBeInstalled ? ['pip'] : [])],
    isBase: mustBeInstalled,
  };
  const host = INTERPRETERS.find((name) => satisfies(name, wanted, checkout.root));
  if (host) return borrowed(checkout, host, needs);
  if (manager) return managed(checkout, manager, needs);
  const has = (name: string) => needs.requirements.some((each) => nameOf(each) === name);
  return { ...inVenv(['python3 -m venv .venv', ...pipAdd(needs.pipArguments)], needs), found: '', add: pipAdd, has };
}

function inVenv(run: string[], { inputs, generated }: PythonNeeds) {
  return { python: 'python', install: { run, inputs, outputs: ['.venv', ...generated] }, path: ['.venv/bin'] };
}

/** pip fetches nothing that this Python has. On another machine, or for a task that adds a package, it fetches the rest. */
function borrowed(checkout: ProjectFiles, python: string, needs: PythonNeeds): Environment {
  const { isInstallable, mustBeInstalled, listed, requirements } = needs;
  const has = (wanted: string[]) =>
    satisfies(python, { python: '', requirements: wanted, isBase: true, isDeep: true }, checkout.root);
  const common = { found: `, with the packages that ${python} has`, has: (name: string) => Boolean(findProgram(name)) };
  if (!mustBeInstalled && !((isInstallable || listed.length > 0) && has(['pip'])))
    return { ...common, python, add: (packages) => [borrowing(python), ...pipAdd(packages)] };

  const add = (words: string[]) => [`.venv/bin/python -m pip install ${words.map(shellWord).join(' ')}`];
  // Its lists may also hold what no test needs, such as a linter or a folder to build, which is not worth a download.
  const isComplete =
    has([...listed, ...requirements]) &&
    !needs.inputs.some((path) => /^(-e |--editable|\.)/m.test(checkout.read(path)));
  const packages = isComplete
    ? needs.packageArguments
    : [...(has(requirements) ? [] : ['--no-deps']), ...new Set(requirements)];
  const [itself = ''] = add([
    ...(isComplete ? [] : ['--no-deps']),
    has(needs.buildRequirements) ? '--no-build-isolation' : '--retries=1',
    ...needs.editable,
  ]);
  const run = [
    borrowing(python, '--without-pip'),
    ...(packages.length > 0 ? add(packages) : []),
    // A new test may read its metadata. Until one does, a project that cannot be built is still tested.
    ...(isInstallable ? [mustBeInstalled ? itself : `{ ${itself} || true; }`] : []),
  ];
  return { ...common, ...inVenv(run, needs), add };
}

function managed(checkout: ProjectFiles, manager: 'uv' | 'poetry', needs: PythonNeeds): Environment {
  const lockFile = `${manager}.lock`;
  const lock = checkout.read(lockFile);
  const has = (name: string) =>
    lock ? lock.includes(`name = "${name}"`) : needs.requirements.map(nameOf).includes(name);
  const add =
    manager === 'uv' ? (packages: string[]) => [`uv pip install ${packages.map(shellWord).join(' ')}`] : pipAdd;
  const own = `${TOOLS_FOLDER}/${manager}`;
  const missing = needs.ofRunner.filter((name) => !has(name));
  const run = [
    `{ command -v ${manager} || { python3 -m venv ${own} && ${own}/bin/pip install ${manager}; }; }`,
    (manager === 'uv' ? uvSync(needs, lock !== '') : poetryInstall(needs)).map(shellWord).join(' '),
    ...(missing.length > 0 ? add(missing) : []),
  ];
  const inputs = [
    ...checkout.find(lockFile, `${manager}.toml`, '.python-version'),
    `${needs.isWorkspace ? '**/' : ''}pyproject.toml`,
  ];
  // A lock file names where each package comes from, whatever registry is set.
  const indexes = checkout.read('pyproject.toml').match(/^\[\[tool\.(poetry\.source|uv\.index)\]\][^[]*/gm) ?? [];
  const sources = [
    ...[lock, ...indexes].join('\n').matchAll(/\b(?:url|registry) = "https?:\/\/(?:[^/@"]*@)?([\w.-]+(?::\d+)?)[/"]/g),
  ];
  const hosts = [...new Set(sources.map(([, host = '']) => host))];
  const env: Environment['env'] =
    manager === 'uv' ? { UV_NO_SYNC: '1', UV_PYTHON_DOWNLOADS: 'never' } : { POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
  const install = { run, inputs, outputs: ['.venv', own, ...needs.generated], hosts };
  return { found: `, with ${manager}`, python: 'python', install, path: ['.venv/bin', `${own}/bin`], env, add, has };
}

function uvSync({ extras, group, isWorkspace }: PythonNeeds, isLocked: boolean): string[] {
  return [
    ...['uv', 'sync', ...(isLocked ? ['--frozen'] : []), ...(isWorkspace ? ['--all-packages'] : [])],
    ...extras.flatMap((extra) => ['--extra', extra]),
    ...(group && group !== 'dev' ? ['--group', group] : []),
  ];
}

function poetryInstall({ extras, group, isPackage }: PythonNeeds): string[] {
  return [
    ...['poetry', 'install', '--no-interaction', ...(isPackage ? [] : ['--no-root'])],
    ...extras.flatMap((extra) => ['--extras', extra]),
    ...(group && group !== 'dev' ? ['--with', group] : []),
  ];
}
