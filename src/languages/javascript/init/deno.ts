import { posix } from 'node:path';
import { evaluate, parse } from '@humanwhocodes/momoa';
import * as z from 'zod/mini';
import { AssayError, messageOf } from '../../../util/errors.ts';
import { escapeRegExp } from '../../../util/redact.ts';
import { inFolder, shellWord } from '../../../util/shell.ts';
import { TOOLS_FOLDER, WORKDIR } from '../../shared/places.ts';
import { ask } from '../../shared/registries.ts';
import type { PlannedCheck, ProjectFiles, SetupPlan } from '../../shared/setup-plan.ts';
import { unquoted } from '../../shell.ts';
import { unlessPresent } from './manager.ts';
import { type ScriptStep, scriptsOf, stepsOf } from './scripts.ts';

export const DENO_SETTINGS = 'deno.json{,c}';
const CACHE = `${TOOLS_FOLDER}/deno`;
const SOURCES = '**/*.{,m}{j,t}s{,x}';
/** The tests seldom load these, so setup does not fail for what they alone import. */
const ASIDE = /^_?(scripts|tools|examples?|docs|bench\w*)\/|[._]bench\.\w+$/;
const REMOTE_IMPORT = /^(?:import|export|\})[^'"\n]*["']((?:jsr:|npm:|https:\/\/)[^"'\s]+)["']/gm;

const list = z.catch(z.array(z.string()), []);
const task = z.union([
  z.string(),
  z.pipe(
    z.object({ command: z.catch(z.string(), ''), dependencies: list }),
    z.transform(({ command, dependencies }) =>
      [...dependencies.map((name) => `deno task ${shellWord(name)}`), command].filter(Boolean).join(' && '),
    ),
  ),
]);
const settings = z.object({
  name: z.catch(z.string(), ''),
  tasks: z.catch(z.record(z.string(), task), {}),
  workspace: z.catch(
    z.union([
      z.array(z.string()),
      z.pipe(
        z.object({ members: list }),
        z.transform(({ members }) => members),
      ),
    ]),
    [],
  ),
});
type Settings = z.output<typeof settings>;
/** A task that is run in the members of a workspace: the filter, if any, and the call. */
const IN_MEMBERS = /^deno task (?:(?:-r|--recursive|--members|-q|--quiet) +|(?:-f|--filter)[ =](\S+) +)+(\S+) *(.*)/;

export async function planDeno(checkout: ProjectFiles): Promise<SetupPlan> {
  const [file = ''] = checkout.find(DENO_SETTINGS);
  const root = readSettings(checkout, file);
  const { tasks } = root;
  const steps = await stepsOf(tasks, 'deno', { name: 'test' });
  const check = { name: 'test', run: testCommand(steps) || 'deno test --allow-all', runner: 'deno' };
  const scripts = await scriptsOf(tasks, 'deno');
  const calls = scripts.find(({ name }) => name === 'test')?.commands ?? [];
  const ofMembers = (await Promise.all(calls.map((call) => memberChecks(checkout, root, call)))).flat();
  const checks = ofMembers.length > 0 && !testCommand(steps) ? ofMembers : [check, ...ofMembers];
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
    checks: hasTests ? checks : [],
    first: check,
    scripts,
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

function testCommand(steps: ScriptStep[]): string {
  const last = steps.findLastIndex(({ runner }) => runner === 'deno');
  const own = steps.slice(0, last + 1).filter(({ runner, role }) => runner === 'deno' || role === 'build');
  return own.map(({ run }) => run).join(' && ');
}

/** What a task loads is protected only if a check names it, so each member's command is written out. */
async function memberChecks(checkout: ProjectFiles, root: Settings, call: string): Promise<PlannedCheck[]> {
  const [, filter = '*', name, extra] = IN_MEMBERS.exec(call) ?? [];
  if (!name) return [];
  const wanted = new RegExp(`^${unquoted(filter).split('*').map(escapeRegExp).join('.*')}$`);
  const members = checkout.find(...root.workspace.map((pattern) => posix.join(pattern, DENO_SETTINGS)));
  const checks: PlannedCheck[] = [];
  // The root counts as one too, unless the call leaves it out.
  for (const file of [...(/ (-f|--filter|--members)/.test(call) ? [] : checkout.find(DENO_SETTINGS)), ...members]) {
    const [folder, member] = [posix.dirname(file), readSettings(checkout, file)];
    const names = [member.name, posix.basename(member.name), posix.basename(folder)];
    const run = testCommand(await stepsOf(member.tasks, 'deno', { name, extra }));
    if (run && names.some((each) => wanted.test(each)))
      checks.push({ name: folder === '.' ? name : folder, run: inFolder(folder, run), runner: 'deno' });
  }
  return checks;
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
