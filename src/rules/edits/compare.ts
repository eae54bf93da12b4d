import { flatten, holdsTests, type Item } from '../../languages/shared/item.ts';
import type { Title } from '../../languages/shared/titles.ts';

/** One thing done to a test file that goes beyond adding whole tests, helpers and imported names. */
export interface Edit {
  /** The test or group that it bears on, outermost first. Empty for the whole file. */
  titles: Title[];
  /** Completes "The change …". */
  what: string;
  before?: Item;
  after?: Item;
}

interface Scope {
  titles: Title[];
  /** Names of old functions that declare tests when called. */
  testMakers: Set<string>;
  /** Names that the change defines. */
  fresh: Set<string>;
}

export function compareItems(before: Item[], after: Item[]): Edit[] {
  const old = new Set(flatten(before).flatMap(({ binds }) => binds));
  const definitions = flatten(after).filter(({ kind }) => kind === 'definition');
  const bound = (items: Item[]) => items.flatMap(({ binds }) => binds);
  return compareScope(before, after, {
    titles: [],
    testMakers: new Set(bound(definitions.filter(({ items = [] }) => holdsTests(items)))),
    fresh: new Set(bound(definitions).filter((name) => !old.has(name))),
  });
}

function compareScope(before: Item[], after: Item[], scope: Scope): Edit[] {
  // Two groups may share a title, so those that are unchanged find each other first.
  const same = pairUp(before, after, wholeKey);
  const grown = pairUp(same.removed, same.added, (item) => item.items && `${item.binds} ${item.key}`);
  const changed = pairUp(grown.removed, grown.added, identity);
  const titlesOf = ({ title }: Item) => (title ? [...scope.titles, title] : scope.titles);
  const objection = objections(before, scope);
  return [
    ...grown.pairs.flatMap(([old, now]) =>
      compareScope(old.items ?? [], now.items ?? [], { ...scope, titles: titlesOf(old) }),
    ),
    ...changed.pairs.map(([old, now]) => ({
      titles: titlesOf(old),
      what: `changes ${nounFor(old)}`,
      before: old,
      after: now,
    })),
    ...changed.removed.map((old) => ({ titles: titlesOf(old), what: `removes ${nounFor(old)}`, before: old })),
    ...changed.added.flatMap((now) => {
      const what = objection(now);
      return what
        ? [
            {
              titles: now.kind === 'test' && what.startsWith('redefines') ? titlesOf(now) : scope.titles,
              what,
              after: now,
            },
          ]
        : [];
    }),
    ...reordered([...same.pairs, ...grown.pairs]).map((now) => ({
      titles: scope.titles,
      what: `moves ${nounFor(now)}`,
      after: now,
    })),
  ];
}

function wholeKey(item: Item): string {
  return `${item.binds} ${item.key} (${item.items?.map(wholeKey)})`;
}

/** What makes two items the same thing in an old and a new form. */
function identity({ kind, title, binds, text }: Item): string {
  if (title) return JSON.stringify([kind, title]);
  return binds.length > 0 ? binds.join() : (text.trim().split('\n')[0] ?? '');
}

function pairUp(before: Item[], after: Item[], keyOf: (item: Item) => string | undefined) {
  const waiting = new Map<string | undefined, Item[]>();
  for (const item of after.toReversed()) {
    const key = keyOf(item);
    if (key !== undefined && !waiting.get(key)?.push(item)) waiting.set(key, [item]);
  }
  const pairs = before.flatMap((old): [Item, Item][] => {
    const now = waiting.get(keyOf(old))?.pop();
    return now ? [[old, now]] : [];
  });
  const paired = new Set(pairs.flat());
  return {
    pairs,
    removed: before.filter((item) => !paired.has(item)),
    added: after.filter((item) => !paired.has(item)),
  };
}

/** Tests, imports and functions may change places. What runs as the file loads may not. */
function reordered(pairs: [Item, Item][]): Item[] {
  const ordered = pairs.filter(([old]) => old.kind === 'effect').sort(([a], [b]) => a.line - b.line);
  return ordered.flatMap(([, now], index) => (now.line < (ordered[index - 1]?.[1].line ?? 0) ? [now] : []));
}

function nounFor({ kind, binds, isHook }: Item): string {
  const [name] = binds;
  if (kind === 'test' || kind === 'group') return kind === 'test' ? 'the test' : 'the group of tests';
  if (kind === 'import') return `the import of ${name}`;
  return isHook ? 'a hook' : (name?.replace(/^\./, '') ?? 'a statement');
}

/** Says why a new item may not simply stand beside these old ones. */
function objections(old: Item[], { testMakers, fresh }: Scope): (item: Item) => string | undefined {
  const origins = new Map(old.flatMap(({ binds, origin }) => binds.map((name) => [name, origin])));
  const taken = new Set([...origins.keys(), ...freeNames(old)]);
  return (item) => {
    const reach = flatten([item]).find((each) => each.reach)?.reach;
    if (reach) return `adds code that ${reach}`;
    const name = item.binds.find((each) => taken.has(each) && !(item.origin && origins.get(each) === item.origin));
    if (name) return `redefines ${name.replace(/^\./, '')}`;
    if (item.isHook) return 'adds a hook around old tests';
    const runsNow = item.kind === 'definition' && item.calls.some((called) => fresh.has(called));
    // A loop has no scope of its own: a hook in it is around the tests outside it too.
    const holdsEffect = !item.title && item.kind === 'group' && item.items?.some(({ isHook }) => isHook);
    const isEffect = item.kind === 'effect' && !(item.binds.length === 0 && testMakers.has(item.calls[0] ?? ''));
    return runsNow || holdsEffect || isEffect ? 'adds code that runs before old tests' : undefined;
  };
}

function freeNames(items: Item[]): string[] {
  return items.flatMap(({ kind, uses, items: inner = [] }) => {
    if (kind !== 'group') return uses;
    const own = new Set(inner.flatMap(({ binds }) => binds));
    return [...uses, ...freeNames(inner).filter((name) => !own.has(name))];
  });
}
