// A language plans from its project's folder. A policy speaks from the root, and has one set of variables.
import { posix } from 'node:path';
import type { PlannedCheck, SetupPlan } from '../../languages/shared/setup-plan.ts';
import { WORKDIR } from '../../sandbox/grant.ts';
import { literalGlob } from '../../util/globs.ts';
import { inFolder } from '../../util/shell.ts';

type Variables = Record<string, string>;

export interface FolderCheck extends PlannedCheck {
  /** Where it is not the plan's. */
  folder?: string;
  /** For a linter or the like: the commands that it comes to. */
  lints?: string[];
  /** Where it runs several linters: each alone, to be tried if the whole fails. */
  parts?: FolderCheck[];
}

export type PlacedCheck = PlannedCheck & { source: FolderCheck };
type FolderPlan = Omit<SetupPlan, 'checks'> & { folder: string; checks: FolderCheck[] };

export interface Placed {
  run: string[];
  inputs: string[];
  outputs: string[];
  hosts: string[];
  build: string[];
  env: Variables;
  checks: PlacedCheck[];
}

export function placeAll(plans: FolderPlan[]): Placed {
  const PATH = pathOf(plans);
  const env: Variables = Object.assign(PATH ? { PATH } : {}, ...plans.toReversed().map(variablesOf));
  const placed = plans.map((plan) => place(plan, ownVariables(plan, plans, env)));
  const all = (key: keyof (typeof placed)[number] & Exclude<keyof Placed, 'checks'>) =>
    placed.flatMap((each) => each[key]);
  const once = (key: 'inputs' | 'outputs' | 'hosts') => [...new Set(all(key))];
  return {
    run: all('run'),
    inputs: once('inputs'),
    outputs: once('outputs'),
    hosts: once('hosts'),
    build: all('build'),
    env,
    checks: uniquelyNamed(placed.flatMap(({ checks }) => checks)),
  };
}

function place({ folder, install, build = [], checks }: FolderPlan, own: Variables) {
  const exports = Object.entries(own).map(([name, value]) => `export ${name}=${JSON.stringify(value)} && `);
  const steps = (commands: string[]) =>
    commands.length === 0 || (folder === '.' && exports.length === 0)
      ? commands
      : [`(${exports.join('')}${inFolder(folder, moved(commands.join(' && '), folder))})`];
  const glob = (path: string) => posix.join(literalGlob(folder), path);
  return {
    run: steps(install?.run ?? []),
    inputs: install?.inputs.map(glob) ?? [],
    outputs: install?.outputs.map(glob) ?? [],
    hosts: install?.hosts ?? [],
    build: steps(build),
    checks: checks.map((source) => {
      const { name, run, runner, report, env, folder: from = folder } = source;
      return {
        name: from === '.' ? name : name === 'test' ? from : `${from}/${name}`,
        run: inFolder(from, moved(run, from)),
        runner,
        report: report && glob(report),
        env: { ...own, ...variablesOf({ folder, env }) },
        source,
      };
    }),
  };
}

/** Those in which another project comes first, as where two have a `.venv`. */
function ownVariables(plan: FolderPlan, plans: FolderPlan[], shared: Variables): Variables {
  const differing = Object.entries(variablesOf(plan)).filter(([name, value]) => shared[name] !== value);
  const isRival = ({ folder, path }: FolderPlan) =>
    folder !== plan.folder && path?.some((each) => plan.path?.includes(each));
  const isHidden = plans.slice(0, plans.indexOf(plan)).some(isRival);
  return { ...(isHidden && { PATH: pathOf([plan, ...plans]) }), ...Object.fromEntries(differing) };
}

function pathOf(plans: FolderPlan[]): string {
  const folders = plans.flatMap(({ folder, path = [] }) => path.map((each) => posix.join(WORKDIR, folder, each)));
  return folders.length > 0 ? [...new Set(folders), '$PATH'].join(':') : '';
}

function variablesOf({ folder, env = {} }: Pick<FolderPlan, 'folder' | 'env'>): Variables {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value, folder)]));
}

function moved(text: string, folder: string): string {
  return text.replaceAll(`${WORKDIR}/`, () => `${posix.join(WORKDIR, folder)}/`);
}

function uniquelyNamed(checks: PlacedCheck[]): PlacedCheck[] {
  const taken = new Set<string>();
  return checks.map((check) => {
    let name = taken.has(check.name) && check.runner ? check.runner : check.name;
    for (let count = 2; taken.has(name); count++) name = `${check.name}-${count}`;
    taken.add(name);
    return { ...check, name };
  });
}
