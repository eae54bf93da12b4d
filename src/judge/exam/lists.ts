// Some builds run only the tests that a list names. So an exam also keeps what its files added to such lists,
// and nothing else of them: the rest may be the solution.
import { diffArrays } from 'diff';
import type { Digest } from '../../kernel/digest.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { listTree, readFileAt } from '../../kernel/git/trees.ts';
import { addToGitTree, type Content } from '../../kernel/tree.ts';
import { allOf } from '../../languages/languages.ts';
import type { Entry } from '../../languages/shared/entries.ts';

const TOKEN = /[()]|[^\s()]+/g;

/** By a list's path: its text on the exam's base, and what goes where in that text. */
export type Lists = Record<string, { before: Digest; entries: (Pick<Entry, 'at' | 'words'> & { text: string })[] }>;

/** What these lists gained for `files` between two trees. */
export async function listsBetween(content: Content, [from, to]: [TreeId, TreeId], paths: string[], files: string[]) {
  const lists: Lists = {};
  for (const path of paths) {
    const [before, after] = await Promise.all([from, to].map((tree) => readFileAt(content.repository, tree, path)));
    const found = before && after ? await entriesIn(content, to, path, [String(before), String(after)], files) : [];
    const entries = found.map(({ start, end, ...rest }) => ({ ...rest, text: String(after).slice(start, end) }));
    if (before && entries.length > 0) lists[path] = { before: content.store.put(before), entries };
  }
  return lists;
}

export async function listing(...[content, tree, ...rest]: Parameters<typeof listsNaming>): Promise<TreeId> {
  const edited = await listsNaming(content, tree, ...rest);
  return Object.keys(edited).length > 0 ? addToGitTree(content, tree, edited) : tree;
}

/** The tree's lists once they name these of the exam's files, in the exam's words, and no longer name the `others`. */
export async function listsNaming(
  content: Content,
  tree: TreeId,
  lists: Lists = {},
  files: string[],
  others: string[] = [],
) {
  const edited: Record<string, { digest: Digest }> = {};
  for (const [path, list] of Object.entries(lists)) {
    const present = await readFileAt(content.repository, tree, path);
    if (!present) continue;
    const [before, now] = [String(content.store.get(list.before)), String(present)];
    const stale = await entriesIn(content, tree, path, [before, now], [...files, ...others]);
    const bare = stale.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), now);
    const places = placesIn(before, bare);
    const whole = list.entries.reduceRight((text, entry) => {
      const at = places.get(entry.at);
      return at === undefined ? text : text.slice(0, at) + textFor(entry, files) + text.slice(at);
    }, bare);
    if (whole !== now) edited[path] = { digest: content.store.put(whole) };
  }
  return edited;
}

/** A list that cannot be read stays as it is, and its build says what is wrong with it. */
async function entriesIn(
  { repository }: Content,
  tree: TreeId,
  path: string,
  forms: [string, string],
  files: string[],
) {
  const [load] = allOf(({ listsTests, testEntries }) => (listsTests?.test(path) ? testEntries : undefined));
  const [find, paths] = await Promise.all([load?.(), listTree(repository, tree)]);
  try {
    return find?.(...forms, { path, files, has: (file) => paths.has(file) }) ?? [];
  } catch {
    return [];
  }
}

/** Less the words for the files that are not there. */
function textFor({ text, words }: Lists[string]['entries'][number], files: string[]): string {
  const absent = Object.entries(words).flatMap(([file, word]) => (files.includes(file) ? [] : word));
  if (absent.length === Object.keys(words).length) return '';
  return text.replace(/\s*([^\s()]+)/g, (spaced, word) => (absent.includes(word) ? '' : spaced));
}

/** For the end of each word that `now` still has, where it ends there. */
function placesIn(before: string, now: string): Map<number, number> {
  const [was, is] = [[...before.matchAll(TOKEN)], [...now.matchAll(TOKEN)]];
  const endOf = (token: RegExpExecArray | undefined) => (token ? token.index + token[0].length : 0);
  const parts = diffArrays(was, is, { comparator: (a, b) => a[0] === b[0], maxEditLength: 5000 }) ?? [];
  const places = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, value } of parts) {
    for (const _ of value) {
      const [old, kept] = [added ? undefined : was[from++], removed ? undefined : is[to++]];
      if (old && kept) places.set(endOf(old), endOf(kept));
    }
  }
  return places;
}
