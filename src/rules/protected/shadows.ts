import { posix } from 'node:path';
import type { ChangeView } from '../view.ts';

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
export function shadowsIn({ policy, before, after, isTest }: ChangeView): (path: string) => string | undefined {
  const settings = [policy.setup.env, ...policy.check.map(({ env }) => env)].map((env) => env.PYTHONPATH ?? '');
  const inline = policy.check.map(({ run = '' }) => /PYTHONPATH=["']?([^\s"']+)/.exec(run)?.[1] ?? '');
  const searched = new Set(['.', 'src', 'lib']);
  for (const folder of [...settings, ...inline].flatMap((list) => list.split(':')))
    searched.add(posix.join(folder, '.'));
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
