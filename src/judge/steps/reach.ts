// Whether a change can be shown to lie out of a failing test's reach. Where in doubt, it does not.

import { posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import type { Change } from '../../kernel/git/trees.ts';
import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { anyOf, languageOf } from '../../languages/languages.ts';
import { readSyntax } from '../../languages/outline.ts';
import { functionIn } from '../../languages/shared/functions.ts';
import { keyOf, statementsIn } from '../../languages/shared/item.ts';
import { isDocumentation } from '../../rules/documentation.ts';
import type { Checker } from '../run/checker.ts';

/** Lines move, and addresses and times vary, from run to run. */
const INCIDENTAL = anyOf(
  ({ failures }) => failures?.incidental,
  /0x[0-9a-f]+|:\d+(:\d+)?(?=[:)\s]|$)|\bline \d+|\b[\d.]+ ?m?s\b/g,
);

/** Others import such a file by its folder's name, or by the package's. */
const STANDS_FOR_FOLDER = /^(index|__init__|mod|lib|main)$/;

interface TopStatement {
  key: string;
  text: string;
  /** Set where it only defines a function. */
  name?: string;
}

export function failsAlike(before = '', after = ''): boolean {
  return before.replace(INCIDENTAL, '') === after.replace(INCIDENTAL, '');
}

/**
 * Tells, for a test's file, whether the change only alters or adds plain top-level functions which neither that file,
 * nor a test helper, nor any other product code names.
 */
export async function outOfReach(
  checker: Checker,
  tree: TreeId,
  changes: Change[],
): Promise<(file: string) => boolean> {
  const paths = changes.map(({ path }) => path).filter((path) => !checker.isTest(path) && !isDocumentation(path));
  const [before, after] = await Promise.all([
    checker.read({ git: checker.tree }, paths),
    checker.read({ git: tree }, paths),
  ]);
  const [names, untouched]: [string[], string[]] = [[], []];
  for (const path of paths) {
    const [old, now] = [await statementsOf(path, before.get(path) ?? ''), await statementsOf(path, after.get(path))];
    if (!old || !now) return () => false;
    const oldKeys = new Set(old.map(({ key }) => key));
    const own = new Set(now.flatMap(({ key, name }) => (name && !oldKeys.has(key) ? name : [])));
    const rest = (statements: TopStatement[]) => statements.filter(({ name = '' }) => !own.has(name));
    const keys = (statements: TopStatement[]) => rest(statements).map(({ key }) => key);
    if (keys(old).join() !== keys(now).join()) return () => false;
    names.push(...own);
    untouched.push(...rest(now).map(({ text }) => text));
  }
  const words = new Set(untouched.flatMap((text) => text.split(/[^\p{ID_Continue}$]+/u)));
  const naming = await filesNaming(checker, tree, names);
  const isProduct = (path: string) => !isDocumentation(path) && path !== POLICY_FILE && !paths.includes(path);
  const isTestsOwn = (path: string) => checker.testFiles.has(path) && checker.isTest(path);
  if (names.some((name) => words.has(name)) || naming.some((path) => isProduct(path) && !isTestsOwn(path))) {
    return () => false;
  }
  // One test file may borrow a helper from another.
  const stems = naming.filter(isTestsOwn).map((path) => posix.parse(path).name);
  const reaching = new Set([...naming, ...(await filesNaming(checker, tree, stems))]);
  const listing = await checker.list(tree);
  return (file) => listing.has(file) && !reaching.has(file);
}

async function statementsOf(path: string, source: string | undefined): Promise<TopStatement[] | undefined> {
  if (source === undefined) return undefined;
  return readSyntax(path, source, (root) =>
    root.hasError
      ? undefined
      : statementsIn(root).map((node) => ({ key: keyOf(node), text: node.text, name: functionIn(node) })),
  );
}

export async function filesNaming({ repository }: Checker, tree: TreeId, words: string[]): Promise<string[]> {
  if (words.length === 0) return [];
  const ask = ['grep', '--no-color', '--full-name', '-lzwF', '-f', '-', tree];
  const found = await repository.git(ask, { input: words.join('\n'), allow: [1] });
  return splitRecords(found).map((record) => record.slice(tree.length + 1));
}

/** The word by which other code knows this file. */
export function nameOf(path: string): string {
  const { name } = posix.parse(path);
  return STANDS_FOR_FOLDER.test(name) || languageOf(path)?.compilesTogether
    ? posix.basename(posix.dirname(path))
    : name;
}
