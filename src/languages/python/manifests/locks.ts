import { posix } from 'node:path';
import { compareLocks, type Lock, type Locked } from '../../shared/manifests/lock.ts';
import { listOf, type ManifestReader, type Table, tableAt, valueAt, without } from '../../shared/manifests/reader.ts';
import { tomlDocument } from '../../shared/manifests/toml.ts';
import { rolesIn } from './project.ts';
import { normalName } from './requirements.ts';

/** For uv and Poetry. */
export const readLock: ManifestReader = async (before, after, around) =>
  compareLocks(lockOf(before), lockOf(after), await rolesIn(around));

function lockOf(text: string): Lock {
  const document = tomlDocument(text);
  const { package: packages, ...rest } = document.value;
  const entries = listOf(packages).map((entry, index) => lockedOf(tableAt(entry), ['package', String(index)]));
  return { document, entries, rest: { ...rest, metadata: without(tableAt(rest, 'metadata'), /^content-hash$/) } };
}

function lockedOf(entry: Table, keys: string[]): Locked {
  const [name, version, source] = [normalName(entry.name), String(entry.version), tableAt(entry, 'source')];
  const namesIn = (list: unknown) => listOf(list).map((need) => valueAt(need, 'name'));
  const extras = Object.values(tableAt(entry, 'optional-dependencies')).flatMap(namesIn);
  const listed = [...namesIn(entry.dependencies), ...Object.keys(tableAt(entry, 'dependencies')), ...extras];
  const needs = [...new Set(listed.map(normalName))].sort();
  if (source.editable ?? source.virtual) {
    const facts = [source, Object.values(tableAt(entry, 'dev-dependencies')).map(namesIn)];
    return { keys, name, version, needs, own: { ranges: entry.metadata }, facts };
  }
  const files = [...listOf(entry.files), ...listOf(entry.wheels), ...(entry.sdist ? [entry.sdist] : [])].map(
    (file) => ({
      address: String(valueAt(file, 'url') ?? valueAt(file, 'file')),
      hash: valueAt(file, 'hash'),
    }),
  );
  const isOwnFile = ({ address, hash }: (typeof files)[number]) =>
    hash && !/[?#]/.test(address) && normalName(posix.basename(address)).startsWith(normalName(`${name}-${version}-`));
  const isIndex = Object.keys(source).length === 0 || source.registry || source.type === 'legacy';
  const hosts = new Set(files.map(({ address }) => /^\w+:\/\/[^/]*|^.*\//.exec(address)?.[0]));
  const registry =
    isIndex && files.length > 0 && files.every(isOwnFile) ? JSON.stringify([source, ...hosts]) : undefined;
  return { keys, name, version, needs, registry, facts: [source, files] };
}
