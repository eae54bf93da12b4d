import { posix } from 'node:path';
import { allOf, anyOf, languageOf } from '../../languages/languages.ts';
import { commandsIn } from '../../languages/shell.ts';

/** What a shell script's text names. It errs toward naming too much: a name that is no file protects nothing. */
export interface Mentions {
  /** Modules and settings that a tool is told to load, from the root of the tree. */
  loads: string[];
  /** Scripts and programs that are started. One may be the product. */
  starts: string[];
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
const SYNTAX_CHECKER = anyOf(({ loading }) => loading?.syntaxCheckers);
const PACKAGE_MANAGER = anyOf(({ loading }) => loading?.scripts?.managers);
const EVERY_PACKAGE = anyOf(({ loading }) => loading?.scripts?.everyPackage);
const LOADER_VARIABLE = anyOf(({ loading }) => loading?.variables, /^(BASH_ENV|\w*CONFIG\w*)=/);
const LOADER_FLAG =
  /^(-[rcpfR]|--?(require|import|[\w-]*loader|[\w-]*config[\w-]*|[\w-]*reporters?|[\w-]*setup[\w-]*|file|env-file[\w-]*|rcfile|project|package|preload|plugin|exec|toolexec|overlay|modfile|(test)?environment|testRunner))$/i;
/** Each means "load this" to some tools, and "check", "recurse", "force" or the like to others. */
const AMBIGUOUS_FLAG = /^(-[rcpfR]|--(file|project|package))$/;
/** What follows is measured or left out, and the program is still to come. */
const SELECTING_FLAG = /^--(source|src|include|exclude|omit)$/;
/** These read, format, compile or move the files that they are given, and run none. */
const READER = anyOf(
  ({ loading }) => loading?.readers,
  /^(cp|mv|rm|mkdir|ls|cat|chmod|diff|cmp|grep|rg|test|\[|tar|zip|wc|shellcheck|shfmt|cc|gcc|g\+\+|clang.*)$/,
);
const RUNNERS = allOf(({ runners }) => Object.keys(runners ?? {}));
const TAKES_MODULES = anyOf(({ loading }) => loading?.takesModules);

/** The files that a tool takes its commands from. */
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
]);

export async function mentionsIn(script: string, startFolder: string): Promise<Mentions> {
  const found: Mentions = { loads: [], starts: [], tools: [], packageScripts: [] };
  let folder = startFolder;
  for (const words of await commandsIn(script)) {
    if (words[0] === 'cd') folder = posix.join(folder, words[1]?.includes('$') ? '.' : (words[1] ?? '.'));
    else readCommand(words, folder, found);
  }
  return found;
}

function readCommand(words: string[], folder: string, found: Mentions): void {
  const addTo = (list: string[]) => (word: string) => {
    // What a variable holds is not known, so the rest is tried from here.
    const path = word.replace(/^(\$\{?\w+\}?|\/workspace)?\//, '');
    list.push(posix.join(folder, path), posix.normalize(path));
  };
  const [load, run] = [addTo(found.loads), addTo(found.starts)];
  const parts = words.flatMap((word) => (word.startsWith('-') ? word.split('=') : [word]));
  const start = parts.findIndex((word) => PACKAGE_MANAGER.test(word));
  if (start >= 0) {
    const within = parts.some((word) => EVERY_PACKAGE.test(word)) ? undefined : folder;
    const names = parts.slice(start + 1).flatMap((word) => allOf(({ loading }) => loading?.scripts?.nameIn(word)));
    found.packageScripts.push(...names.map((name) => ({ folder: within, name })));
  }

  let [expectsProgram, program, isInterpreted] = [true, '', false];
  parts.forEach((whole, index) => {
    const word = whole.replace(/^\w+=(--?[\w-]+=?)?|^[@+]/, '');
    const flag = parts[index - 1]?.replace(/^\w+=/, '') ?? '';
    const isModule = flag === '-m' && !READER.test(program) && !RUNNERS.includes(program);
    if (/^\w+=/.test(whole)) {
      if (LOADER_VARIABLE.test(whole)) word.split(',').forEach(load);
    } else if (word.startsWith('-')) {
      // What follows these is a test, or a file that is only read.
      if (/^--(test|check)$/.test(word) || (word === '-c' && SYNTAX_CHECKER.test(program))) expectsProgram = false;
    } else if (LOADER_FLAG.test(flag)) {
      // After `sh -c` comes a command.
      if (flag === '-c' && expectsProgram && !PACKAGE_MANAGER.test(program))
        readCommand(parts.slice(index), folder, found);
      if (!AMBIGUOUS_FLAG.test(flag) || isLoadedBy(program, flag, word)) load(word);
      else if (mayBeLoadedBy(program, flag, word)) run(word);
    } else if (isModule || (expectsProgram && !/^\d+\w?$/.test(word) && !SELECTING_FLAG.test(flag))) {
      program = posix.basename(word);
      const handsOn = WRAPPER.test(program) || INTERPRETER.test(program) || PACKAGE_MANAGER.test(program);
      // A bare word is found on the PATH, or is the name of a script in a manifest.
      const isFile = word.includes('/') || (!handsOn && (isInterpreted || word.includes('.')));
      if (word !== '.' && (isModule || isFile)) run(word);
      found.tools.push(program);
      RECIPES.get(program)?.forEach(load);
      isInterpreted ||= INTERPRETER.test(program);
      expectsProgram = handsOn || WRAPPER.test(`${program} ${parts[index + 1]}`);
    }
  });
}

function isLoadedBy(program: string, flag: string, word: string): boolean {
  const name = posix.basename(word);
  const isSettings =
    /config|\.\w*rc\b/.test(name) || (/\.|^[A-Z]/.test(name) && !languageOf(word) && !word.startsWith('src/'));
  return isSettings || TAKES_MODULES.test(`${program} ${flag}`);
}

/** Of a tool that is not known, this much is sure: a file of settings is never a folder's index. */
function mayBeLoadedBy(program: string, flag: string, word: string): boolean {
  if (READER.test(program) || (flag === '-c' && INTERPRETER.test(program))) return false;
  return posix.extname(word) !== '' || !/^-[cf]$/.test(flag);
}
