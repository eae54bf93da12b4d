// CMakeLists.txt is a program. Only new source files, and new test programs, may be put into it without a person.
import { posix } from 'node:path';
import { diffArrays } from 'diff';
import type { Passage } from '../shared/item.ts';
import type { Around, Difference, ManifestReader } from '../shared/manifests/reader.ts';

const TOKEN = /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|(?:"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s()#"\\])+|\S/g;
const SOURCE = /^[\w./-]+\.(c|cc|cpp|cxx|h|hh|hpp)$/;
const LISTS_SOURCES = /^(add_library|add_executable|target_sources|set|list)$/;
const ABOUT_TARGET =
  /^(target_(link_libraries|include_directories|compile_features)|(gtest|catch|doctest)_discover_tests)$/;

interface Command extends Passage {
  name: string;
  words: string[];
}

export const readCmakeLists: ManifestReader = (before, after, around) => {
  const [old, now] = [commandsIn(before), commandsIn(after)];
  const kept = ({ name, words }: Command) =>
    JSON.stringify([name, LISTS_SOURCES.test(name) ? words.filter((word) => !isNewSource(word, around)) : words]);
  const parts = diffArrays(old, now, { comparator: (a, b) => kept(a) === kept(b), maxEditLength: 1000 });
  if (!parts) throw new Error('too much of it has changed');
  const added = parts.flatMap((part) => (part.added ? part.value : []));
  const programs = added.filter((command) => isNewProgram(command, around)).map(({ words }) => words[0]);
  const isFree = ({ name, words }: Command) => {
    if (name === 'add_test') return words.length === 4 && words[0] === 'NAME' && programs.includes(words[3]);
    return (
      programs.includes(words[0]) &&
      (name === 'add_executable' || (ABOUT_TARGET.test(name) && (name.startsWith('target') || words.length === 1)))
    );
  };
  const about = (command: Command, lines: ReturnType<Difference['lines']>): Difference => ({
    name: command.name,
    weight: 'person',
    lines: () => lines,
  });
  return [
    ...parts.flatMap((part) => (part.removed ? part.value : [])).map((command) => about(command, [command, undefined])),
    ...added.filter((command) => !isFree(command)).map((command) => about(command, [undefined, command])),
  ];
};

function isNewSource(word: string, { path, has, isChanged }: Around): boolean {
  const file = posix.join(posix.dirname(path), word);
  return SOURCE.test(word) && isChanged(file) && !has(file);
}

function isNewProgram({ name, words: [target = '', ...sources] }: Command, around: Around): boolean {
  const isPlain = name === 'add_executable' && /^\w+$/.test(target) && sources.every((word) => SOURCE.test(word));
  return isPlain && sources.some((word) => isNewSource(word, around));
}

function commandsIn(source: string): Command[] {
  const commands: Command[] = [];
  let [depth, start, words] = [0, 0, [] as string[]];
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token.startsWith('#')) continue;
    if (words.length === 0) start = index;
    words.push(token);
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    if (token !== ')' || depth > 0) continue;
    const line = source.slice(0, start).split('\n').length;
    commands.push({
      name: words[0]?.toLowerCase() ?? '',
      words: words.slice(2, -1),
      text: source.slice(start, index + 1),
      line,
    });
    if (words[1] !== '(') throw new Error(`line ${line} is no command`);
    words = [];
  }
  if (words.length > 0) throw new Error('a command is not closed');
  return commands;
}
