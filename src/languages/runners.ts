import { basename } from 'node:path';
import { allOf } from './languages.ts';
import type * as list from './list.ts';
import { type Runner, readJunitLazily, TEST_SOURCES } from './shared/runner.ts';
import { commandsIn } from './shell.ts';

type NamesIn<Each> = Each extends { runners: infer Runners } ? keyof Runners : never;
export type KnownRunner = NamesIn<(typeof list)[keyof typeof list]> | 'junit' | 'tap';

export const RUNNER: Record<KnownRunner, Runner> = Object.assign({}, ...allOf(({ runners }) => runners), {
  junit: { files: /./, read: readJunitLazily },
  tap: {
    files: /./,
    // The package called tap then prints the protocol, whatever reporter it is set to.
    env: () => ({ TAP: '1' }),
    readsOutput: true,
    sources: TEST_SOURCES,
    read: async (...report) => (await import('./shared/tap.ts')).readTap(...report),
  } satisfies Runner,
});
const NAMES = Object.keys(RUNNER) as KnownRunner[];
/** Those that assay.toml may name. */
export const CHECK_RUNNERS = NAMES;

export interface TestCommand {
  command: string[];
  /** Without one, the exit code decides. */
  runner?: KnownRunner;
  env?: Record<string, string>;
}

/** A module names its test command and no runner, so the runner is told from the command. */
export async function testCommandOf(command: string[], tests: string[]): Promise<TestCommand> {
  const words = (await commandsIn(command.join(' '))).flat().map((word) => basename(word));
  for (const runner of NAMES) {
    const launched = RUNNER[runner].launch?.(command, words, tests);
    if (launched) return { command: launched, runner };
  }
  const named = NAMES.filter((name) => RUNNER[name].tool && !RUNNER[name].launch && !RUNNER[name].isForChecksOnly);
  return { command, runner: words.flatMap((word) => named.filter((name) => name === word))[0] };
}

export function withoutParent({ command, runner }: TestCommand, sources: Map<string, string>): TestCommand | undefined {
  const quicker = runner && RUNNER[runner].shortcut?.(command, sources);
  return quicker && { ...quicker, runner };
}
