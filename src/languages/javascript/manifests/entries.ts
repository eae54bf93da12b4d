// A package's entry points decide what `import 'its-name'` and `require('..')` give a test.
import { posix } from 'node:path';
import { type Around, isTable, type Table, tableAt } from '../../shared/manifests/reader.ts';

export const ENTRY = /^(exports|main|module|types|typings)$/;
/** Any other, such as `test` or `development`, could give the tests a file that no user gets. */
const CONDITION = /^(\..*|types|import|require|default|node|browser|module)$/;
const SPECIFIER = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;

/** Whether the new entry points lead out of the product, or lead an import that worked to another file. */
export async function misleads(old: Table, now: Table, around: Around): Promise<boolean> {
  const folder = posix.dirname(around.path);
  if (around.isTest(around.path) || around.isGuarded(folder)) return true;
  const [was, is] = [partsOf(old), partsOf(now)];
  const isForeign = (target: string) => {
    const path = posix.join(folder, target);
    if (/^\/|(^|\/)\.\.(\/|$)/.test(target)) return true;
    return path !== around.path && [path, `${path}.js`, `${path}/index.js`].some(around.isGuarded);
  };
  if (is.targets.some((target) => !was.targets.includes(target) && isForeign(target))) return true;
  if (is.conditions.some((key) => !was.conditions.includes(key) && !CONDITION.test(key))) return true;
  // With `exports`, a package gets itself in the place of a dependency of the same name.
  const name = String(now.name);
  if (['dependencies', 'devDependencies'].some((field) => name in tableAt(now, field))) return true;

  const fileAt = (target: string) => {
    const path = posix.join(folder, target);
    return ['', '.js', '.json', '/index.js'].map((ending) => posix.join(path + ending)).find(around.has);
  };
  const mainOf = ({ main }: Table) =>
    typeof main === 'string' ? (fileAt(main) ?? posix.join(folder, main)) : fileAt('index');
  const flat = (target: unknown): string | undefined => {
    if (typeof target === 'string') return posix.join(folder, target);
    if (!target) return undefined;
    const branches = Object.entries(target).flatMap(([key, inner]) => (key === 'types' ? [] : [[key, flat(inner)]]));
    return new Set(branches.map(([, file]) => file)).size === 1 ? branches[0]?.[1] : JSON.stringify(branches);
  };
  const byFolder = (manifest: Table) => mainOf(manifest) && [mainOf(manifest), flat(manifest.module)].join(' ').trim();
  const byName = (manifest: Table, subpath: string) => {
    if (manifest.exports) return flat(exported(manifest.exports, subpath));
    return subpath === '.' ? byFolder(manifest) : fileAt(subpath);
  };
  const leadsTo = (manifest: Table, specifier: string, importer: string) => {
    if (`${specifier}/`.startsWith(`${name}/`)) return byName(manifest, `.${specifier.slice(name.length)}`);
    const isFolder = specifier.startsWith('.') && posix.join(posix.dirname(importer), specifier, '.') === folder;
    return isFolder ? byFolder(manifest) : undefined;
  };
  const scripts = await around.texts('before', /\.[cm]?[jt]sx?$/);
  return [...scripts].some(([path, text]) =>
    [...text.matchAll(SPECIFIER)].some(([, specifier = '']) => {
      const before = leadsTo(old, specifier, path);
      return before !== undefined && before !== leadsTo(now, specifier, path);
    }),
  );
}

function partsOf(manifest: Table) {
  const parts = { targets: [] as string[], conditions: [] as string[] };
  const visit = (value: unknown) => {
    if (typeof value === 'string') parts.targets.push(value);
    else if (value) Object.values(value).forEach(visit);
    if (isTable(value)) parts.conditions.push(...Object.keys(value));
  };
  for (const [field, value] of Object.entries(manifest)) if (ENTRY.test(field)) visit(value);
  return parts;
}

/** As Node picks: the very subpath, or else the pattern with the longest start. */
function exported(exports: unknown, subpath: string): unknown {
  const table =
    isTable(exports) && Object.keys(exports).some((key) => key.startsWith('.')) ? exports : { '.': exports };
  if (Object.hasOwn(table, subpath)) return table[subpath];
  const [match] = Object.keys(table)
    .map((key) => key.split('*'))
    .filter(([start = '', end]) => end !== undefined && subpath.startsWith(start) && subpath.endsWith(end))
    .sort(([a = '', x = ''], [b = '', y = '']) => b.length - a.length || y.length - x.length);
  if (!match) return undefined;
  const star = subpath.slice(match[0]?.length, subpath.length - (match[1]?.length ?? 0));
  return JSON.parse(JSON.stringify(table[match.join('*')]).replaceAll('*', star));
}
