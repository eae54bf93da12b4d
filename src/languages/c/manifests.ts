// CMakeLists.txt is a program. Only new source files, and new test programs, may be put into it without a person.
import { posix } from 'node:path';
import { diffArrays } from 'diff';
import type { Entry, EntryFinder } from '../shared/entries.ts';
import type { Difference, ManifestReader } from '../shared/manifests/reader.ts';
import { type Command, commandsIn } from './commands.ts';

const SOURCE = /^[\w./-]+\.(c|cc|cpp|cxx|h|hh|hpp)$/;
const ENDINGS = ['.c', '.cc', '.cpp', '.cxx'];
const LISTS_SOURCES = /^(add_library|add_executable|target_sources|set|list|foreach)$/;
const ABOUT_TARGET =
  /^(target_(link_libraries|include_directories|compile_features)|(gtest|catch|doctest)_discover_tests)$/;
/** `add_test`, or a project's own `add_unit_test`. */
const DECLARES_TEST = /^(?!set_).*test/;
const HERE = /^"?(\$\{CMAKE_CURRENT_(SOURCE|LIST)_DIR\}\/)?|"$/g;

/** What is known of the files beside a list. */
interface Sources {
  path: string;
  isNew(path: string): boolean;
  isNewTest(path: string): boolean;
  isOldTest(path: string): boolean;
}

export const readCmakeLists: ManifestReader = (before, after, { path, has, isChanged, isTest }) => {
  const isNew = (file: string) => isChanged(file) && !has(file);
  const { removed, added } = compare(before, after, {
    path,
    isNew,
    isNewTest: (file) => isNew(file) && isTest(file),
    isOldTest: (file) => has(file) && isTest(file),
  });
  const about = (command: Command, lines: ReturnType<Difference['lines']>): Difference => ({
    name: command.name,
    weight: 'person',
    lines: () => lines,
  });
  return [
    ...removed.map((command) => about(command, [command, undefined])),
    ...added.filter(({ serves }) => !serves).map(({ command }) => about(command, [undefined, command])),
  ];
};

export const findEntries: EntryFinder = (before, after, { path, files, has }) => {
  const isNew = (file: string) => files.includes(file);
  const isOldTest = (file: string) => has(file) && !isNew(file);
  const { added, words } = compare(before, after, { path, isNew, isNewTest: isNew, isOldTest });
  const placed = (text: string, end: number) => ({ start: after.slice(0, end - text.length).trimEnd().length, end });
  return [
    ...added.flatMap(({ command: { text, end }, at, serves }) =>
      serves ? { ...placed(text, end), at, words: serves } : [],
    ),
    ...words.map(({ word, file, end, at }): Entry => ({ ...placed(word, end), at, words: { [file]: word } })),
  ].sort((a, b) => a.end - b.end);
};

/** An added command `serves` the new files that it is for, if it needs no person. `at` is a place in the old form. */
function compare(before: string, after: string, sources: Sources) {
  const [old, now] = [commandsIn(before), commandsIn(after)];
  const keyOf = (command: Command) => {
    const files = newFilesIn(command, sources);
    return JSON.stringify([command.name, command.words.filter((_, index) => !files[index])]);
  };
  const oldKeys = old.map(({ name, words }) => JSON.stringify([name, words]));
  const parts = diffArrays(oldKeys, now.map(keyOf), { maxEditLength: 1000 });
  if (!parts) throw new Error('too much of it has changed');

  const [removed, fresh] = [[] as Command[], [] as { command: Command; at: number }[]];
  const words: { word: string; file: string; end: number; at: number }[] = [];
  let [was, is] = [0, 0];
  for (const part of parts) {
    for (const _ of part.value) {
      const [from, to] = [part.added ? undefined : old[was++], part.removed ? undefined : now[is++]];
      if (from && to) words.push(...newWords(from, to, sources));
      else if (from) removed.push(from);
      else if (to) fresh.push({ command: to, at: old[was - 1]?.end ?? 0 });
    }
  }
  const programs = new Map(fresh.flatMap(({ command }) => programIn(command, sources) ?? []));
  const added = fresh.map((each) => ({
    ...each,
    serves: mayReplace(each.command, old)
      ? undefined
      : (programs.get(programServedBy(each.command) || likeAnOldProgram(each.command, old)) ??
        likeAnOldTest(each.command, old, sources)),
  }));
  return { removed, added, words };
}

/** For each word, the new file that it names. A list of tests may leave out their endings. */
function newFilesIn({ name, words }: Command, sources: Sources): (string | undefined)[] {
  if (!LISTS_SOURCES.test(name)) return [];
  const listsStems =
    /^(set|list|foreach)$/.test(name) && words.some((word) => stemOf(word, sources.path, sources.isOldTest));
  return words.map((word, index) => {
    const file = sourceAt(word, sources.path);
    if (index === 0) return undefined;
    if (file) return sources.isNew(file) ? file : undefined;
    return listsStems ? stemOf(word, sources.path, sources.isNewTest) : undefined;
  });
}

function newWords(old: Command, now: Command, sources: Sources) {
  let kept = 0;
  return newFilesIn(now, sources).flatMap((file, index) => {
    if (!file) kept++;
    return file ? { word: now.words[index] ?? '', file, end: now.ends[index] ?? 0, at: old.ends[kept - 1] ?? 0 } : [];
  });
}

function programIn(command: Command, sources: Sources): [[string, Entry['words']]] | undefined {
  const [target = '', ...rest] = command.words;
  const isPlain =
    command.name === 'add_executable' && /^[\w-]+$/.test(target) && rest.every((word) => sourceAt(word, ''));
  const named = newFilesIn(command, sources).flatMap((file, index) => (file ? [[file, command.words[index]]] : []));
  return isPlain && named.length > 0 ? [[target, Object.fromEntries(named)]] : undefined;
}

/** Without `NAME`, `add_test` quietly takes the place of a test of the same name. A project's own command may call it so. */
function mayReplace({ name, words: [title = ''] }: Command, old: Command[]): boolean {
  if (!DECLARES_TEST.test(name) || ABOUT_TARGET.test(name) || title === 'NAME') return false;
  return old.some(({ name: other, words }) => words.includes(title) || (other === name && words[0]?.includes('$')));
}

/** The program that a command is wholly about. */
function programServedBy({ name, words }: Command): string {
  const [first = '', second, third, fourth = ''] = words;
  if (name === 'add_test') {
    if (words.length === 4 && first === 'NAME' && third === 'COMMAND')
      return fourth.replace(/^\$<TARGET_FILE:(.*)>$/, '$1');
    return words.length === 2 && second ? second : '';
  }
  const isAbout = name === 'add_executable' || (ABOUT_TARGET.test(name) && (name.startsWith('target') || !second));
  return isAbout ? first : '';
}

/** The program of a project's own `set_warnings(new)`, or of `list(APPEND TESTS new)`, where an old one has the same line. */
function likeAnOldProgram({ name, words }: Command, old: Command[]): string {
  const place = name === 'list' && words[0] === 'APPEND' ? 2 : 0;
  const programs = old.flatMap((other) => (other.name === 'add_executable' ? other.words.slice(0, 1) : []));
  const isTwin = (other: Command) =>
    other.name === name &&
    programs.includes(other.words[place] ?? '') &&
    JSON.stringify(other.words.with(place, '')) === JSON.stringify(words.with(place, ''));
  const program = words[place];
  return program && !/^(set|unset|option|include|function|macro)$/.test(name) && old.some(isTwin) ? program : '';
}

/** A command that declares a new test file in the very words in which an old one declares another. */
function likeAnOldTest(
  command: Command,
  old: Command[],
  { path, isNewTest, isOldTest }: Sources,
): Entry['words'] | undefined {
  const testIn = ({ words }: Command, isWanted: Sources['isNew']) =>
    words
      .map((word) => ({ word, file: sourceAt(word, path) ?? stemOf(word, path, isWanted) ?? '' }))
      .sort((a, b) => b.word.length - a.word.length)
      .find(({ file }) => file && isWanted(file));
  const formOf = ({ name, words }: Command, file: string) =>
    JSON.stringify([name, words.map((word) => word.split(posix.parse(file).name))]);
  const own = DECLARES_TEST.test(command.name) && testIn(command, isNewTest);
  const isTwin = (other: Command) => {
    const theirs = other.name === command.name && testIn(other, isOldTest);
    return own && theirs && formOf(other, theirs.file) === formOf(command, own.file);
  };
  return own && old.some(isTwin) ? { [own.file]: own.word } : undefined;
}

function sourceAt(word: string, list: string): string | undefined {
  const plain = word.replace(HERE, '');
  return SOURCE.test(plain) ? posix.join(posix.dirname(list), plain) : undefined;
}

function stemOf(word: string, list: string, isWanted: Sources['isNew']): string | undefined {
  return ENDINGS.map((ending) => sourceAt(word + ending, list)).find((file) => file && isWanted(file));
}
