// tox would test an installed copy, and fetch packages to make it. So its settings are read, and it is not run.
import { orElse } from '../../../util/errors.ts';
import type { ProjectFiles, Script } from '../../shared/setup-plan.ts';
import { iniDocument } from '../manifests/project.ts';

export interface ToxEnvironment extends Script {
  /** Lines of a requirements file. */
  deps: string[];
  extras: string[];
  env: Record<string, string>;
}

/** A line for some environments only, such as `py38: pytest<8`. */
const CONDITIONAL = /^[\w!{},.-]+: /;

/** The one that runs the tests has no name. */
export function toxEnvironments(checkout: ProjectFiles): ToxEnvironment[] {
  const sections = orElse(() => iniDocument(checkout.read('tox.ini')).value, {}) as Record<
    string,
    Record<string, string>
  >;
  return Object.entries(sections).flatMap(([header, fields]) => {
    const name = /^testenv(?:$|:(.+))/.exec(header);
    const lines = (...keys: string[]) => linesOf(keys.map((key) => fields[key] ?? '').join('\n'));
    const commands = lines('commands');
    const pairs = lines('setenv', 'set_env').flatMap((line) => {
      const [, key, value = ''] = /^(\w+) *= *(.*)/.exec(line) ?? [];
      return key ? [[key, value]] : [];
    });
    const extras = lines('extras').flatMap((line) => line.split(/[ ,]+/));
    const env = Object.fromEntries(pairs);
    return name ? { name: name[1] ?? '', run: commands.join(' && '), commands, deps: lines('deps'), extras, env } : [];
  });
}

/** Those that always hold, and whose substitutions are known. */
function linesOf(value: string): string[] {
  return value
    .replaceAll('\\\n', ' ')
    .replace(/\{(toxinidir|tox_root)\}/g, '.')
    .replace(/\{env_?python\}/g, 'python')
    .replace(/\{(env_?bin_?dir)\}\/|\{posargs\}|\[\]/g, '')
    .replace(/\{(?:posargs|env:\w+):([^{}]*)\}/g, '$1')
    .split('\n')
    .map((line) => line.replace(/\s#.*/, '').trim())
    .filter((line) => line && !CONDITIONAL.test(line) && !line.includes('{'));
}
