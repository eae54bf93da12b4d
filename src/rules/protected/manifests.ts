import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';

type Table = Record<string, unknown>;

/** Where each manifest keeps the package's own version. */
const OWN_VERSION: Record<string, string[][]> = {
  'package.json': [['version']],
  'package-lock.json': [['version'], ['packages', '', 'version']],
  'npm-shrinkwrap.json': [['version'], ['packages', '', 'version']],
  'pyproject.toml': [
    ['project', 'version'],
    ['tool', 'poetry', 'version'],
  ],
  'Cargo.toml': [
    ['package', 'version'],
    ['workspace', 'package', 'version'],
  ],
};
const VERSION_LINE = /^[ \t]*version *= *["']?\d[\w.+-]*["']?,?$/m;

/** Whether two forms of a manifest say the same, but for the package's own version. */
export function differsOnlyInVersion(path: string, before: string, after: string): boolean {
  const name = posix.basename(path);
  if (name === 'setup.cfg' || name === 'setup.py') {
    return VERSION_LINE.test(before) && before.replace(VERSION_LINE, '\0') === after.replace(VERSION_LINE, '\0');
  }
  if (!Object.hasOwn(OWN_VERSION, name) && name !== 'uv.lock') return false;
  try {
    // The order of keys counts, as it does in a package's `exports`.
    return JSON.stringify(withoutVersion(name, before)) === JSON.stringify(withoutVersion(name, after));
  } catch {
    return false;
  }
}

function withoutVersion(name: string, text: string): Table {
  const manifest: Table = name.endsWith('.json') ? JSON.parse(text) : parseToml(text);
  for (const keys of OWN_VERSION[name] ?? []) {
    const table = keys.slice(0, -1).reduce<Table | undefined>((at, key) => at?.[key] as Table | undefined, manifest);
    delete table?.version;
  }
  if (name === 'uv.lock') {
    for (const each of manifest.package as { version?: string; source?: Table }[]) {
      if ((each.source?.editable ?? each.source?.virtual) === '.') delete each.version;
    }
  }
  return manifest;
}
