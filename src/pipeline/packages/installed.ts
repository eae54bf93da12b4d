// What the project has installed, as its nodes get it. Nothing here runs a program of the project's.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { orElse } from '../../util/errors.ts';
import { isInside, lstatIfPresent, readLineIfPresent } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { PACKAGE_FOLDERS } from '../run/folder.ts';
import type { Packages } from '../run/state.ts';

const PLACE = '/run/assay-packages';

/** The nearest come first, from the working folder up to the project's root. */
export function findPackages(folder: string, root: string): Packages {
  const top = isInside(folder, root) ? root : folder;
  const above = (from: string): string[] => (from === top ? [from] : [from, ...above(dirname(from))]);
  // A link may have come with a clone, and could lead anywhere.
  const found = above(folder)
    .flatMap((from) => PACKAGE_FOLDERS.map((name) => join(from, name)))
    .filter((path) => lstatIfPresent(path)?.isDirectory());
  const forNode = found.filter((path) => path.endsWith('/node_modules'));
  const { VIRTUAL_ENV, CONDA_DEFAULT_ENV = 'base' } = process.env;
  const candidates = VIRTUAL_ENV ? [VIRTUAL_ENV] : CONDA_DEFAULT_ENV === 'base' ? found : [];
  const venv = candidates.map((path) => orElse(() => readVenv(realpathSync(path)))).find(Boolean);
  // They keep their places relative to each other, since pnpm links from one into the next.
  const forJs = forNode.map((source) => ({ source, target: join(PLACE, relative(top, source)) }));
  const forPython = venv ? [{ source: venv.packages, target: join(PLACE, 'site-packages') }] : [];
  return {
    paths: [...forNode, ...(venv ? [venv.path, venv.packages] : [])],
    PYTHON: { folders: forPython, program: venv?.program },
    JS: { folders: forJs },
    identity: async (language, imports, interpreter) => {
      const folders = (language === 'JS' ? forJs : forPython).map(({ source }) => source);
      const digest =
        imports.length > 0 && (await import('./repeatable.ts')).digestIfRepeatable(language, imports, folders);
      if (digest === undefined) return undefined;
      // Installing, upgrading or removing a package changes the folder that holds it.
      const holders = [...folders, ...(language === 'PYTHON' ? sitePackagesOf(interpreter) : [])];
      return [digest, ...holders.map((path) => `${path} ${orElse(() => statSync(path).ctimeMs)}`)];
    },
  };
}

/** Its packages are built for the Python that made it. That one runs only if it is a whole installation outside it. */
function readVenv(venv: string): { path: string; packages: string; program?: string } | undefined {
  const home = /^home\s*=\s*(.*\S)/m.exec(readLineIfPresent(join(venv, 'pyvenv.cfg')) ?? '')?.[1];
  const version = versionsIn(venv).at(-1);
  const packages = join(venv, 'lib', version ?? '', 'site-packages');
  if (!home || !version || realpathSync(packages) !== packages) return undefined;
  const program = orElse(() => realpathSync(join(home, version)));
  const isInstalled = program && !isInside(program, venv) && existsSync(join(program, '../../lib', version, 'os.py'));
  return { path: venv, packages, program: isInstalled ? program : undefined };
}

function sitePackagesOf(interpreter: string): string[] {
  const prefix = join(findProgram(interpreter) ?? '/', '../..');
  return [prefix, join(prefix, 'local')].flatMap((base) =>
    versionsIn(base).flatMap((name) => ['site', 'dist'].map((kind) => join(base, 'lib', name, `${kind}-packages`))),
  );
}

function versionsIn(prefix: string): string[] {
  return (orElse(() => readdirSync(join(prefix, 'lib'))) ?? []).filter((name) => /^python3/.test(name));
}
