import { posix } from 'node:path';
import { compareLocks, type Lock, type Locked } from '../../shared/manifests/lock.ts';
import {
  isRange,
  type Keys,
  type ManifestReader,
  type Table,
  tableAt,
  without,
} from '../../shared/manifests/reader.ts';
import { jsonDocument, yamlDocument } from './documents.ts';
import { PLAIN, RUNTIME, rolesIn } from './package.ts';

/** These follow from who needs a package, or only describe it. */
const INCIDENTAL = /^(dev|optional|devOptional|peer|license|funding|engines|deprecated)$/;
const RUNTIME_FIELD = new RegExp(`^(${RUNTIME.join('|')})$`);
const VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;

export const readLock: ManifestReader = async (before, after, around) => {
  const read = around.path.endsWith('.json') ? npmLock : around.path.endsWith('.yaml') ? pnpmLock : yarnLock;
  const roles = await rolesIn(around);
  const [old, now] = [before ? read(before) : npmLock('{}'), read(after)];
  // A program in node_modules/.bin could stand in for one that a check starts.
  for (const entry of now.entries)
    entry.powers = entry.powers?.filter((power) => !power || power === 'sh' || roles.isTool(power));
  return compareLocks(old, now, roles);
};

function tablesIn(table: unknown, ...keys: Keys): [string, Table][] {
  return Object.keys(tableAt(table, ...keys)).map((key) => [key, tableAt(table, ...keys, key)]);
}

/** An alias or an address stays with the name, so that it counts as another dependency. */
function needsIn(entry: Table, fields = RUNTIME): string[] {
  const needs = fields.flatMap((field) => Object.entries(tableAt(entry, field)));
  const named = needs.map(([name, value]) => {
    const range = String(tableAt({ value }, 'value').version ?? value).replace(/^npm:|\(.*/g, '');
    return isRange(range) ? name : `${name} ${range}`;
  });
  return [...new Set(named)].sort();
}

function own(keys: Keys, name: string, entry: Table): Locked {
  const ranges = RUNTIME.map((field) => entry[field]);
  const facts = without(without(entry, PLAIN), RUNTIME_FIELD);
  return { keys, name, version: '', own: { ranges }, needs: needsIn(entry), facts };
}

/** The start of an address that ends as a registry's does for this very package. */
function registryOf(name: string, version: string, address: unknown): string | undefined {
  if (!VERSION.test(version) || !/^(@[\w.-]+\/)?\w[\w.-]*$/.test(name)) return undefined;
  if (address === undefined) return '';
  const [url, end] = [String(address).replace(/#\w+$/, ''), `/${name}/-/${posix.basename(name)}-${version}.tgz`];
  return url.endsWith(end) ? url.slice(0, -end.length) : undefined;
}

function fetched(keys: Keys, name: string, entry: Table, needs: string[]): Locked {
  const version = String(entry.version);
  const isPlain = entry.integrity && !entry.link && (entry.name ?? name) === name;
  const registry = isPlain ? registryOf(name, version, entry.resolved) : undefined;
  const powers = [...Object.keys(tableAt(entry, 'bin')), ...(entry.hasInstallScript ? [''] : [])];
  return { keys, name, version, registry, needs, powers, facts: without(entry, INCIDENTAL) };
}

function npmLock(text: string): Lock {
  const document = jsonDocument(text);
  const packages = tablesIn(document.value, 'packages').map(([place, entry]) => {
    const [, name] = /^(?:.*\/)?node_modules\/(.+)/.exec(place) ?? [];
    return name ? fetched(['packages', place], name, entry, needsIn(entry)) : own(['packages', place], place, entry);
  });
  // The first two versions of the format nest them.
  const nested = (table: Table, keys: Keys): Locked[] =>
    tablesIn(table, 'dependencies').flatMap(([name, entry]) => {
      const inner = [...keys, 'dependencies', name];
      return [
        fetched(inner, name, without(entry, /^dependencies$/), needsIn(entry, ['requires'])),
        ...nested(entry, inner),
      ];
    });
  const entries = [...packages, ...nested(document.value, [])];
  return { document, entries, rest: without(document.value, /^(version|packages|dependencies)$/) };
}

function pnpmLock(text: string): Lock {
  const document = yamlDocument(text);
  const { value } = document;
  // What follows a version in brackets names its peers, which have entries of their own.
  const bare = (table: Table): Table => JSON.parse(JSON.stringify(table).replace(/(?<=\d|[a-z])\([^"]*\)"/g, '"'));
  const importers = value.importers
    ? tablesIn(value, 'importers').map(([place, entry]) => own(['importers', place], place, bare(entry)))
    : [own(['dependencies'], '.', bare(without(value, /^(?!(dev|optional)?[dD]ependencies$)/)))];
  const section = value.snapshots ? 'snapshots' : 'packages';
  const packages = tablesIn(value, section).map(([key, snapshot]): Locked => {
    const id = key.replace(/\(.*/, '');
    const [, name = id, version = ''] = /^\/?(@?[^@]+)@(.*)/.exec(id) ?? [];
    const entry = value.snapshots ? tableAt(value, 'packages', id) : snapshot;
    const isPlain = VERSION.test(version) && Object.keys(tableAt(entry, 'resolution')).join() === 'integrity';
    const facts = without(
      without(entry, INCIDENTAL),
      /^(dependencies|optionalDependencies|transitivePeerDependencies)$/,
    );
    const keys = ['packages', value.snapshots ? id : key];
    return { keys, name, version, registry: isPlain ? '' : undefined, needs: needsIn(snapshot), facts };
  });
  const read = value.importers ? /^(importers|packages|snapshots)$/ : /^(packages|(dev|optional)?[dD]ependencies)$/;
  return { document, entries: [...importers, ...packages], rest: without(value, read) };
}

function yarnLock(text: string): Lock {
  const isClassic = !/^__metadata:/m.test(text);
  const document = yamlDocument(isClassic ? text.split('\n').map(classicAsYaml).join('\n') : text);
  const entries = tablesIn(without(document.value, /^__metadata$/)).flatMap(([header, entry]) => {
    const names = new Set(header.split(/, */).map((pattern) => /^"?(@?[^@]*)/.exec(pattern)?.[1] ?? ''));
    return [...names].map((name) => {
      const locked = fetched([header], name, entry, needsIn(entry));
      if (isClassic) return locked;
      if (String(entry.resolution).startsWith(`${name}@workspace:`)) return own([header], name, entry);
      const isPlain = VERSION.test(locked.version) && entry.resolution === `${name}@npm:${locked.version}`;
      return { ...locked, registry: isPlain && (entry.checksum || entry.conditions) ? '' : undefined };
    });
  });
  return { document, entries, rest: { __metadata: document.value.__metadata } };
}

function classicAsYaml(line: string): string {
  if (/^\s*(#|$)/.test(line)) return '';
  if (/^\S.*:$/.test(line)) return `${JSON.stringify(line.slice(0, -1))}:`;
  if (/^ {2}\w+:$/.test(line)) return line;
  const [, key, value] = /^( {2}(?: {2})?(?:"[^"\\]+"|[\w./-]+)) ("[^"\\]*"|[\w./+=^~-]+)$/.exec(line) ?? [];
  if (!key) throw new Error('it has a line that Yarn does not write');
  return `${key}: ${value}`;
}
