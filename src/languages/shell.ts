// Reads a shell script exactly, by the grammar of bash.
import type { SyntaxNode } from './syntax.ts';

/** Bare words and &&. Most scripts are no more, and are spared loading the grammar. */
const PLAIN = /^(?:[\w ./:=@*,+-]|&&)*$/;
const HOLDS_WORDS = /^(program|list|pipeline|subshell|command|do_group|ERROR)$|_(statement|command|clause|item)$/;
/** These change the shell itself, and so what follows them. */
const STATEFUL = /^(cd|export|set|source|\.|unset|trap|\w+=\S*)$/;

/** The words of a script, and its operators, with their quotes still on. */
export async function wordsOf(script: string): Promise<string[]> {
  if (PLAIN.test(script)) return script.match(/&&|[^ &]+/g) ?? [];
  const wordsIn = (node: SyntaxNode): string[] =>
    HOLDS_WORDS.test(node.type) ? node.children.flatMap(wordsIn) : node.type === 'comment' ? [] : [node.text];
  return (await (await import('./syntax.ts')).loadGrammar('bash'))(script, wordsIn);
}

export function isOperator(word: string): boolean {
  return /^[;|&()]+$/.test(word);
}

export function unquoted(word: string): string {
  return word.replace(/\\?["']/g, '');
}

/** The parts of `a && b`, where each means the same when it is run alone. Any other script is one part. */
export async function partsOf(script: string): Promise<string[]> {
  const parts: string[][] = [[]];
  for (const word of await wordsOf(script)) {
    if (word === '&&') parts.push([]);
    else if (isOperator(word) || script.includes('\n')) return [script];
    else parts.at(-1)?.push(word);
  }
  const standsAlone = ([first = 'cd', ...rest]: string[]) =>
    !STATEFUL.test(first) || (first.includes('=') && rest.length > 0);
  return parts.every(standsAlone) ? parts.map((words) => words.join(' ')) : [script];
}
