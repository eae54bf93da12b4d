import { allOf } from './languages.ts';
import type * as list from './list.ts';
import { type Runner, readJunitLazily } from './shared/runner.ts';

type NamesIn<Each> = Each extends { runners: infer Runners } ? keyof Runners : never;
export type KnownRunner = NamesIn<(typeof list)[keyof typeof list]> | 'junit';

export const RUNNER: Record<KnownRunner, Runner> = Object.assign({}, ...allOf(({ runners }) => runners), {
  junit: { files: /./, read: readJunitLazily },
});
export const UNITTEST_MAIN = 'unittest-main.py';
const NAMES = Object.keys(RUNNER) as KnownRunner[];
/** Those that assay.toml may name. */
export const CHECK_RUNNERS = NAMES.filter((name) => !RUNNER[name].isForModulesOnly);
