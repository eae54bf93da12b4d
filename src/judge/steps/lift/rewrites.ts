// Which edits are rewrites of released tests, and whether each new form fails on the base.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { editTree } from '../../../kernel/git/trees.ts';
import { languageOf } from '../../../languages/languages.ts';
import { outline } from '../../../languages/outline.ts';
import { flatten, type Item } from '../../../languages/shared/item.ts';
import type { Title } from '../../../languages/shared/titles.ts';
import type { Facts, SortedEdit, SortedFile } from '../../../rules/edits/growth/sort.ts';
import { isUnder, type Move } from '../../../rules/report.ts';
import { checksOf, hurried, narrowed } from '../../run/narrow.ts';
import { brokeDown, type Results, type Test } from '../../run/results.ts';
import type { JudgedChange } from '../change.ts';
import type { Checked } from '../checks.ts';
import { afterMoves } from '../regressions.ts';
import { type EditedFile, filesHolding, isSnapshot, namesModule, namesOf, productNames, wordsIn } from './edited.ts';
import { asIfUnmoved } from './moves.ts';

export interface Ground {
  change: JudgedChange;
  /** Its count has each test of a file that moved and changed at the old place. */
  checked: Checked;
  moves: Move[];
  /** The tests that passed on the base, and those of them that the exam released and the change does outdate. */
  old: Test[];
  released: Set<Test>;
}

export interface Rewrite {
  replaced: Test[];
  successors: Test[];
  /** Of the new form. Empty where that is no one test or group. */
  titles: Title[];
  /** Whether the new form names what the change touches. If not, to fail with its whole file shows nothing of it. */
  isAimed: boolean;
  /** It is of a table, some of whose rows were not released. */
  isPartial?: boolean;
}

/** Undefined unless the edit bears on released tests alone, and takes nothing from them. `taken` have a predecessor. */
export async function asRewrite(
  ground: Ground,
  file: EditedFile,
  edit: SortedEdit,
  taken: Set<Test>,
): Promise<Rewrite | undefined> {
  const { change, checked, released } = ground;
  const { before } = edit;
  const was = before && file.code?.facts.get(before);
  if (!before || !was || released.size === 0) return undefined;
  const under = await testsOn(ground, file, edit, before);
  const replaced = under.filter((test) => released.has(test));
  if (replaced.length === 0) return undefined;
  const isPartial = replaced.length < under.length;
  if (isPartial && !(edit.kind === 'rows' && edit.lostRows <= leaves(replaced).length)) return undefined;

  const { outdated, touched } = await productNames(change);
  // One outdated test can keep its whole file or package from loading, and all its neighbours are then released too.
  const isOnlyGone =
    replaced.every((test) => checked.authored.statusOf(test) === 'gone') &&
    (checked.authored.faults.length > 0 || replaced.some((test) => neverStarted(checked.authored, test)));
  const uses = (item: Item, { names }: Facts, wanted: Set<string>) =>
    [...names, ...item.binds].some((name) => wanted.has(name));
  if (isOnlyGone && !uses(before, was, outdated) && !namesModule(change, before, 'after')) return undefined;

  const passing = checked.counted.tests.filter(({ status }) => status === 'passed');
  const isFresh = (test: Test) => !change.baseline.results.find(test) && !taken.has(test);
  const shared = ({ now }: Heir) => [...now.names].filter((name) => was.names.has(name)).length;
  const heirs = await heirsOf(change, file, edit);
  for (const { heir, now, titles, path } of heirs.sort((a, b) => shared(b) - shared(a))) {
    if (now.checks < was.checks || now.exits > was.exits || (heir.reach && heir.reach !== before.reach)) continue;
    const isInPlace = (test: Test) => (path ? test.file === path : replaced.some(({ file }) => file === test.file));
    const fresh = passing.filter((test) => isFresh(test) && isInPlace(test) && isUnder(titles, test.name));
    const kept = replaced.flatMap((test) => passing.find((each) => each === checked.counted.find(test)) ?? []);
    const successors = kept.length === replaced.length ? kept : [...kept, ...fresh];
    if (leaves(successors).length < leaves(replaced).length) continue;
    for (const test of successors) taken.add(test);
    return {
      replaced,
      successors,
      titles,
      isPartial,
      isAimed: uses(heir, now, touched) || namesModule(change, heir, 'before'),
    };
  }
  return undefined;
}

interface Heir {
  heir: Item;
  now: Facts;
  titles: Title[];
  /** Where it lies in another file. */
  path?: string;
}

/** What may be the new form of an old item. In another file, a test must keep its title. */
async function heirsOf(change: JudgedChange, file: EditedFile, { before, after, titles }: SortedEdit): Promise<Heir[]> {
  const within = (code: SortedFile | undefined, path?: string) => {
    const oldKeys = new Set(flatten(code?.before ?? []).map(({ key }) => key));
    const isNew = ({ kind, key, title }: Item) =>
      kind === before?.kind && !oldKeys.has(key) && (!path || isDeepStrictEqual(title, before.title));
    return (after ? [after] : flatten(code?.after ?? []).filter(isNew)).flatMap((heir) => {
      const now = code?.facts.get(heir);
      return now ? { heir, now, path, titles: heir.title ? pathTo(code?.after ?? [], heir) : titles } : [];
    });
  };
  const others = !after && before?.title ? await filesHolding(change, file, before.title[0] ?? '') : [];
  return [...within(file.code), ...others.flatMap(({ path, code }) => within(code, path))];
}

/** The old tests that an item is, holds, or serves through any chain of helpers. */
async function testsOn({ change, old }: Ground, file: EditedFile, edit: SortedEdit, item: Item): Promise<Test[]> {
  const { checker } = change;
  const within = (path: string, titles: Title[]) =>
    old.filter((test) => test.file === path && isUnder(titles, test.name));
  if (item.kind === 'test' || item.kind === 'group') return within(file.path, edit.titles);
  const isShared = !checker.testFiles.has(file.path);
  if (item.kind === 'effect' || namesOf(item).length === 0)
    return isShared || (!edit.titles.length && languageOf(file.path)?.compilesTogether)
      ? old
      : within(file.path, edit.titles);

  const isNear = (path: string) =>
    path === file.path || (item.kind !== 'import' && (isShared || posix.dirname(path) === posix.dirname(file.path)));
  const paths = [...(await checker.list(change.start)).keys()].filter((path) => checker.isTest(path) && isNear(path));
  const stem = posix.parse(file.path).name;
  const users: { path: string; item: Item; titles: Title[]; words: string[] }[] = [];
  for (const [path, text] of await checker.read({ git: change.start }, paths.filter(languageOf))) {
    if (path !== file.path && !isShared && !languageOf(path)?.compilesTogether && !text.includes(stem)) continue;
    const items = (await outline(path, text)) ?? [];
    for (const each of flatten(items))
      users.push({ path, item: each, titles: pathTo(items, each), words: wordsIn(each.text) });
  }
  const [names, found] = [new Set(namesOf(item)), new Set<Test>()];
  for (const name of names) {
    for (const { path, item: user, titles } of users.filter(({ words }) => words.includes(name))) {
      if (user.kind === 'import') {
        if (user.origin?.endsWith(name)) names.add(user.binds[0] ?? name);
      } else if (user.kind === 'definition' && !user.items && namesOf(user).length > 0)
        for (const each of namesOf(user)) names.add(each);
      else for (const test of checker.testFiles.has(path) ? within(path, titles) : old) found.add(test);
    }
  }
  return [...found];
}

/** The titles of an item and of the groups around it. */
export function pathTo(items: Item[], wanted: Item): Title[] {
  const holder = items.find((item) => flatten([item]).includes(wanted));
  const own = holder?.title ? [holder.title] : [];
  return !holder || holder === wanted ? own : [...own, ...pathTo(holder.items ?? [], wanted)];
}

/** A test that holds others fails with any of them. */
export function leaves(tests: Test[]): Test[] {
  const holds = (one: Test, other: Test) => ['/', ' > '].some((joint) => other.name.startsWith(one.name + joint));
  return tests.filter((one) => !tests.some((other) => other.file === one.file && holds(one, other)));
}

/** A snapshot's entries are named after their tests. Any other file's readers are those that fail without it. */
export async function asNewData(ground: Ground, { path, old: before, now }: EditedFile): Promise<Rewrite | undefined> {
  const { change, checked, old, released } = ground;
  if (released.size === 0 || now.length < before.length / 2) return undefined;
  let readers: Test[];
  if (isSnapshot(path)) {
    const [was, is] = [entriesIn(before), entriesIn(now)];
    const own = old.filter(({ file }) => posix.basename(path).startsWith(posix.basename(file)));
    const owners = [...was]
      .filter(([name, text]) => is.get(name) !== text)
      .map(([name]) =>
        is.has(name) ? own.filter((test) => plain(name.replace(/ \d+$/, '')) === plain(test.name)) : [],
      );
    const rest = (text: string) => text.replace(ENTRY, '').trim();
    if (owners.some((tests) => tests.length === 0) || rest(before) !== rest(now)) return undefined;
    readers = [...new Set(owners.flat())];
  } else {
    const { checker } = change;
    const git = await editTree(checker.repository, change.exact, [[path, undefined]]);
    const { results } = await checker.run({ git }, hurried(checker.suites, checked.counted));
    readers = old.filter((test) => checked.counted.statusOf(test) === 'passed' && results.statusOf(test) !== 'passed');
  }
  const successors = readers
    .flatMap((test) => checked.counted.find(test) ?? [])
    .filter(({ status }) => status === 'passed');
  const isSound =
    readers.length > 0 && successors.length === readers.length && readers.every((test) => released.has(test));
  return isSound ? { replaced: readers, successors, titles: [], isAimed: false } : undefined;
}

const ENTRY = /^exports\[`((?:[^`\\]|\\.)*)`\] = `((?:[^`\\$]|\\.|\$(?!\{))*)`;?$/gms;
const entriesIn = (text: string) => new Map([...text.matchAll(ENTRY)].map(([, name = '', value]) => [name, value]));
const plain = (name: string) => name.replaceAll(' > ', ' ');

/** The change's tests on the base's code. */
export async function runOnBase({ change, checked, moves }: Ground, tests: Test[]): Promise<Results> {
  const { checker, start, testChanges } = change;
  const git = await editTree(
    checker.repository,
    start,
    testChanges.map(({ path, after }) => [path, after]),
  );
  const tree = await narrowed(
    checker,
    { git },
    tests.map(afterMoves(moves)).map(({ file }) => file),
  );
  return asIfUnmoved((await checker.run(tree, hurried(checksOf(checker, tests), checked.counted))).results, moves);
}

/** Some runners give no report at all once one file cannot load. */
function neverStarted(results: Results, { check }: Test): boolean {
  const run = results.of(check);
  return !!run && brokeDown(run) && run.ending.kind === 'exited' && run.tests.length === 0;
}

/** The new forms that fail there, if there is one for each test that was replaced. */
export function redIn(onBase: Results, { replaced, successors, isAimed }: Rewrite): Test[] | undefined {
  const cannotLoad = (test: Test) =>
    onBase.faults.some(({ file }) => file === test.file || !file) || neverStarted(onBase, test);
  const red = leaves(successors).filter(
    (test) => onBase.statusOf(test) === 'failed' || (isAimed && onBase.statusOf(test) === 'gone' && cannotLoad(test)),
  );
  return red.length >= leaves(replaced).length ? red : undefined;
}
