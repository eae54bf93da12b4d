import { posix } from 'node:path';
import { languageOf, syntaxOf } from '../../../languages/languages.ts';
import { outline } from '../../../languages/outline.ts';
import { flatten, type Item } from '../../../languages/shared/item.ts';
import { type SortedFile, sortEdits } from '../../../rules/edits/growth/sort.ts';
import { isRespelt, modulesIn, strayImport } from '../../../rules/edits/moved-imports.ts';
import { isFixture } from '../../../rules/test-paths.ts';
import type { JudgedChange } from '../change.ts';
import { likelyMoves } from './moves.ts';

/** An old test file that the change edits and keeps. */
export interface EditedFile {
  path: string;
  /** Where it lies now, if it moved. */
  movedTo?: string;
  old: string;
  now: string;
  /** Absent for data and snapshots. */
  code?: SortedFile;
}

export const isSnapshot = (path: string) => /\.(snap|snapshot)$/.test(path);

export async function readEdited(change: JudgedChange, paths: string[]): Promise<EditedFile[]> {
  const changed = change.testChanges.map(({ path }) => path);
  const [before, after] = await bothForms(change, changed);
  const risky = new Set<string>();
  const fresh = await changedItems(changed, after, before);
  // A new helper may call another.
  for (let known = -1; known < risky.size; ) {
    known = risky.size;
    for (const { path, item } of fresh.filter(({ item }) => item.kind === 'definition')) {
      const disarms = (await syntaxOf(path)?.shapes?.())?.disarms.test(item.text);
      if (disarms || item.reach || wordsIn(item.text).some((word) => risky.has(word)))
        for (const name of namesOf(item)) risky.add(name);
    }
  }
  const files: EditedFile[] = [];
  for (const { path, before: was, after: is } of change.testChanges) {
    const [old, now] = [before.get(path), after.get(path)];
    if (
      !paths.includes(path) ||
      old === undefined ||
      now === undefined ||
      was?.mode !== is?.mode ||
      is?.mode === 'link'
    )
      continue;
    const isData = isFixture(path) || isSnapshot(path) || (!change.checker.testFiles.has(path) && !languageOf(path));
    // Bytes that are no UTF-8 all read alike, so an edit of them would go unseen.
    const code = isData || now.includes('\ufffd') ? undefined : await sortEdits(path, old, now, risky);
    if (isData || code?.edits.length) files.push({ path, old, now, code });
  }
  const among = (texts: Map<string, string>, wanted: (path: string) => boolean) =>
    new Map([...texts].filter(([path]) => wanted(path)));
  const gone = among(before, (path) => paths.includes(path) && !after.has(path) && change.checker.testFiles.has(path));
  const arrived = among(after, (path) => change.report.newTestFiles.includes(path));
  const modules = modulesIn(gone.size > 0 ? await change.checker.list(change.exact) : new Map());
  for (const move of likelyMoves(gone, arrived)) {
    const [old = '', now = ''] = [before.get(move.from), after.get(move.to)];
    const code = now.includes('\ufffd') ? undefined : await sortEdits(move.from, old, now, risky);
    if (!code || strayImport(code.before, code.after, move, modules)) continue;
    const edits = code.edits.filter((edit) => !isRespelt(edit, move));
    files.push({ path: move.from, movedTo: move.to, old, now, code: { ...code, edits } });
  }
  return files;
}

/** The other test files that the change writes to and that have this text, to which a test may have gone. */
export async function filesHolding(change: JudgedChange, { path, movedTo }: EditedFile, words: string) {
  const others = change.testChanges
    .map((each) => each.path)
    .filter((each) => each !== path && each !== movedTo && change.checker.testFiles.has(each));
  const [before, after] = await bothForms(change, others);
  const found: { path: string; code?: SortedFile }[] = [];
  for (const [path, now] of after) {
    if (now.includes(words)) found.push({ path, code: await sortEdits(path, before.get(path) ?? '', now, new Set()) });
  }
  return found;
}

/** Whether an import, or a path in quotes, names a file of the product that the change removes, or else adds. */
export function namesModule({ report, checker }: JudgedChange, item: Item, missing: 'before' | 'after'): boolean {
  const paths = item.origin ?? item.text.match(/(['"])\.[^'"]*\1/g)?.join(' ') ?? '';
  const words = paths.split(/[ ./'"]/);
  return report.changes.some((each) => {
    const { dir, name } = posix.parse(each.path);
    const names =
      /^(index|__init__)$/.test(name) || languageOf(each.path)?.compilesTogether ? posix.basename(dir) : name;
    return !each[missing] && !checker.isTest(each.path) && syntaxOf(each.path) && names && words.includes(names);
  });
}

/** Of the product: the names that old code can no longer use as it did, and all that the change touches. */
export async function productNames(change: JudgedChange): Promise<{ outdated: Set<string>; touched: Set<string> }> {
  const paths = change.report.changes
    .map(({ path }) => path)
    .filter((path) => !change.checker.isTest(path) && syntaxOf(path));
  const [before, after] = await bothForms(change, paths);
  const [lost, gained] = [await changedItems(paths, before, after), await changedItems(paths, after, before)];
  const headOf = ({ text }: Item) => text.trim().split(/\n|=>|\) \{/)[0];
  const heads = new Set(gained.map(({ path, item }) => `${path} ${headOf(item)}`));
  const kept = new Set([...after.values()].flatMap(wordsIn));
  const outdated = lost.flatMap(({ path, item }) => [
    ...(heads.has(`${path} ${headOf(item)}`) ? [] : namesOf(item)),
    // The fields of a type.
    ...(/^\s*\w+ (struct|interface)\b/.test(item.text) ? wordsIn(item.text).filter((word) => !kept.has(word)) : []),
  ]);
  return {
    outdated: new Set(outdated),
    touched: new Set([...outdated, ...gained.flatMap(({ item }) => namesOf(item))]),
  };
}

export function bothForms({ checker, start, exact }: JudgedChange, paths: string[]) {
  return Promise.all([checker.read({ git: start }, paths), checker.read({ git: exact }, paths)]);
}

/** The items of one form that the other does not have. */
async function changedItems(paths: string[], one: Map<string, string>, other: Map<string, string>) {
  const found: { path: string; item: Item }[] = [];
  for (const path of paths) {
    const [mine, theirs] = await Promise.all(
      [one, other].map(async (form) => flatten((await outline(path, form.get(path) ?? '')) ?? [])),
    );
    const keys = new Set(theirs?.map(({ key }) => key));
    found.push(...(mine ?? []).flatMap((item) => (keys.has(item.key) ? [] : { path, item })));
  }
  return found;
}

/** A method binds no name of its own. */
export function namesOf({ binds, text }: Item): string[] {
  return binds.length > 0
    ? binds.map((name) => name.replace(/^\./, ''))
    : (/^\s*func \(.*?\) (\w+)/.exec(text)?.slice(1) ?? []);
}

export function wordsIn(text: string): string[] {
  return text.match(/[\w$]+/g) ?? [];
}
