import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { orElse } from '../../../util/errors.ts';
import type { Roles } from '../../shared/manifests/lock.ts';
import {
  type Around,
  changedKeys,
  type Difference,
  type Document,
  difference,
  type Keys,
  listOf,
  type ManifestReader,
  tableAt,
  valueAt,
  weighDependency,
} from '../../shared/manifests/reader.ts';
import { passageAt, tomlDocument } from '../../shared/manifests/toml.ts';
import { compareRequirements, isTestTool, nameIn, normalName } from './requirements.ts';

const PLAIN =
  /^(project|tool\.poetry|metadata)\.(version|(long[_-])?description(_content_type)?|readme|licen[cs]e([_-]files?)?|(author|maintainer)(s|[_-]email)?|keywords|classifiers|(project_|download_)?urls?|homepage|repository|documentation|requires-python)(\.|$)|^options\.python_requires$|^tool\.(flit|hatch\.build\.targets)\.sdist\.(in|ex)clude$/;
const VERSION_LINE = /^[ \t]*(version|VERSION|__version__) *= *["']?\d[\w.+-]*["']?,?$/m;

export const readPyproject: ManifestReader = async (before, after, around) =>
  compareProjects(tomlDocument(before), tomlDocument(after), around);

export const readSetupCfg: ManifestReader = async (before, after, around) =>
  compareProjects(iniDocument(before), iniDocument(after), around);

/** It is code, so only a version on a line of its own can be told from the rest. */
export const readSetupPy: ManifestReader = (before, after) => {
  if (VERSION_LINE.test(before) && before.replace(VERSION_LINE, '\0') === after.replace(VERSION_LINE, '\0')) return [];
  throw new Error('it is code');
};

async function compareProjects(old: Document, now: Document, around: Around): Promise<Difference[]> {
  const { isTool } = await rolesIn(around);
  const isPoetry = (keys: Keys) => keys.length === 4 && keys.join('.').startsWith('tool.poetry.dependencies.');
  const found = changedKeys(old.value, now.value, isPoetry).flatMap((keys): Difference[] => {
    const [field, was, is] = [keys.join('.'), valueAt(old.value, ...keys), valueAt(now.value, ...keys)];
    const whole = difference(old, now, keys, PLAIN.test(field) ? 'plain' : 'person');
    if (isPoetry(keys) && keys[3] !== 'python' && !isTool(normalName(keys[3])))
      return [{ ...whole, weight: weighDependency(was, is) }];
    if (!/^(project\.dependencies|options\.install_requires)$/.test(field)) return [whole];
    const parts = compareRequirements(requirementsAt(old, keys), requirementsAt(now, keys), isTool);
    return parts.map((part) => ({ ...part, name: `${field}.${part.name}` }));
  });
  if (installsProject(around)) return found;
  return found.map((each) => (each.weight === 'installed' ? { ...each, weight: 'person' } : each));
}

/** `pip install a==1` names the versions itself, and `uv sync --frozen` takes them from the lock file. */
function installsProject({ setup, path, isChanged }: Around): boolean {
  if (/--no-deps\b/.test(setup)) return false;
  if (/--frozen\b/.test(setup)) return isChanged(posix.join(posix.dirname(path), 'uv.lock'));
  if (!/\bpip3? install\b/.test(setup) || /\b(uv sync|(poetry|pdm) (install|sync))\b/.test(setup)) return true;
  const places = setup.split(/[\s'"]+/).map((word) => word && posix.join(word.replace(/\[.*/, ''), '.'));
  return places.includes(posix.dirname(path)) || places.includes(path);
}

function requirementsAt(document: Document, keys: Keys) {
  const value = valueAt(document.value, ...keys) ?? [];
  const { text: written = '', line = 1 } = document.passage(keys) ?? {};
  const texts = (Array.isArray(value) ? value : String(value).split('\n')).map((each) => String(each).trim());
  const lineOf = (text: string) => line + written.slice(0, Math.max(0, written.indexOf(text))).split('\n').length - 1;
  return texts.filter(Boolean).map((text) => ({ text, line: lineOf(text) }));
}

export async function rolesIn(around: Around): Promise<Roles> {
  const texts = await around.texts('before', /(^|\/)pyproject\.toml$/);
  const projects = [...texts.values()].map((text) => orElse(() => parse(text), {}));
  const runtime = projects.flatMap((project) => [
    ...listOf(valueAt(project, 'project', 'dependencies')).map(nameIn),
    ...Object.keys(tableAt(project, 'tool', 'poetry', 'dependencies')).map(normalName),
  ]);
  const grouped = projects.flatMap((project) => [
    ...Object.values(tableAt(project, 'dependency-groups')).flatMap(listOf).map(nameIn),
    ...Object.values(tableAt(project, 'tool', 'poetry', 'group')).flatMap((group) =>
      Object.keys(tableAt(group, 'dependencies')).map(normalName),
    ),
  ]);
  return { runtime, isTool: (name) => isTestTool(name, around) || (grouped.includes(name) && !runtime.includes(name)) };
}

/** As configparser reads it: a line that is indented further than its key goes on with the value. */
export function iniDocument(text: string): Document {
  const sections = new Map<string, Map<string, string>>();
  const lines = text.split(/[\n\r]/);
  let [section, key, depth] = ['', '', 0];
  const places = lines.map((line): Keys => {
    if (/^\s*([#;]|$)/.test(line)) return [];
    const [indent, fields] = [line.search(/\S/), sections.get(section)];
    const [, header, name, value = ''] = /^(?:\[(.+)\]|([^=:]+)[=:](.*))$/.exec(line.trim()) ?? [];
    if (key && indent > depth) fields?.set(key, `${fields.get(key)}\n${line.trim()}`);
    else if (header && !sections.has(header)) {
      [section, key] = [header, ''];
      sections.set(header, new Map());
    } else if (name && fields && !fields.has(name.trim())) {
      [key, depth] = [name.trim(), indent];
      fields.set(key, value.trim());
    } else throw new Error('it has a line that is repeated, or is no setting');
    return [section, key];
  });
  const value = Object.fromEntries([...sections].map(([name, fields]) => [name, Object.fromEntries(fields)]));
  return { value, passage: (keys) => passageAt(lines, places, keys) };
}
