import { parse } from 'yaml';
import * as z from 'zod/mini';
import { orElse } from '../../../util/errors.ts';
import { shellWord } from '../../../util/shell.ts';
import type { ProjectFiles, Script, SetupPlan } from '../../shared/setup-plan.ts';
import type { Environment } from './environment.ts';
import { nameOf } from './requirements.ts';

const TOOL = /^(ruff|black|isort|flake8|pylint|pyflakes|pycodestyle|mypy|pyright)\b/;
/** pre-commit fetches its hooks as it runs, so the commands behind the common ones stand in. */
const HOOKS: Record<string, string> = {
  ruff: 'ruff check',
  'ruff-check': 'ruff check',
  'ruff-format': 'ruff format',
  black: 'black',
  isort: 'isort',
  flake8: 'flake8',
};
const hook = z.object({ id: z.string(), args: z.catch(z.array(z.string()), []) });
const preCommit = z.object({
  repos: z.array(z.object({ rev: z.catch(z.string(), ''), hooks: z.catch(z.array(hook), []) })),
});

/** Each with the release that it pins. */
export function preCommitHooks(checkout: ProjectFiles): (Script & { requirement: string })[] {
  const repos = orElse(() => preCommit.parse(parse(checkout.read('.pre-commit-config.yaml'))).repos, []);
  return repos.flatMap(({ rev, hooks }) =>
    hooks.flatMap(({ id, args }) => {
      const [command, version] = [HOOKS[id], /^v?(\d+\.[\d.]+)$/.exec(rev)?.[1]];
      if (!command) return [];
      const run = [command, ...args.map(shellWord), '.'].join(' ');
      return { name: 'lint', run, commands: [run], requirement: `${nameOf(command)}${version ? `==${version}` : ''}` };
    }),
  );
}

/** Installs the tools of these commands that the environment lacks, at the first version that `listed` gives. */
export function toolsFor(
  commands: string[],
  { has, add }: Environment,
  listed: string[],
  inputs: string[],
): ReturnType<NonNullable<SetupPlan['toolsFor']>> {
  const missing = [...new Set(commands.flatMap((command) => TOOL.exec(command)?.[0] ?? []))].filter(
    (name) => !has(name),
  );
  if (missing.length === 0) return undefined;
  // Without its plugins, a linter would pass work that the project's CI refuses.
  const plugins = listed.map(nameOf).filter((name) => missing.some((tool) => name.startsWith(`${tool}-`)));
  const packages = [...new Set([...missing, ...plugins])].map(
    (name) => listed.find((each) => nameOf(each) === name) ?? name,
  );
  return { install: { run: add(packages), inputs, outputs: ['.venv'] }, path: ['.venv/bin'] };
}
