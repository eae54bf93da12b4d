// tox would test an installed copy, and fetch packages to make it. So its settings are read, and it is not run.
import { parse } from 'smol-toml';
import { orElse } from '../../../util/errors.ts';
import { shellWord } from '../../../util/shell.ts';
import { listOf, tableAt, valueAt } from '../../shared/manifests/reader.ts';
import type { ProjectFiles, Script } from '../../shared/setup-plan.ts';
import { iniDocument } from '../manifests/project.ts';

export interface ToxEnvironment extends Script {
  /** Lines of a requirements file. */
  deps: string[];
  extras: string[];
  env: Record<string, string>;
}

type Sections = Record<string, Record<string, string>>;

/** A line for some environments only, such as `py38: pytest<8`. */
const CONDITIONAL = /^[\w!{},.-]+: /;

/** The one that runs the tests has no name. */
export function toxEnvironments(checkout: ProjectFiles): ToxEnvironment[] {
  const inIni = orElse(() => iniDocument(checkout.read('tox.ini')).value, {}) as Sections;
  return Object.entries({ ...orElse(() => sectionsInToml(checkout), {}), ...inIni }).flatMap(([header, fields]) => {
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

/** The same settings in tox.toml or pyproject.toml, as tox.ini would have them. */
function sectionsInToml(checkout: ProjectFiles): Sections {
  const own = checkout.read('tox.toml');
  const settings = own ? parse(own) : tableAt(parse(checkout.read('pyproject.toml')), 'tool', 'tox');
  const texts = (list: unknown) => listOf(list).filter((each) => typeof each === 'string');
  const sectionOf = (table: unknown) => ({
    commands: listOf(valueAt(table, 'commands'))
      .map((words) => texts(words).map(shellWord).join(' '))
      .join('\n'),
    deps: texts(valueAt(table, 'deps')).join('\n'),
    extras: texts(valueAt(table, 'extras')).join('\n'),
    set_env: Object.entries(tableAt(table, 'set_env'))
      .flatMap(([name, value]) => (typeof value === 'string' ? `${name}=${value}` : []))
      .join('\n'),
  });
  const named = Object.entries(tableAt(settings, 'env')).map(([name, table]) => [`testenv:${name}`, sectionOf(table)]);
  return { testenv: sectionOf(valueAt(settings, 'env_run_base')), ...Object.fromEntries(named) };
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
