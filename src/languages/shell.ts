// The one reader of shell commands. It goes by the grammar of bash.
import type { Parse, SyntaxNode } from './syntax.ts';

/** Bare words and &&. Most scripts are no more, and are spared loading the grammar. */
const PLAIN = /^(?:[\w ./:=@*,+-]|&&)*$/;
const HOLDS_WORDS = /^(program|list|pipeline|subshell|command|do_group|ERROR)$|_(statement|command|clause|item)$/;
const COMMANDS = ['command', 'declaration_command', 'test_command', 'variable_assignment', 'file_redirect', 'ERROR'];
const TEXTS = ['string', 'raw_string', 'heredoc_body'];
/** These change the shell itself, and so what follows them. */
const STATEFUL = /^(cd|export|set|source|\.|unset|trap|\w+=\S*)$/;

const loadBash = async () => (await import('./syntax.ts')).loadGrammar('bash');

/** The words of a script, and its operators, with their quotes still on. */
export async function wordsOf(script: string): Promise<string[]> {
  return PLAIN.test(script) ? (script.match(/&&|[^ &]+/g) ?? []) : (await loadBash())(script, wordsIn);
}

function wordsIn(node: SyntaxNode): string[] {
  if (HOLDS_WORDS.test(node.type)) return node.children.flatMap(wordsIn);
  return node.type === 'comment' ? [] : [node.text];
}

/**
 * The words of each command that a text could run, without their quotes. Quoted text that may be run is read as a script
 * too, as in sh -c "a && b", node -e "require('./a.js')" or RUN="./a.sh".
 */
export async function commandsIn(text: string): Promise<string[][]> {
  const lines = text.trim().split('\n');
  if (!lines.every((line) => PLAIN.test(line))) return readCommands(text, await loadBash());
  return lines.flatMap((line) => line.split('&&')).map((command) => command.split(' ').filter(Boolean));
}

function readCommands(script: string, parse: Parse): string[][] {
  return parse(script, (root) => {
    const lines = script.replaceAll('\\\n', ' ').split('\n');
    // In what is not all shell, such as a Makefile, one odd line must not hide the others.
    if (root.hasError && lines.length > 1) return lines.flatMap((line) => readCommands(line, parse));
    return root.descendantsOfType([...COMMANDS, ...TEXTS]).flatMap((node) => {
      if (COMMANDS.includes(node.type)) return [wordsIn(node).map(unquoted)];
      const inside = node.type === 'heredoc_body' ? node.text : node.text.slice(1, -1).replaceAll('\\"', '"');
      const mayRun = root.hasError || node.parent?.type === 'variable_assignment' || /[\s;&|(]/.test(inside);
      return mayRun && inside.length < script.length ? readCommands(inside, parse) : [];
    });
  });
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
