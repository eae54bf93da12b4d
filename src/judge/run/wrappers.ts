// `make test` names no language, so the scripts that a command leads to are read for the programs that they name.

import { posix } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import { allOf } from '../../languages/languages.ts';
import { programsIn } from '../../util/shell.ts';
import type { TreeReader } from './trees.ts';

const MAX_SCRIPT_BYTES = 2 ** 18;
const SCRIPT_FILES = allOf(({ loading }) => loading?.scripts?.file);
const RECIPES: [program: RegExp, file: RegExp][] = [
  [/^g?make$/, /(^|\/)(GNUm|[Mm])akefile$/],
  [/^just$/, /^\.?[Jj]ustfile$/],
  [/^task$/, /^[Tt]askfile\.ya?ml$/],
  ...allOf(({ toolchain }) => toolchain?.recipes),
];

/** The words of these commands, and of each script of the tree that they lead to. */
export async function wordsBehind(trees: TreeReader, tree: TreeId, commands: string): Promise<string[]> {
  const listing = await trees.list(tree);
  const [words, read] = [new Set<string>(), new Set<string>()];
  for (let text = commands; text; ) {
    // A Makefile may put @, + or - before a command.
    const fresh = programsIn(text.replace(/(?<!\S)[@+-]+/g, '')).filter((word) => !words.has(word));
    for (const word of fresh) words.add(word);
    const recipes = RECIPES.filter(([program]) => fresh.some((word) => program.test(posix.basename(word)))).flatMap(
      ([, file]) => [...listing.keys()].filter((path) => file.test(path)),
    );
    const scripts = fresh
      .map((word) => posix.normalize(word))
      .filter((path) => /\.(sh|bash|mk)$|(^|\/)[^./]+$/.test(path) || listing.get(path)?.mode === 'executable');
    const paths = [...recipes, ...scripts].filter(
      (path) => !read.has(path) && (listing.get(path)?.size ?? Infinity) <= MAX_SCRIPT_BYTES,
    );
    for (const path of paths) read.add(path);
    text = [...(await trees.read({ git: tree }, paths))].map(([path, source]) => scriptIn(path, source)).join('\n');
  }
  return [...words];
}

function scriptIn(path: string, source: string): string {
  if (SCRIPT_FILES.includes(path)) return /"scripts"\s*:\s*\{((?:"(?:\\.|[^"\\])*"|[^"}])*)/.exec(source)?.[1] ?? '';
  // Of a program in another language, only the interpreter counts.
  return /^#!(?!.*\b(\w*sh|make)\b).*/.exec(source)?.[0] ?? source.replace(/^[ \t]*#(?!!).*/gm, '');
}
