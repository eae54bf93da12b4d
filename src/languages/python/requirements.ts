import { posix } from 'node:path';
import * as z from 'zod/mini';
import { shellWord } from '../../util/shell.ts';
import { parseToml } from '../../util/toml.ts';
import type { ProjectFiles } from '../shared/setup-plan.ts';

/** What the tests need, as far as it can be read without running the project's code. */
export interface PythonNeeds {
  /** In the form of PEP 508. */
  requirements: string[];
  python: string;
  /** The arguments with which pip installs all that. */
  pipArguments: string[];
  inputs: string[];
  /** Files that installing the project writes into its source. */
  generated: string[];
}

const GROUPS = ['test', 'tests', 'testing', 'dev'];
const text = z.catch(z.string(), '');
const loose = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.prefault(z.object(shape), {} as z.input<z.ZodMiniObject<Shape>>);
const entries = z.catch(z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])), []);
const groups = z.catch(z.record(z.string(), entries), {});
const names = z.catch(z.record(z.string(), z.unknown()), {});
const pyproject = z.object({
  'build-system': z.optional(z.unknown()),
  'dependency-groups': groups,
  project: loose({ name: text, 'requires-python': text, dependencies: entries, 'optional-dependencies': groups }),
  tool: loose({
    poetry: loose({
      dependencies: names,
      'dev-dependencies': names,
      group: z.catch(z.record(z.string(), z.object({ dependencies: names })), {}),
    }),
  }),
});
type Pyproject = z.output<typeof pyproject>;

export function findNeeds(checkout: ProjectFiles): PythonNeeds {
  const source = checkout.read('pyproject.toml');
  const { project, tool, ...rest } = parseToml(Buffer.from(source), 'pyproject.toml', pyproject);
  const installable = Boolean(rest['build-system']) || checkout.has('setup.py');
  const extra = GROUPS.find((name) => project['optional-dependencies'][name]);
  const declared = [
    ...expand(project.dependencies, {}),
    ...expand(project['optional-dependencies'][extra ?? ''], {}),
    ...Object.keys(tool.poetry.dependencies).filter((name) => name !== 'python'),
    ...setuptoolsRequirements(checkout),
  ];
  const grouped = groupRequirements(rest['dependency-groups'], tool.poetry, extra);
  const files = requirementFiles(checkout);
  const read = new Set<string>();
  const listed = files.flatMap((file) => requirementsIn(checkout, file, read));
  const own = installable ? ['-e', extra ? `.[${extra}]` : '.'] : declared;
  // A package that asks for its own version must be installed to be imported.
  const asksItself = checkout.mentions(/^__version__ = .*\bversion\(/m, '{,src/}*/__init__.py');
  return {
    requirements: ['pytest', ...declared, ...grouped, ...listed, ...(asksItself ? [project.name] : [])].filter(Boolean),
    python: project['requires-python'],
    pipArguments: [...own, ...files.flatMap((file) => ['-r', file]), ...new Set([...grouped, 'pytest'])].map(shellWord),
    inputs: [...checkout.find('pyproject.toml', 'setup.py', 'setup.cfg'), ...read],
    generated: [...source.matchAll(/^(?:.*\.)?(?:write_to|version[_-]file) *= *["'](.+?)["']/gm)].flatMap(
      ([, path = '']) => (checkout.has(path) ? [] : [path]),
    ),
  };
}

function groupRequirements(
  all: Pyproject['dependency-groups'],
  poetry: Pyproject['tool']['poetry'],
  extra?: string,
): string[] {
  // Where the tests have a list of their own, `dev` is for people's tools.
  const wanted = extra && extra !== 'dev' ? GROUPS.slice(0, -1) : GROUPS;
  const group = wanted.find((name) => all[name] || poetry.group[name]) ?? '';
  const fromPoetry = { ...poetry['dev-dependencies'], ...poetry.group[group]?.dependencies };
  return [...expand(all[group], all), ...Object.keys(fromPoetry)];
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
      const included = /^(?:-r|--requirement)[ =]*(.+)/.exec(line)?.[1];
      if (included) return requirementsIn(checkout, posix.join(posix.dirname(file), included), read);
      return /^\w/.test(line) ? [line] : [];
    });
}
