const TOKEN = /&&|[;|&()`\n]|(?:[^\s;|&()`'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
/** These change the shell itself, and so what follows them. */
const STATEFUL = /^(cd|export|set|source|\.|unset|trap|\w+=\S*)$/;

/** The words of a script, and its operators, with their quotes still on. */
export function wordsOf(script: string): string[] {
  return script.match(TOKEN) ?? [];
}

export function unquoted(word: string): string {
  return word.replace(/\\?["']/g, '');
}

/** The parts of `a && b`, where each means the same when it is run alone. Any other script is one part. */
export function partsOf(script: string): string[] {
  const parts: string[][] = [[]];
  for (const word of wordsOf(script)) {
    if (word === '&&') parts.push([]);
    else if (/^[;|&()`\n]$/.test(word)) return [script];
    else parts.at(-1)?.push(word);
  }
  const standsAlone = ([first = 'cd', ...rest]: string[]) =>
    !STATEFUL.test(first) || (first.includes('=') && rest.length > 0);
  return parts.every(standsAlone) ? parts.map((words) => words.join(' ')) : [script];
}
