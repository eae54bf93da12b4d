import { evaluate, parse } from '@humanwhocodes/momoa';
import * as z from 'zod/mini';
import { AssayError, messageOf } from '../../../util/errors.ts';
import { shellWord } from '../../../util/shell.ts';
import { TOOLS_FOLDER, WORKDIR } from '../../shared/places.ts';
import { ask } from '../../shared/registries.ts';
import type { ProjectFiles, SetupPlan } from '../../shared/setup-plan.ts';
import { unlessPresent } from './manager.ts';
import { scriptsOf, stepsOf } from './scripts.ts';

export const DENO_SETTINGS = 'deno.json{,c}';
const CACHE = `${TOOLS_FOLDER}/deno`;
const SOURCES = '**/*.{,m}{j,t}s{,x}';
/** The tests seldom load these, so setup does not fail for what they alone import. */
const ASIDE = /^_?(scripts|tools|examples?|docs|bench\w*)\/|[._]bench\.\w+$/;
const REMOTE_IMPORT = /^(?:import|export|\})[^'"\n]*["']((?:jsr:|npm:|https:\/\/)[^"'\s]+)["']/gm;

const task = z.union([
  z.string(),
  z.pipe(
    z.object({ command: z.catch(z.string(), ''), dependencies: z.catch(z.array(z.string()), []) }),
    z.transform(({ command, dependencies }) =>
      [...dependencies.map((name) => `deno task ${shellWord(name)}`), command].filter(Boolean).join(' && '),
    ),
  ),
]);
const settings = z.object({ tasks: z.catch(z.record(z.string(), task), {}) });

export async function planDeno(checkout: ProjectFiles): Promise<SetupPlan> {
  const [file = ''] = checkout.find(DENO_SETTINGS);
  const { tasks } = readSettings(checkout, file);
  const steps = await stepsOf(tasks, 'deno', { name: 'test' });
  const last = steps.findLastIndex(({ runner }) => runner === 'deno');
  const own = steps.slice(0, last + 1).filter(({ runner, role }) => runner === 'deno' || role === 'build');
  const check = {
    name: 'test',
    run: own.map(({ run }) => run).join(' && ') || 'deno test --allow-all',
    runner: 'deno',
  };
  const hasTests = checkout.find('**/{,*[._]}test.{,m}{j,t}s{,x}', '**/__tests__').length > 0;
  // `deno install` fetches only what the settings name, and source files may name more.
  const importsIn = (paths: string[]) => [
    ...new Set(paths.flatMap((path) => [...checkout.read(path).matchAll(REMOTE_IMPORT)].map(([, name = '']) => name))),
  ];
  const named = importsIn(checkout.find(SOURCES));
  const needed = importsIn(checkout.find(SOURCES).filter((path) => !ASIDE.test(path)));
  const spare = named.filter((name) => !needed.includes(name));
  const caching = (names: string[]) => `deno cache ${names.map(shellWord).join(' ')}`;
  const program = unlessPresent('deno');
  const inputs = checkout.find(`**/${DENO_SETTINGS}`, 'deno.lock', 'import_map.json', '**/package.json');
  return {
    found: 'Deno',
    checks: hasTests ? [check] : [],
    first: check,
    scripts: await scriptsOf(tasks, 'deno'),
    install: {
      run: [
        ...program.install,
        'deno install',
        ...(needed.length > 0 ? [caching(needed)] : []),
        ...(spare.length > 0 ? [`{ ${caching(spare)} || true; }`] : []),
      ],
      inputs,
      outputs: [CACHE, 'node_modules', ...program.outputs],
      hosts: await hostsIn(
        [...named, ...inputs.filter((path) => !path.endsWith('package.json')).map(checkout.read)].join('\n'),
      ),
    },
    path: program.path,
    env: { DENO_DIR: `${WORKDIR}/${CACHE}` },
  };
}

function readSettings(checkout: ProjectFiles, file: string) {
  try {
    return settings.parse(evaluate(parse(checkout.read(file), { mode: 'jsonc', allowTrailingCommas: true })));
  } catch (cause) {
    throw new AssayError('bad-file', `${file} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
}

/** Of the hosts that Deno imports from unasked, those that the project uses. Only its help names them. */
async function hostsIn(text: string): Promise<string[]> {
  const usual = (await ask(['deno', 'help', 'install'])).match(/[\w.-]+(?=:443\b)/g) ?? [];
  const isUsed = (host: string) => text.includes(`//${host}/`) || (host.startsWith('jsr.') && text.includes('jsr:'));
  return [...new Set(usual)].filter(isUsed);
}
