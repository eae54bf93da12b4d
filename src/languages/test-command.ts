// A module names its test command and no runner, so the runner is told from the command.

import { basename } from 'node:path';
import { commandsIn } from '../util/shell.ts';
import { type KnownRunner, UNITTEST_MAIN } from './runners.ts';
import { HOOKS } from './shared/places.ts';

export interface TestCommand {
  command: string[];
  /** Without one, the exit code decides. */
  runner?: KnownRunner;
  env?: Record<string, string>;
}

export function testCommandOf(command: string[], tests: string[]): TestCommand {
  const at = command.findIndex((word, index) => word === '-m' && command[index + 1] === 'unittest');
  if (at > 0) return { command: command.toSpliced(at, 2, `${HOOKS}/${UNITTEST_MAIN}`), runner: 'unittest' };
  const runner = guessRunner(command);
  if (runner !== 'node') return { command, runner };
  return { command: command.flatMap((word, index) => (index > 0 && filesIn(word, tests)) || word), runner };
}

/** For one file, a plain `node --test` only starts a second Node to run it, which doubles the cost. */
export function withoutParent({ command, runner }: TestCommand, sources: Map<string, string>): TestCommand | undefined {
  const [program = '', flag, file = '', ...more] = command;
  const isPlain = basename(program) === 'node' && flag === '--test' && more.length === 0;
  if (!isPlain || !sources.has(file.replace(/^\.\//, ''))) return undefined;
  // With no parent, Node 24 obeys `only` unasked, and leaves the other tests out.
  if ([...sources.values()].some((text) => /\.only\b|\bonly\s*:/.test(text))) return undefined;
  return { command: [program, file], runner, env: { ASSAY_LONE_FILE: '1' } };
}

/** Since version 21, `node --test` takes no folder. */
function filesIn(folder: string, tests: string[]): string[] | undefined {
  const prefix = `${folder.replace(/^\.\/|\/+$/g, '')}/`;
  const scripts = tests.filter((path) => path.startsWith(prefix) && /\.[cm]?js$/.test(path));
  const named = scripts.filter((path) => /^test[-.]|[._-](test|spec)\.\w+$/.test(basename(path)));
  return scripts.length > 0 ? (named.length > 0 ? named : scripts).map((path) => `./${path}`) : undefined;
}

function guessRunner(command: string[]): KnownRunner | undefined {
  const words = commandsIn(command.join(' '))
    .flat()
    .map((word) => basename(word));
  if (words.includes('--test')) return 'node';
  if (words.includes('go') && words.includes('test')) return 'go';
  return (['pytest', 'vitest', 'jest', 'mocha'] as const).find((name) => words.includes(name));
}
