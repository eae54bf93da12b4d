import type { Passage } from '../shared/item.ts';

const TOKEN = /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|(?:"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s()#"\\])+|\S/g;

/** One command of a CMakeLists.txt. */
export interface Command extends Passage {
  name: string;
  words: string[];
  end: number;
  /** Where each word ends. */
  ends: number[];
}

export function commandsIn(source: string): Command[] {
  const commands: Command[] = [];
  let [depth, start, line, words, ends] = [0, 0, 1, [] as string[], [] as number[]];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token.startsWith('#')) continue;
    if (words.length === 0) [start, line] = [index, line + source.slice(start, index).split('\n').length - 1];
    words.push(token);
    ends.push(index + token.length);
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    if (token !== ')' || depth > 0) continue;
    if (words[1] !== '(') throw new Error(`line ${line} is no command`);
    const [name, end] = [words[0]?.toLowerCase() ?? '', index + 1];
    commands.push({
      name,
      words: words.slice(2, -1),
      text: source.slice(start, end),
      line,
      end,
      ends: ends.slice(2, -1),
    });
    [words, ends] = [[], []];
  }
  if (words.length > 0) throw new Error('a command is not closed');
  return commands;
}
