// Which edits are rewrites of released tests, and whether each new form fails on the base.
import { posix } from 'node:path';
import { editTree } from '../../../kernel/git/trees.ts';
import { languageOf } from '../../../languages/languages.ts';
import { outline } from '../../../languages/outline.ts';
import { flatten, type Item } from '../../../languages/shared/item.ts';
import type { Title } from '../../../languages/shared/titles.ts';
import type { SortedEdit } from '../../../rules/edits/growth/sort.ts';
import { isUnder } from '../../../rules/report.ts';
import { checksOf, hurried, narrowed } from '../../run/narrow.ts';
import type { Results, Test } from '../../run/results.ts';
import type { JudgedChange } from '../change.ts';
import type { Checked } from '../checks.ts';
import { type EditedFile, isSnapshot, namesOf, productNames, wordsIn } from './edited.ts';

export interface Ground {
  change: JudgedChange;
  checked: Checked;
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
  const { facts, after: items = [] } = file.code ?? {};
  const was = before && facts?.get(before);
  if (!before || !was || released.size === 0) return undefined;
  const under = await testsOn(ground, file, edit, before);
  const replaced = under.filter((test) => released.has(test));
  if (replaced.length === 0) return undefined;
  if (replaced.length < under.length && !(edit.kind === 'rows' && edit.lostRows <= leaves(replaced).length))
    return undefined;

  const { outdated, touched } = await productNames(change);
  const names = (item: Item) => [...(facts?.get(item)?.names ?? [])];
  // One outdated test can keep its whole file or package from loading, and all its neighbours are then released too.
  const isOnlyGone =
    replaced.every((test) => checked.authored.statusOf(test) === 'gone') && checked.authored.faults.length > 0;
  if (isOnlyGone && ![...names(before), ...before.binds].some((name) => outdated.has(name))) return undefined;

  const passing = checked.counted.tests.filter(({ status }) => status === 'passed');
  const isFresh = (test: Test) => !change.baseline.results.find(test) && !taken.has(test);
  const oldKeys = new Set(flatten(file.code?.before ?? []).map(({ key }) => key));
  const heirs = edit.after
    ? [edit.after]
    : flatten(items).filter((item) => item.kind === before.kind && !oldKeys.has(item.key));
  const shared = (item: Item) => names(item).filter((name) => was.names.has(name)).length;
  for (const heir of heirs.sort((a, b) => shared(b) - shared(a))) {
    const now = facts?.get(heir);
    if (!now || now.checks < was.checks || now.exits > was.exits || (heir.reach && heir.reach !== before.reach))
      continue;
    const titles = heir.title ? pathTo(items, heir) : edit.titles;
    const fresh = passing.filter(
      (test) => isFresh(test) && replaced.some(({ file }) => file === test.file) && isUnder(titles, test.name),
    );
    const kept = replaced.flatMap((test) => passing.find((each) => each === checked.counted.find(test)) ?? []);
    const successors = kept.length === replaced.length ? kept : [...kept, ...fresh];
    if (leaves(successors).length < leaves(replaced).length) continue;
    for (const test of successors) taken.add(test);
    return { replaced, successors, titles, isAimed: [...names(heir), ...heir.binds].some((name) => touched.has(name)) };
  }
  return undefined;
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
export async function runOnBase({ change, checked }: Ground, tests: Test[]): Promise<Results> {
  const { checker, start, testChanges } = change;
  const git = await editTree(
    checker.repository,
    start,
    testChanges.map(({ path, after }) => [path, after]),
  );
  const tree = await narrowed(
    checker,
    { git },
    tests.map(({ file }) => file),
  );
  return (await checker.run(tree, hurried(checksOf(checker, tests), checked.counted))).results;
}

/** The new forms that fail there, if there is one for each test that was replaced. */
export function redIn(onBase: Results, { replaced, successors, isAimed }: Rewrite): Test[] | undefined {
  const cannotLoad = ({ file }: Test) => onBase.faults.some((fault) => fault.file === file || !fault.file);
  const red = leaves(successors).filter(
    (test) => onBase.statusOf(test) === 'failed' || (isAimed && onBase.statusOf(test) === 'gone' && cannotLoad(test)),
  );
  return red.length >= leaves(replaced).length ? red : undefined;
}
