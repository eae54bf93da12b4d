import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { Change } from '../../kernel/git/trees.ts';
import { approval, type Reason } from '../../kernel/reason.ts';
import { languageOf, listsTests } from '../../languages/languages.ts';
import { declaresTests, outline } from '../../languages/outline.ts';
import type { Item } from '../../languages/shared/item.ts';
import { showTitles } from '../../languages/shared/titles.ts';
import { excerpt } from '../excerpt.ts';
import type { EditedTest } from '../report.ts';
import { isFixture } from '../test-paths.ts';
import { type ChangeView, textOf } from '../view.ts';
import { compareItems, type Edit } from './compare.ts';
import { modulesIn, strayImport } from './moved-imports.ts';
import { newFileRules } from './new-files.ts';

import { editedAssertionHelpers } from './outside.ts';

export interface TestEdits {
  reasons: Reason[];
  edited: EditedTest[];
  newTestFiles: string[];
}

/** Beyond this, one reason speaks for the whole file. */
const MAX_REASONS_A_FILE = 6;
const SNAPSHOT = /\.(snap|snapshot)$/;

/** Step 3. */
export async function findTestEdits(view: ChangeView): Promise<TestEdits> {
  const found: TestEdits = { reasons: [], edited: [], newTestFiles: [] };
  const moved = new Set(view.moved.flatMap(({ from, to }) => [from, to]));
  const changes = view.changes.filter(
    ({ path }) => view.isTest(path) && !moved.has(path) && (isFixture(path) || !listsTests(path)),
  );
  for (const { path, edits } of await editedAssertionHelpers(view)) {
    found.reasons.push(...edits.flatMap((edit) => describe(path, [edit], undefined, undefined)));
  }
  let modules: Set<string> | undefined;
  for (const move of view.moved.filter(({ to }) => view.isTest(to) && !isFixture(to))) {
    modules ??= modulesIn(view.after);
    const entry = view.after.get(move.to);
    const items = (await read(move.to, entry?.mode, view.content(entry)))?.items ?? [];
    const stray = strayImport(items, items, move, modules);
    const message = `${move.from} was moved to ${move.to}, where its import of ${stray?.binds} leads to another file.`;
    if (stray) found.reasons.push(aboutEdit(message, { file: move.to, line: stray.line }, excerpt(undefined, stray)));
  }
  if (changes.length === 0) return found;
  const objectionsTo = newFileRules(view);
  const arrivals = new Map(changes.flatMap((change) => (change.before ? [] : [[posix.basename(change.path), change]])));

  for (const change of changes) {
    const { path } = change;
    const [before, after] = await Promise.all(
      [change.before, change.after].map((entry) => read(path, entry?.mode, view.content(entry))),
    );
    if (!before) {
      const items = after?.items ?? [];
      if (declaresTests(items)) found.newTestFiles.push(path);
      if (!isFixture(path)) found.reasons.push(...describe(path, objectionsTo(path, items), undefined, after));
      continue;
    }
    const edits = after ? editsBetween(path, before, after) : undefined;
    if (edits?.length === 0) continue;
    const successor = after ? undefined : arrivals.get(posix.basename(path));
    found.reasons.push(
      ...(edits ? describe(path, edits, before, after) : [wholeFile(change, before, successor, view)]),
    );
    const isShared = languageOf(path)?.compilesTogether && edits?.some(({ titles }) => titles.length === 0);
    if (isShared || !declaresTests(before.items ?? [])) found.edited.push({ titles: [] });
    else found.edited.push(...(edits ?? [{ titles: [] }]).map(({ titles }) => ({ file: path, titles })));
  }
  return found;
}

interface Version {
  bytes: Buffer | undefined;
  text: string;
  isLink: boolean;
  /** Absent for data, where every byte may count. */
  items: Item[] | undefined;
}

async function read(path: string, mode: string | undefined, bytes: Buffer | undefined): Promise<Version | undefined> {
  if (!mode) return undefined;
  const text = textOf(bytes);
  const isLink = mode === 'link';
  const isCode = bytes && isUtf8(bytes) && !isLink && (SNAPSHOT.test(path) || !isFixture(path));
  return { bytes, text, isLink, items: isCode ? await outline(path, text) : undefined };
}

/** Undefined where the two cannot be compared piece by piece. */
function editsBetween(path: string, before: Version, after: Version): Edit[] | undefined {
  if (before.isLink !== after.isLink) return undefined;
  if (after.bytes && before.bytes?.equals(after.bytes)) return [];
  if (/(^|\/)readme(\.\w+)?$/i.test(path) && !isFixture(path) && !before.text.includes('>>>')) return [];
  if (!before.items || !after.items) return undefined;
  return SNAPSHOT.test(path) ? snapshotEdits(before.items, after.items) : compareItems(before.items, after.items);
}

/** A new test brings a new entry. */
function snapshotEdits(before: Item[], after: Item[]): Edit[] | undefined {
  const nameOf = ({ text }: Item) => /^exports\[`([^`\\$]*)`\] = `(?:[^`\\$]|\\.|\$(?!\{))*`;?$/s.exec(text)?.[1];
  const [oldKeys, newKeys] = [before, after].map((items) => new Set(items.map(({ key }) => key)));
  const oldNames = new Set([undefined, ...before.map(nameOf)]);
  const onlyGrew =
    before.every(({ key }) => newKeys?.has(key)) &&
    after.every((item) => oldKeys?.has(item.key) || !oldNames.has(nameOf(item)));
  return onlyGrew && before.length < after.length ? [] : undefined;
}

function aboutEdit(message: string, where: Reason['where'], detail: string): Reason {
  return approval('test-edited', message, { where, detail });
}

function describe(file: string, edits: Edit[], before: Version | undefined, after: Version | undefined): Reason[] {
  if (edits.length > MAX_REASONS_A_FILE) {
    const details = new Set(edits.map(linesOf));
    const detail = [...details].join('\n').split('\n').length > 60 ? excerptOf(before, after) : [...details].join('\n');
    return [aboutEdit(`${file}: this makes ${edits.length} edits that bear on old tests.`, { file }, detail)];
  }
  return edits.map((edit) => {
    const test = showTitles(edit.titles);
    const isOwn = (edit.before ?? edit.after)?.title !== undefined && !edit.what.startsWith('adds');
    const what = !test ? edit.what : isOwn && edit.before ? `${edit.what} "${test}"` : `${edit.what}, in "${test}"`;
    const line = (edit.after ?? edit.before)?.line;
    return aboutEdit(`${file}: this ${what}.`, { file, ...(line && { line }), ...(test && { test }) }, linesOf(edit));
  });
}

/** For a group that is gone, its own first line says too little. */
function linesOf({ before, after }: Edit): string {
  const inner = after ? [] : (before?.items ?? []);
  const heads = inner.map((item) => excerpt({ ...item, text: item.text.split('\n')[0] ?? '' }, undefined));
  if (before?.items && after?.items) {
    return [excerpt(before, after), ...compareItems(before.items, after.items).map(linesOf)].join('\n');
  }
  return [excerpt(before, after), ...heads].join('\n');
}

function excerptOf(before: Pick<Version, 'text'> | undefined, after: Pick<Version, 'text'> | undefined): string {
  return excerpt(before && { text: before.text, line: 1 }, after && { text: after.text, line: 1 });
}

function wholeFile(
  { path, after }: Change,
  before: Version,
  successor: Change | undefined,
  { content }: ChangeView,
): Reason {
  const now = after ?? successor?.after;
  if (!now)
    return aboutEdit(
      `${path} was deleted.`,
      { file: path },
      listTests(before.items ?? [])
        .slice(0, 60)
        .join('\n'),
    );
  const message = successor
    ? `${path} was moved to ${successor.path}, and changed.`
    : `${path}, which tests use, was changed.`;
  return aboutEdit(message, { file: path }, excerptOf(before, { text: textOf(content(now)) }));
}

function listTests(items: Item[]): string[] {
  return items.flatMap(({ kind, title, line, items = [] }) =>
    kind === 'test' && title ? [`-${line}: ${showTitles([title])}`] : listTests(items),
  );
}
