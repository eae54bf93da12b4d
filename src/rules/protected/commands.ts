import { posix } from 'node:path';
import { allOf, anyOf } from '../../languages/languages.ts';
import { commandsIn } from '../../util/shell.ts';

/** What a shell script's text names. It errs toward naming too much: a name that is no file protects nothing. */
export interface Mentions {
  /** Programs, scripts, modules and settings that are run or loaded, from the root of the tree. */
  loads: string[];
  /** The name of each tool that it starts. */
  tools: string[];
  /** Words that may be the names of scripts in a package's manifest. */
  packageScripts: { folder: string | undefined; name: string }[];
}

const WRAPPER = anyOf(
  ({ loading }) => loading?.wrappers,
  /^(env|exec|time|timeout|nice|xvfb-run|run|if|then|else|do|!)$/,
);
const INTERPRETER = anyOf(({ loading }) => loading?.interpreters, /^((ba|z|da)?sh|source|\.)$/);
const PACKAGE_MANAGER = anyOf(({ loading }) => loading?.scripts?.managers);
const EVERY_PACKAGE = anyOf(({ loading }) => loading?.scripts?.everyPackage);
const LOADER_VARIABLE = anyOf(({ loading }) => loading?.variables, /^(BASH_ENV|\w*CONFIG\w*)=/);
const LOADER_FLAG =
  /^(-[rcpmfR]|--?(require|import|[\w-]*loader|[\w-]*config[\w-]*|[\w-]*reporters?|[\w-]*setup[\w-]*|file|env-file[\w-]*|rcfile|project|package|preload|plugin|exec|toolexec|overlay|modfile|(test)?environment|testRunner))$/i;

/** The files that a tool takes its commands from. */
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
]);

export function mentionsIn(script: string, startFolder: string): Mentions {
  const found: Mentions = { loads: [], tools: [], packageScripts: [] };
  let folder = startFolder;
  for (const words of commandsIn(script)) {
    if (words[0] === 'cd') folder = posix.join(folder, words[1]?.includes('$') ? '.' : (words[1] ?? '.'));
    else readCommand(words, folder, found);
  }
  return found;
}

function readCommand(words: string[], folder: string, found: Mentions): void {
  const load = (word: string) => {
    // What a variable holds is not known, so the rest is tried from here.
    const path = word.replace(/^(\$\{?\w+\}?|\/workspace)?\//, '');
    found.loads.push(posix.join(folder, path), posix.normalize(path));
  };
  const parts = words.flatMap((word) => (word.startsWith('-') ? word.split('=') : [word]));
  const start = parts.findIndex((word) => PACKAGE_MANAGER.test(word));
  if (start >= 0) {
    const within = parts.some((word) => EVERY_PACKAGE.test(word)) ? undefined : folder;
    const names = parts.slice(start + 1).flatMap((word) => allOf(({ loading }) => loading?.scripts?.nameIn(word)));
    found.packageScripts.push(...names.map((name) => ({ folder: within, name })));
  }

  let expectsProgram = true;
  parts.forEach((whole, index) => {
    const word = whole.replace(/^\w+=(--?[\w-]+=?)?|^[@+]/, '');
    const flag = parts[index - 1]?.replace(/^\w+=/, '') ?? '';
    if (/^\w+=/.test(whole)) {
      if (LOADER_VARIABLE.test(whole)) word.split(',').forEach(load);
    } else if (word.startsWith('-')) {
      // What follows these is a test, or a file that is only read.
      if (/^--(test|check)$/.test(word)) expectsProgram = false;
    } else if (LOADER_FLAG.test(flag)) {
      load(word);
      if (flag === '-m') found.tools.push(word);
      // After `sh -c` comes a command, and after `-m` only arguments.
      if (flag === '-m') expectsProgram = INTERPRETER.test(word);
      else if (flag === '-c' && expectsProgram) readCommand(parts.slice(index), folder, found);
    } else if (expectsProgram && !/^\d+\w?$/.test(word)) {
      const name = posix.basename(word);
      const handsOn = WRAPPER.test(name) || INTERPRETER.test(name) || PACKAGE_MANAGER.test(name);
      if (word !== '.' && (word.includes('/') || !handsOn)) load(word);
      found.tools.push(name);
      RECIPES.get(name)?.forEach(load);
      expectsProgram = handsOn || WRAPPER.test(`${name} ${parts[index + 1]}`);
    }
  });
}
