import { posix } from 'node:path';
import * as z from 'zod/mini';
import { parseToml } from '../../../util/toml.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import type { ToxEnvironment } from './tox.ts';

/** What the tests need, as far as it can be read without running the project's code. */
export interface PythonNeeds {
  /** In the form of PEP 508. */
  requirements: string[];
  ofRunner: string[];
  /** Those of every group, needed or not. */
  all: string[];
  python: string;
  /** The arguments with which pip installs all that. */
  pipArguments: string[];
  /** Those for the packages alone, and those for the project alone. */
  packageArguments: string[];
  editable: string[];
  /** All that the project lists for its tests, people's tools too. */
  listed: string[];
  isInstallable: boolean;
  inputs: string[];
  /** Files that installing the project writes into its source. */
  generated: string[];
  /** Its source on the path is not enough. */
  mustBeInstalled: boolean;
  buildRequirements: string[];
  manager?: 'uv' | 'poetry';
  /** The project's lists of what its tests need. */
  extras: string[];
  group: string;
  isWorkspace: boolean;
  /** It has a package of its own name, without which Poetry cannot install it. */
  isPackage: boolean;
}

const GROUPS = ['test', 'tests', 'testing', 'dev'];
/** Listed beside a project's test requirements, but not needed to run its tests. */
const PEOPLES_TOOLS =
  /^(ruff|mypy|pyright|black|isort|flake8|pylint|pre-commit|tox|nox|twine|build|wheel|sphinx|mkdocs|ipython|types-)/i;
/** What a build backend asks for once it is at work. */
const BUILDS_WITH: Record<string, string> = { setuptools: 'wheel', hatchling: 'editables' };
const VERSION_FILE = /^(?:.*\.)?(?:write_to|version[_-]file) *= *["'](.+?)["']/gm;
/** An editable install leaves each compiled extension beside its source. */
const COMPILES = /ext[-_]modules|rust_extensions|\bmaturin\b/;
const BUILT = '**/*.so';
/** Code that reads a package's metadata, and programs, plugins or extensions that only an install provides. */
const NEEDS_INSTALL =
  /importlib[._]metadata|from importlib import .*metadata|pkg_resources|entry[-_]points|\.scripts\]|console_scripts|ext_modules/;
const text = z.catch(z.string(), '');
const loose = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.prefault(z.object(shape), {} as z.input<z.ZodMiniObject<Shape>>);
const entries = z.catch(z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])), []);
const groups = z.catch(z.record(z.string(), entries), {});
const names = z.catch(z.record(z.string(), z.unknown()), {});
const pyproject = z.object({
  'build-system': z.optional(z.object({ requires: z.catch(z.array(z.string()), []) })),
  'dependency-groups': groups,
  project: loose({ name: text, 'requires-python': text, dependencies: entries, 'optional-dependencies': groups }),
  tool: loose({
    poetry: loose({
      name: text,
      packages: z.optional(z.unknown()),
      dependencies: names,
      'dev-dependencies': names,
      group: z.catch(z.record(z.string(), z.object({ dependencies: names })), {}),
    }),
  }),
});
type Pyproject = z.output<typeof pyproject>;

export function nameOf(requirement: string): string {
  return /^[\w.-]*/.exec(requirement)?.[0].toLowerCase() ?? '';
}

/** `ofRunner` are the packages that the test command needs. */
export function findNeeds(checkout: ProjectFiles, ofRunner: string[], tox?: ToxEnvironment): PythonNeeds {
  const source = checkout.read('pyproject.toml');
  const document = parseToml(Buffer.from(source), 'pyproject.toml', pyproject);
  const { project, tool, 'build-system': builder, 'dependency-groups': allGroups } = document;
  const optional = project['optional-dependencies'];
  const extras = tox?.extras.length ? tox.extras : GROUPS.filter((name) => optional[name]).slice(0, 1);
  const declared = [
    ...[project.dependencies, ...extras.map((extra) => optional[extra])].flatMap((list) => expand(list, {})),
    ...Object.keys(tool.poetry.dependencies).filter((name) => name !== 'python'),
    ...setuptoolsRequirements(checkout),
  ];
  const { group, grouped } = groupRequirements(document, extras[0]);
  const ofTox = tox?.deps.filter((line) => /^\w/.test(line)) ?? [];
  const files = [
    ...new Set([...requirementFiles(checkout), ...(tox?.deps.flatMap(includedBy) ?? []).map(posix.normalize)]),
  ];
  const read = new Set<string>();
  const listed = [...declared, ...grouped, ...ofTox, ...files.flatMap((file) => requirementsIn(checkout, file, read))];
  const installable = Boolean(builder) || checkout.has('setup.py');
  const editable = ['-e', extras.length > 0 ? `.[${extras}]` : '.'];
  const generated = [
    ...[...source.matchAll(VERSION_FILE)].flatMap(([, path = '']) => (checkout.has(path) ? [] : path)),
    ...(checkout.mentions(COMPILES, 'setup.py', 'pyproject.toml') && checkout.find(BUILT).length === 0 ? [BUILT] : []),
  ];
  const unlisted = ofRunner.filter((name) => name === 'pytest' || !listed.map(nameOf).includes(name));
  const stem = (project.name || tool.poetry.name).replace(/[-.]/g, '_').toLowerCase();
  const others = [...files.flatMap((file) => ['-r', file]), ...new Set([...grouped, ...ofTox, ...unlisted])];
  const isOthers = (each: string) => nameOf(each) !== nameOf(project.name);
  return {
    requirements: [...ofRunner, ...listed].filter((each) => isOthers(each) && !PEOPLES_TOOLS.test(each)),
    ofRunner,
    all: [...listed, ...Object.values({ ...optional, ...allGroups }).flatMap((list) => expand(list, {}))],
    python: project['requires-python'],
    pipArguments: [...(installable ? editable : declared), ...others],
    packageArguments: [...declared.filter(isOthers), ...others],
    editable,
    listed: listed.filter(isOthers),
    isInstallable: installable,
    inputs: [...checkout.find('pyproject.toml', 'setup.py', 'setup.cfg'), ...read],
    generated,
    mustBeInstalled:
      installable &&
      (generated.length > 0 || checkout.mentions(NEEDS_INSTALL, '**/*.py', 'pyproject.toml', 'setup.cfg')),
    buildRequirements: (builder?.requires ?? ['setuptools']).flatMap((each) =>
      [each, BUILDS_WITH[nameOf(each)] ?? []].flat(),
    ),
    manager: managerOf(checkout, source),
    extras,
    group,
    isWorkspace: source.includes('[tool.uv.workspace]'),
    isPackage: Boolean(tool.poetry.packages) || checkout.find(`{,src/}${stem}{,.py}`).length > 0,
  };
}

function managerOf(checkout: ProjectFiles, source: string): PythonNeeds['manager'] {
  const managers = source ? (['uv', 'poetry'] as const) : [];
  return (
    managers.find((name) => checkout.has(`${name}.lock`)) ?? managers.find((name) => source.includes(`[tool.${name}`))
  );
}

function groupRequirements({ 'dependency-groups': all, tool: { poetry } }: Pyproject, extra?: string) {
  // Where the tests have a list of their own, `dev` is for people's tools.
  const wanted = extra && extra !== 'dev' ? GROUPS.slice(0, -1) : GROUPS;
  const group = wanted.find((name) => all[name] || poetry.group[name]) ?? '';
  const fromPoetry = { ...poetry['dev-dependencies'], ...poetry.group[group]?.dependencies };
  return { group, grouped: [...expand(all[group], all), ...Object.keys(fromPoetry)] };
}

function includedBy(line: string): string[] {
  return /^(?:-r|--requirement)[ =]*(.+)/.exec(line)?.slice(1) ?? [];
}

function expand(list: z.output<typeof entries> = [], all: Pyproject['dependency-groups']): string[] {
  return list.flatMap((entry) => {
    if (typeof entry === 'string') return [entry];
    const { [entry['include-group']]: included, ...others } = all;
    return expand(included, others);
  });
}

function setuptoolsRequirements(checkout: ProjectFiles): string[] {
  const inScript = /install_requires *= *\[((?:[^\]'"]|'[^']*'|"[^"]*")*)\]/.exec(checkout.read('setup.py'))?.[1] ?? '';
  const inConfig = /^install_requires *=(.*(?:\r?\n[ \t]+.*)*)/m.exec(checkout.read('setup.cfg'))?.[1] ?? '';
  return [
    ...[...inScript.matchAll(/(["'])(.+?)\1/g)].map(([, , requirement = '']) => requirement),
    ...inConfig
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => /^\w/.test(line)),
  ];
}

function requirementFiles(checkout: ProjectFiles): string[] {
  const forTests = GROUPS.map((group) =>
    checkout.find(
      `requirements[-_/]${group}.txt`,
      `requirements/${group}.txt`,
      `${group}[-_]requirements.txt`,
      `${group}/requirements.txt`,
    ),
  );
  return [...checkout.find('requirements.txt'), ...(forTests.find((files) => files.length > 0) ?? [])];
}

function requirementsIn(checkout: ProjectFiles, file: string, read: Set<string>): string[] {
  if (read.has(file)) return [];
  read.add(file);
  return checkout
    .read(file)
    .split('\n')
    .flatMap((raw) => {
      const line = raw.replace(/(^|\s)(#|--hash|\\\s*$).*/s, '').trim();
      const [included] = includedBy(line);
      if (included) return requirementsIn(checkout, posix.join(posix.dirname(file), included), read);
      return /^\w/.test(line) ? [line] : [];
    });
}
