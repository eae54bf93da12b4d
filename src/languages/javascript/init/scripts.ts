import { posix } from 'node:path';
import { orElse } from '../../../util/errors.ts';
import { matchGlobs } from '../../../util/globs.ts';
import { escapeRegExp } from '../../../util/redact.ts';
import { shellWord } from '../../../util/shell.ts';
import type { PlannedCheck, Script } from '../../shared/setup-plan.ts';
import { isOperator, partsOf, unquoted, wordsOf } from '../../shell.ts';

type Scripts = Record<string, string>;

interface ScriptCall {
  name: string;
  /** Arguments for the script. */
  extra?: string;
}

/** One thing that a test script does. */
export interface ScriptStep extends PlannedCheck {
  /** `fan-out` runs the same script in each package of a workspace. */
  role: 'check' | 'build' | 'fan-out';
}

const RUNNERS: Record<string, string> = {
  vitest: 'vitest',
  jest: 'jest',
  'react-scripts': 'jest',
  mocha: 'mocha',
  _mocha: 'mocha',
  'ts-mocha': 'mocha',
  jasmine: 'jasmine',
  ava: 'ava',
  uvu: 'uvu',
  tap: 'tap',
  tape: 'tap',
  qunit: 'tap',
};
const WRAPPERS = /^(npx|bunx|exec|cross-env|env|npm|pnpm|yarn|bun|run|\w+=.*|-.*)$/;
const BUILDER =
  /^(tsup|tsdown|tshy|unbuild|rollup|webpack|esbuild|babel|swc|microbundle|rimraf|del|del-cli|rm|mkdir|cp|shx)$/;
const BUILD_WORD =
  /(^|[/:_-])(build|compile|transpile|transform|bundle|generate|gen|codegen|copy|clean|prepare)($|[.:_-])/;
const CHECK_WORD = /^(lint|check|typecheck|format|test[:-](types?|typings?|typescript)$)|[:-](lint|check)$/;
const COVERAGE_REPORT = /^(nyc|c8|istanbul) (report|check-coverage)\b/;
/** The end of a command that turns TAP into something else. */
const TAP_FORMATTER = / *\| *(tap-[\w-]+|tspec|faucet|colortape|tnyan)\b[^|&;]*$/;
/** With this, a runner would never end. */
const WATCH = / --watch(All)?(?= *($|&&)| -)/;
const PLAIN_TEST = /(^| )(node|tsx)( \S+)* (\S*[/.-])?(tests?|spec)([/.-]\S*)?$/;
const FAN_OUT =
  /^(pnpm .*(-r|--recursive|--filter|-F)\b|npm .*(-ws?|--workspaces?)\b|bun .*--filter\b|yarn workspaces? |(turbo|lerna|nx) )/;

/** Splits a script into steps that can run alone, following the scripts that it calls. */
export async function stepsOf(
  scripts: Scripts,
  manager: string,
  call: ScriptCall,
  callers: string[] = [],
): Promise<ScriptStep[]> {
  const { name, extra = '' } = call;
  if (callers.includes(name) || !Object.hasOwn(scripts, name)) return [];
  const follow = (called: ScriptCall) => stepsOf(scripts, manager, called, [...callers, name]);
  const own: ScriptStep[] = [];
  const text = `${scripts[name]} ${extra}`.trim();
  for (const part of await partsOf(text.replace(TAP_FORMATTER, '').replace(WATCH, ''))) {
    const calls = await callsIn(part, scripts);
    own.push(
      ...(calls.length > 0 ? (await Promise.all(calls.map(follow))).flat() : [await stepFor(part, scripts, name)]),
    );
  }
  const steps = [
    ...(await follow({ name: `pre${name}` })),
    ...withReports(own),
    ...(await follow({ name: `post${name}` })),
  ];
  const [first] = steps;
  // What runs before or after a script is better known by what it does.
  if (!first || name === `pre${callers.at(-1)}` || name === `post${callers.at(-1)}`) return steps;
  const whole = { name, run: commandFor(manager, call) };
  if (steps.some(({ runner, role }) => runner || role === 'fan-out') || callers.length === 0) {
    // What a task of Deno's loads is protected only if the check names it, and a formatter would hide the TAP.
    const isHidden =
      manager === 'deno' || (first.runner === 'tap' && Object.values(scripts).some((each) => TAP_FORMATTER.test(each)));
    const watches = (await commandsOf(scripts, call)).some((command) => WATCH.test(command));
    return steps.length === 1 ? [{ ...first, name, run: isHidden || watches ? first.run : whole.run }] : steps;
  }
  if (CHECK_WORD.test(name)) return [{ ...whole, role: 'check' }];
  if (BUILD_WORD.test(name)) return [{ ...whole, role: 'build' }];
  return steps.every(({ role }) => role === first.role) ? [{ ...whole, role: first.role }] : steps;
}

/** The test script that this one has a workspace's packages run, through whatever wrappers. */
export function fannedOut(scripts: Scripts, name: string, callers: string[] = []): string | undefined {
  if (callers.includes(name) || !Object.hasOwn(scripts, name)) return undefined;
  const parts = (scripts[name] ?? '').split(/ *&& */);
  const found = parts.flatMap((part) =>
    FAN_OUT.test(part)
      ? (/ (test([:-](api|lib|unit|node|run))?)( |$)/.exec(part)?.[1] ?? [])
      : part.split(' ').flatMap((word) => fannedOut(scripts, word, [...callers, name]) ?? []),
  );
  return found[0];
}

function commandFor(manager: string, { name, extra }: ScriptCall): string {
  const passed = extra ? [...(manager === 'npm' ? ['--'] : []), extra] : [];
  const verb = manager === 'deno' ? ['task'] : name === 'test' && manager !== 'bun' ? [] : ['run'];
  return [manager, ...verb, shellWord(name), ...passed].join(' ');
}

async function commandsOf(
  scripts: Scripts,
  { name, extra = '' }: ScriptCall,
  callers: string[] = [],
): Promise<string[]> {
  const commands: string[] = [];
  for (const part of callers.includes(name) ? [] : await partsOf(`${scripts[name]} ${extra}`.trim())) {
    const calls = await callsIn(part, scripts);
    if (calls.length === 0) commands.push(part);
    for (const call of calls) commands.push(...(await commandsOf(scripts, call, [...callers, name])));
  }
  return commands;
}

export function scriptsOf(scripts: Scripts, manager: string): Promise<Script[]> {
  return Promise.all(
    Object.keys(scripts).map(async (name) => ({
      name,
      run: commandFor(manager, { name }),
      commands: await commandsOf(scripts, { name }),
    })),
  );
}

/** A coverage report reads what the step before it left behind. */
function withReports(steps: ScriptStep[]): ScriptStep[] {
  const joined: ScriptStep[] = [];
  for (const step of steps) {
    const before = joined.at(-1);
    if (before && COVERAGE_REPORT.test(step.run)) before.run += ` && ${step.run}`;
    else joined.push({ ...step });
  }
  return joined;
}

/** The scripts that a command runs, where that is all it does. */
async function callsIn(command: string, scripts: Scripts): Promise<ScriptCall[]> {
  const words = await wordsOf(command);
  if (FAN_OUT.test(command) || words.some(isOperator) || command.includes('\n')) return [];
  const [program = '', ...rest] = words;
  const shortcuts = rest.map(unquoted).flatMap((word) => /^(?:npm|pnpm|yarn|bun):(.+)/.exec(word)?.[1] ?? []);
  const isAllShortcuts = shortcuts.length === rest.filter((word) => !word.startsWith('-')).length;
  const [, expression] = /^pnpm (?:run )?(?:--[\w-]+ )*["']?\/(.+)\/["']?$/.exec(command) ?? [];
  if (expression || (program === 'concurrently' && isAllShortcuts)) {
    const source =
      expression ?? `^(${shortcuts.map((name) => name.split('*').map(escapeRegExp).join('.*')).join('|')})$`;
    const wanted = orElse(() => new RegExp(source));
    return Object.keys(scripts).flatMap((name) => (wanted?.test(name) ? { name } : []));
  }
  if (/^(run-s|run-p|npm-run-all2?)$/.test(program)) {
    const asPath = (name: string) => name.replaceAll(':', '/');
    const named = (pattern: string) =>
      Object.keys(scripts).filter((name) =>
        pattern.includes('*') ? matchGlobs([asPath(pattern)])(asPath(name)) : name === pattern,
      );
    return rest
      .map(unquoted)
      .flatMap(named)
      .map((name) => ({ name }));
  }
  if (!/^((npm|pnpm|yarn|bun(?! (test|build)( |$))) |node --run |deno task )/.test(command)) return [];
  const at = rest.findIndex((word) => !/^(run|run-script|task|--run|-s|--silent)$/.test(word));
  const name = unquoted(rest[at] ?? '');
  const after = rest.slice(at + 1);
  // npm keeps for itself the options that come before `--`.
  const extra = after.includes('--') ? after.slice(after.indexOf('--') + 1) : program === 'npm' ? [] : after;
  return Object.hasOwn(scripts, name) ? [{ name, extra: extra.join(' ') }] : [];
}

async function stepFor(run: string, scripts: Scripts, script: string): Promise<ScriptStep> {
  const words = (await wordsOf(run)).map(unquoted);
  const start = words.findIndex((word) => !WRAPPERS.test(word));
  const [program = '', ...args] = words.slice(Math.max(0, start));
  const runner = await runnerIn(run, scripts);
  if (runner) return { name: script, run, runner, role: 'check' };
  const name = posix.basename(program);
  if (FAN_OUT.test(run) && words.some((word) => /(^|[=,])test([:-](api|lib|unit|node|run|ci))?(,|$)/.test(word)))
    return { name: script, run, role: 'fan-out' };
  const compiles = name === 'tsc' && !args.includes('--noEmit');
  const builds =
    compiles ||
    BUILDER.test(name) ||
    [program, args[0], FAN_OUT.test(run) ? args.at(-1) : ''].some((word) => BUILD_WORD.test(word ?? ''));
  return { name: /^[\w.-]+/.exec(name)?.[0] ?? script, run, role: builds ? 'build' : 'check' };
}

/** Looks through wrappers, as in `c8 npm run unit`. `plain` is the runner of a test file that Node runs as a script. */
export async function runnerIn(
  command: string,
  scripts: Scripts,
  plain?: string,
  callers: string[] = [],
): Promise<string | undefined> {
  // A wrapper may take the command as one word, as in `glob -c "node --test"`.
  const words = (await wordsOf(command)).map(unquoted).flatMap((word) => word.split(' '));
  if (words[0] === 'echo') return undefined;
  const programs = words.map(
    (word) => /^(?:.*(?:node_modules|\.bin)\/(?:.*\/)?)?([\w-]+)(?:\.m?js)?$/.exec(word)?.[1] ?? '',
  );
  if (words.includes('--test') && programs.some((name) => name === 'node' || name === 'tsx')) return 'node';
  const own = programs.find((name, index) => /^(bun|deno|playwright)$/.test(name) && words[index + 1] === 'test');
  if (own) return own;
  const named = programs.find(
    (name, index) => Object.hasOwn(RUNNERS, name) && !/^--(env|plugin|types)$/.test(words[index - 1] ?? ''),
  );
  if (named && !(named === 'react-scripts' && !words.includes('test'))) return RUNNERS[named];
  if (plain && PLAIN_TEST.test(words.join(' '))) return plain;
  if (FAN_OUT.test(command)) return undefined;
  const called = words.filter(
    (word, index) =>
      /^(npm|pnpm|yarn|run)$/.test(words[index - 1] ?? '') && Object.hasOwn(scripts, word) && !callers.includes(word),
  );
  return (
    await Promise.all(called.map((name) => runnerIn(scripts[name] ?? '', scripts, plain, [...callers, name])))
  ).find(Boolean);
}
