// One rule for every lock file: what a runtime dependency pulls in may move, and all else must stay.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../util/collections.ts';
import {
  changedKeys,
  type Difference,
  type Document,
  difference,
  type Keys,
  type Table,
  type Weight,
} from './reader.ts';

export interface Locked {
  /** Where the file has it. */
  keys: Keys;
  name: string;
  version: string;
  /** The project itself, or a package of its workspace. Its `needs` are its runtime dependencies. */
  own?: { ranges: unknown };
  /** Where it comes from, if that is a registry, the address is that of this very version, and it has a hash. */
  registry?: string;
  needs: string[];
  /** What it does by being installed, which a new version may not begin to do unseen. */
  powers?: string[];
  /** All that is fixed once the version is, such as its address and hash. */
  facts: unknown;
}

export interface Lock {
  document: Document;
  entries: Locked[];
  /** The file's other fields. */
  rest: Table;
}

/** What the base's manifests say each package is for. */
export interface Roles {
  runtime: string[];
  isTool(name: string): boolean;
}

export function compareLocks(old: Lock, now: Lock, roles: Roles): Difference[] {
  const [was, is] = [indexOf(old, roles), indexOf(now, roles)];
  const registries = new Set(old.entries.map(({ registry }) => registry));
  const isSame = (a: Locked, b: Locked) =>
    a.version === b.version && isDeepStrictEqual([a.facts, a.needs], [b.facts, b.needs]);

  function weighNew(entry: Locked): Weight {
    const namesakes = was.byName.get(entry.name) ?? [];
    if (entry.own) {
      const before = namesakes.find(({ own }) => own);
      if (!before || !isDeepStrictEqual(before.facts, entry.facts)) return 'person';
      if (entry.needs.some((name) => !before.needs.includes(name))) return 'person';
      return isDeepStrictEqual(before.own, entry.own) ? 'plain' : 'installed';
    }
    const inPlace = was.byPlace.get(placeOf(entry));
    if (inPlace && isSame(inPlace, entry)) return 'plain';
    if (roles.isTool(entry.name)) return 'person';
    if (namesakes.some((other) => isSame(other, entry))) return 'installed';
    if (!is.pulledIn.has(entry.name) || entry.registry === undefined) return 'person';
    if (namesakes.some(({ version, registry }) => version === entry.version || registry !== entry.registry))
      return 'person';
    const hasNewPower = entry.powers?.some((power) => !namesakes.some(({ powers }) => powers?.includes(power)));
    return registries.has(entry.registry) && !hasNewPower ? 'installed' : 'person';
  }

  const about = (entry: Locked, weight: Weight, summary: string | undefined): Difference => ({
    summary,
    name: /^\.?$/.test(entry.name) ? 'the package itself' : entry.name,
    weight,
    lines() {
      const [before, after] = [was, is].map(
        ({ byName, byPlace }) => byPlace.get(placeOf(entry)) ?? byName.get(entry.name)?.[0],
      );
      return [before && old.document.passage(before.keys), after && now.document.passage(after.keys)];
    },
  });
  const weighGone = ({ name, own }: Locked) =>
    !own && !roles.isTool(name) && (was.pulledIn.has(name) || is.byName.has(name)) ? 'installed' : 'person';
  return [
    ...changedKeys(old.rest, now.rest).map((keys) => difference(old.document, now.document, keys, 'person')),
    ...now.entries.map((entry) =>
      about(entry, weighNew(entry), summaryOf(entry, was.byName.get(entry.name) ?? [], registries)),
    ),
    ...old.entries
      .filter((entry) => !is.byPlace.has(placeOf(entry)))
      .map((entry) => about(entry, weighGone(entry), entry.own ? undefined : `- ${entry.name} ${entry.version}`)),
  ];
}

/** None for a package that is not plainly a registry's, or whose version now means other bytes: its lines must be read. */
function summaryOf(entry: Locked, namesakes: Locked[], registries: Set<string | undefined>): string | undefined {
  const { name, version, registry, own, needs, facts, powers = [] } = entry;
  const [before] = namesakes;
  if (own) {
    const added = needs.filter((need) => !before?.needs.includes(need));
    return added.length > 0 && isDeepStrictEqual(before?.facts, facts)
      ? `${name.replace(/^\.?$/, 'The project')} now needs ${added.join(', ')}.`
      : undefined;
  }
  if (registry === undefined || namesakes.some((other) => other.version === version)) return undefined;
  const notes = [
    before && `was ${before.version}`,
    registry && (before ? before.registry !== registry : !registries.has(registry)) && `from ${registry}`,
    ...powers.map((power) => (power ? `brings the program ${power}` : 'runs a script when it is installed')),
  ].filter(Boolean);
  return `+ ${name} ${version}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}

/** In a list, an entry's number moves with its neighbours. */
function placeOf({ keys, name, version, own }: Locked): string {
  return keys[0] === 'package' ? `${name} ${own ? '' : version}` : `${keys.join('\n')} ${name}`;
}

function indexOf({ entries }: Lock, { runtime, isTool }: Roles) {
  const byName = groupBy(entries, ({ name }) => name);
  const pulledIn = new Set(runtime.filter((name) => !isTool(name)));
  for (const name of pulledIn) {
    for (const need of (byName.get(name) ?? []).flatMap(({ needs }) => needs)) if (!isTool(need)) pulledIn.add(need);
  }
  return { byName, pulledIn, byPlace: new Map(entries.map((entry) => [placeOf(entry), entry])) };
}
