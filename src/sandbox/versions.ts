// A repository may choose among the versions that a version manager has installed. It names a number, and never a path.
import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { allOf } from '../languages/languages.ts';
import { isWithin } from '../languages/shared/pin.ts';
import { orElse } from '../util/errors.ts';
import { findProgram } from '../util/programs.ts';

export interface InstalledVersion {
  program: string;
  version: string;
  prefix: string;
  parts: Record<string, RegExp>;
}

const namesIn = (folder: string) => orElse(() => readdirSync(folder), []);

/** For `PROGRAM@VERSION`: the one on PATH if it fits, or else the newest that does. */
export function installedVersion(name: string): InstalledVersion | undefined {
  const [, program = '', wanted = ''] = /^(\w+)@([\d.]+)$/.exec(name) ?? [];
  const installed =
    program && allOf(({ toolchain }) => toolchain?.pin).find((pin) => pin.program === program)?.installed;
  if (!installed) return undefined;
  const fitting = installed
    .folders()
    .flatMap((folder) =>
      namesIn(folder).map((each) => ({ folder: join(folder, each), version: each.replace(/^v/, '') })),
    )
    .filter(({ version }) => /^\d+\.\d+\.\d+$/.test(version) && isWithin(version, wanted))
    .flatMap(({ folder, version }) => installed.prefixes.map((inner) => ({ version, prefix: join(folder, inner) })))
    .filter(({ prefix }) => findProgram(join(prefix, 'bin', program)))
    .map(({ version, prefix }) => ({ program, version, prefix: realpathSync(prefix), parts: installed.parts }))
    .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
  return fitting.find(({ prefix }) => findProgram(program) === join(prefix, 'bin', program)) ?? fitting[0];
}

/** Its own files, without the packages that the user has installed there. */
export function partsOf({ prefix, parts }: InstalledVersion): string[] {
  return Object.entries(parts).flatMap(([folder, own]) =>
    namesIn(join(prefix, folder)).flatMap((name) => (own.test(name) ? join(prefix, folder, name) : [])),
  );
}
