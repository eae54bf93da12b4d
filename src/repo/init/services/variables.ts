// The variables that a project's tests expect.
import { parseEnv } from 'node:util';
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { orElse } from '../../../util/errors.ts';

export type Variables = Record<string, string>;

/** A later one outweighs an earlier. */
export const FOR_TESTS = [
  '{,.}env.{example,sample,template,dist}',
  '.env.{test,testing,ci}.{example,sample}',
  '.env.{test,testing}',
];
/** These would change how the sandbox or its tools work. */
const RESERVED =
  /^(PATH|HOME|USER|TMPDIR|CI|PGDATA|[A-Z]+PATH|\w+_(PROXY|OPTIONS|OPTS)|(LD|GIT|ASSAY|[A-Z]+_CONFIG)_\w+)$/i;
const MODE = /^(\w+_)?ENV(IRONMENT)?$/;
/** With one of these set, tests that skip themselves for lack of a key would run. */
const PLACEHOLDER = /^(null|none|todo)?$|\byour|^<.*>$|^\[.*\]$|x{3}|\.{3}|\*{3}|\$[({]/i;

export function variablesIn(files: ProjectFiles, globs: string[]): Variables {
  const texts = globs.flatMap((glob) => files.find(glob)).map((path) => orElse(() => files.read(path), ''));
  return Object.assign({}, ...texts.map((text) => parseEnv(text.replaceAll('\r\n', '\n'))));
}

/** Fills in references as dotenv, Compose and workflows write them, and leaves out what no test could use. */
export function usable(variables: Variables, known: Variables = variables): Variables {
  const filled = Object.entries(variables).map(([name, value]) => [name, expanded(value, known, [name])] as const);
  const isUsable = ([name, value]: readonly [string, string]) =>
    /^[A-Za-z_]\w*$/.test(name) &&
    !RESERVED.test(name) &&
    !PLACEHOLDER.test(value) &&
    (!MODE.test(name) || /^test/.test(value));
  return Object.fromEntries(filled.filter(isUsable));
}

export function expanded(text: string, known: Variables, within: string[] = []): string {
  return text
    .replace(/\$\{\{\s*job\.services\.[\w-]+\.ports\['?(\d+)'?\]\s*\}\}/g, '$1')
    .replace(/\$\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)(?::?-([^}]*)|:?\?[^}]*)?\}|\$(\w+)/g, (whole, a, b, fallback, c) => {
      const name = a ?? b ?? c;
      const value = !within.includes(name) && within.length < 4 && Object.hasOwn(known, name) && known[name];
      return value ? expanded(value, known, [...within, name]) : (fallback ?? whole);
    });
}
