import { parse } from 'smol-toml';
import { orElse } from '../../util/errors.ts';
import { compareLocks, type Lock, type Roles } from '../shared/manifests/lock.ts';
import {
  type Around,
  changedKeys,
  difference,
  type Keys,
  listOf,
  type ManifestReader,
  tableAt,
  valueAt,
  type Weight,
  weighDependency,
  without,
} from '../shared/manifests/reader.ts';
import { tomlDocument } from '../shared/manifests/toml.ts';

const PLAIN =
  /^(workspace\.)?package\.(version|description|authors|license(-file)?|readme|homepage|repository|documentation|keywords|categories|rust-version|include|exclude)(\.|$)|^badges\./;
const TEST_TOOL =
  /^(proptest|quickcheck|rstest|insta|mockall|mockito|criterion|trybuild|test[-_]case|pretty_assertions|assert_\w+)($|[-_])/;

export const readCargoToml: ManifestReader = async (before, after, around) => {
  const [old, now] = [tomlDocument(before), tomlDocument(after)];
  const { isTool } = await rolesIn(around);
  const isDependency = (keys: Keys) => /^(workspace\.)?dependencies$/.test(keys.slice(0, -1).join('.'));
  const weigh = (keys: Keys): Weight => {
    if (!isDependency(keys)) return PLAIN.test(keys.join('.')) ? 'plain' : 'person';
    return isTool(keys.at(-1) ?? '')
      ? 'person'
      : weighDependency(valueAt(old.value, ...keys), valueAt(now.value, ...keys));
  };
  return changedKeys(old.value, now.value, isDependency).map((keys) => difference(old, now, keys, weigh(keys)));
};

export const readCargoLock: ManifestReader = async (before, after, around) =>
  compareLocks(lockOf(before), lockOf(after), await rolesIn(around));

async function rolesIn(around: Around): Promise<Roles> {
  const texts = await around.texts('before', /(^|\/)Cargo\.toml$/);
  const namesIn = (field: string) =>
    [...texts.values()].flatMap((text) =>
      Object.keys(
        tableAt(
          orElse(() => parse(text)),
          field,
        ),
      ),
    );
  const [runtime, forTests] = [namesIn('dependencies'), namesIn('dev-dependencies')];
  return { runtime, isTool: (name) => TEST_TOOL.test(name) || (forTests.includes(name) && !runtime.includes(name)) };
}

function lockOf(text: string): Lock {
  const document = tomlDocument(text);
  const entries = listOf(document.value.package).map((each, index) => {
    const { name, version, dependencies, ...facts } = tableAt(each);
    const needs = listOf(dependencies).map((need) => String(need).replace(/ .*/, ''));
    const registry =
      facts.checksum && /^(registry|sparse)\+/.test(String(facts.source)) ? String(facts.source) : undefined;
    const own = facts.source ? undefined : { ranges: needs };
    return {
      keys: ['package', String(index)],
      name: String(name),
      version: String(version),
      needs,
      facts,
      registry,
      own,
    };
  });
  return { document, entries, rest: without(document.value, /^package$/) };
}
