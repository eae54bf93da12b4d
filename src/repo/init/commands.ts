// The commands that a repository's CI and Makefiles run.

import { posix } from 'node:path';
import { allOf } from '../../languages/languages.ts';
import type { ProjectFiles, Script } from '../../languages/shared/setup-plan.ts';
import { commandsIn, isOperator, partsOf, unquoted, wordsOf } from '../../languages/shell.ts';
import { type CiStep, ciJobs } from './ci.ts';

export interface CiCommand {
  folder: string;
  run: string;
}

const ACTIONS = allOf(({ actions }) => actions);
const RULE = /^([\w.-]+) *:(?![=:])([^\n#=]*).*((?:\r?\n(?:\t.*|#.*|(?=\r?\n)))*)/gm;

/** Those whose failure turns CI red. */
export async function ciCommands(files: ProjectFiles): Promise<CiCommand[]> {
  const steps = ciJobs(files).flatMap(({ steps }) => steps.filter(({ mayFail }) => !mayFail));
  const commands = (await Promise.all(steps.map(commandsOfStep))).flat();
  return commands.filter(({ folder }) => !/^(\.\.|[/~])|\$/.test(folder));
}

export async function commandsOfStep({ run, uses = '', with: inputs = {}, folder }: CiStep): Promise<CiCommand[]> {
  const script = ACTIONS.find(([action]) => action.test(uses))?.[1](inputs) ?? run;
  let place = folder;
  return (await simpleCommands(script.replace(/\$\{\{.*?\}\}/g, '$CI'))).flatMap((command) => {
    const entered = /^cd +(.+)/.exec(command)?.[1];
    if (entered) place = posix.join(place, unquoted(entered), '.');
    return entered ? [] : { folder: place, run: command };
  });
}

/** A plain command keeps its quotes. One that is allowed to fail is left out. */
async function simpleCommands(script: string): Promise<string[]> {
  const commands: string[] = [];
  for (const line of script.replace(/\\\r?\n\s*/g, ' ').split('\n')) {
    if (/^\s*(#|$)|\|\| *(true|:|echo)\b/.test(line)) continue;
    const [, entering, rest = line] = /^\s*(cd +\S+) *&&(.*)/.exec(line) ?? [];
    if (entering) commands.push(entering);
    for (const part of await partsOf(rest.trim())) {
      const isPlain = !/[$<]\(|`/.test(part) && !(await wordsOf(part)).some(isOperator);
      commands.push(...(isPlain ? [part] : (await commandsIn(part)).map((words) => words.join(' '))));
    }
  }
  return commands;
}

export async function makeTargets(files: ProjectFiles): Promise<Script[]> {
  const text = files.read(files.find('GNUmakefile', '[Mm]akefile')[0] ?? '');
  const variables = new Map(
    [...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value?.trim()]),
  );
  const rules = new Map(
    [...text.matchAll(RULE)].map(([, name = '', needs = '', recipe = '']) => [name, { needs, recipe }]),
  );
  const recipeOf = (name: string, seen: Set<string>): string => {
    const rule = seen.has(name) ? undefined : rules.get(name);
    seen.add(name);
    return rule ? [...rule.needs.split(/\s+/).map((each) => recipeOf(each, seen)), rule.recipe].join('\n') : '';
  };
  const scripts: Script[] = [];
  for (const name of rules.keys()) {
    const recipe = recipeOf(name, new Set())
      .replace(/^\t@?-.*|^\t@/gm, '')
      .replace(/\$[({](\w+)[)}]/g, (whole, variable) => variables.get(variable) ?? whole.replace(/\((.*)\)/, '{$1}'))
      .replaceAll('$$', '$');
    scripts.push({ name, run: `make ${name}`, commands: await simpleCommands(recipe) });
  }
  return scripts;
}
