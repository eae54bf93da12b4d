// What follows from the way that Python finds its modules.

import { posix } from 'node:path';
import { folderOf } from '../../util/shell.ts';
import type { ChangeFacts } from '../language.ts';
import { WORKDIR } from '../shared/places.ts';
import { IN_SOURCES, type Reported, TESTLIKE, titleOf } from '../shared/reported.ts';

/** Python's runners, the packages that they stand on, and what they import from the standard library. */
const RUNNER_MODULES = new Set(
  `pytest _pytest pluggy py iniconfig attr attrs packaging pygments exceptiongroup tomli colorama typing_extensions
  importlib_metadata unittest doctest mock coverage xdist execnet hypothesis anyio pip setuptools
  __future__ abc annotationlib argparse ast asyncio base64 bdb bisect bz2 calendar cmd code codecs codeop collections
  compression concurrent configparser contextlib contextvars copy copyreg csv dataclasses datetime decimal difflib dis
  email encodings enum faulthandler fnmatch fractions functools getpass gettext glob hashlib heapq importlib inspect
  io ipaddress json keyword linecache locale logging lzma math numbers opcode operator os pathlib pdb pickle pkgutil
  platform pprint queue quopri random re readline reprlib rlcompleter runpy select selectors shlex shutil signal site
  socket ssl stat string struct subprocess sysconfig tempfile textwrap threading token tokenize tomllib traceback types
  typing unicodedata urllib uuid warnings weakref xml zipfile zipimport zlib`.split(/\s+/),
);

/** Python looks in the project first, so a new top-level module can stand in for the runner or for part of it. */
export function shadowsIn({ policy, before, after, isTest }: ChangeFacts): (path: string) => string | undefined {
  const settings = [policy.setup.env, ...policy.check.map(({ env }) => env)].map((env) => env.PYTHONPATH ?? '');
  const inline = policy.check.map(({ run = '' }) => /PYTHONPATH=["']?([^\s"']+)/.exec(run)?.[1] ?? '');
  const roots = ['.', ...policy.check.map(({ run }) => folderOf(run))];
  const searched = new Set(roots.flatMap((root) => ['.', 'src', 'lib'].map((folder) => posix.join(root, folder))));
  for (const folder of [...settings, ...inline].flatMap((list) => list.split(':')))
    searched.add(posix.relative(WORKDIR, posix.resolve(WORKDIR, folder)) || '.');
  // Pytest puts the folder above each test's package on the path.
  for (const path of after.keys()) {
    if (!path.endsWith('.py') || !isTest(path)) continue;
    let folder = posix.dirname(path);
    while (folder !== '.' && after.has(`${folder}/__init__.py`)) folder = posix.dirname(folder);
    searched.add(folder);
  }

  return (path) => {
    const [, stem = ''] = /^(.*?)(?:\/__init__|\/__main__)?(?:\.py|(?:\.[\w-]+)?\.so|\.pyd)$/s.exec(path) ?? [];
    const name = posix.basename(stem);
    if (before.has(path) || !searched.has(posix.dirname(stem))) return undefined;
    // A project may be one of these packages itself.
    if (before.has(`${stem}.py`) || before.has(`${stem}/__init__.py`)) return undefined;
    const shadows = RUNNER_MODULES.has(name) || /^pytest_(cov|asyncio|mock|timeout|django|xdist)$/.test(name);
    return shadows ? `would be imported in place of Python's "${name}", which the runner uses` : undefined;
  };
}

export function rivalOf(stem: string, namesake: string | undefined, { before, after, isTest }: ChangeFacts) {
  if (namesake || after.has(`${posix.dirname(stem)}/__init__.py`)) return namesake;
  const name = posix.basename(stem);
  const rivals = [name, `src/${name}`].flatMap((each) => [`${each}.py`, `${each}/__init__.py`]);
  return rivals.find((rival) => before.has(rival) && after.has(rival) && !isTest(rival));
}

export function isProduct({ path, text, names }: Reported, tree: ReadonlySet<string>): boolean {
  const { dir, name: module } = posix.parse(path);
  const defined = new Set([...text.matchAll(/^\s*(?:async )?def (\w+)/gm)].map(([, name]) => name));
  // A doctest is named after its module, and a plugin's check after the plugin.
  if (!names.map(titleOf).some((title) => title !== module && defined.has(title))) return true;
  const tests = new Set(names.flatMap((name) => name.replace(/\[.*/s, '').split(' > ')));
  const offersMore = [...text.matchAll(/(?<!^@.*fixture.*\n)^(?:async def|def|class) ([a-z]\w*)/gim)].some(
    ([, name = '']) => !tests.has(name),
  );
  if (!offersMore || TESTLIKE.test(path)) return false;
  // A test file with helpers has to import what it tests.
  const importsProject = [...text.matchAll(/^(?:from|import) (\w+)/gm)].some(([, name]) =>
    ['', 'src/', `${dir}/`].some((root) => tree.has(`${root}${name}.py`) || tree.has(`${root}${name}/__init__.py`)),
  );
  return !importsProject || IN_SOURCES.test(path) || tree.has(posix.join(dir, '__init__.py'));
}
