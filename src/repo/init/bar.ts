// The rest of a project's bar: the linters, formatters and type checkers that its scripts and its CI run.
import { allOf, anyOf } from '../../languages/languages.ts';
import { CHECK_RUNNERS } from '../../languages/runners.ts';
import type { ProjectFiles, Script } from '../../languages/shared/setup-plan.ts';
import { isBelow } from '../../util/globs.ts';
import { type CiCommand, ciCommands, makeTargets } from './commands.ts';
import type { FolderCheck } from './place.ts';
import { within } from './project-files.ts';
import type { FoundPlan } from './projects.ts';

const LINTER = anyOf(({ linters }) => linters);
const CHECK_ONLY = allOf(({ checkOnly }) => checkOnly);
const LAUNCHER =
  /^((npx|bunx|uvx|pipx run|(npm|pnpm|yarn) exec|pnpm|yarn|(uv|poetry|pdm|pipenv|hatch) run|python3? -m)( --?[\w=-]*)* +)?(\S*\/\.?bin\/)?/;
/** A script of this name checks, whatever tool it runs. One of the second kind may as well rewrite files or run tests. */
const CHECKS =
  /^((test|ci)[:_-])?(lint|vet|typecheck|type[:_-]check|check[:_-]?(types?|format|style|lint)|(format|fmt|prettier|style|types?)[:_-]check)([:_-]|$)/;
const MAY_CHECK =
  /^((test|ci)[:_-])?(format|fmt|prettier|style|check|types?|typing|tsc|mypy|flake8|ruff|eslint|biome)([:_-]|$)/;
const IS_FOR_PEOPLE = /fix|watch|staged|write|changed|commit|inspect|debug/;
const RUNS_TESTS = new RegExp(
  `(^| )(test|install|${CHECK_RUNNERS.filter((name) => !/^(node|go|bun|deno|cargo)$/.test(name)).join('|')})( |$)`,
);

const bare = (command: string) => command.replace(LAUNCHER, '');
const isLinter = (command: string) => LINTER.test(bare(command)) && !/\$|--(version|watch|exit-zero)\b/.test(command);
/** Such as `ruff format`. */
const toolOf = (command: string) => (LINTER.exec(bare(command))?.[0] ?? command).trim();

function checkOnly(command: string): string {
  const plain = bare(command).replace(/ --(fix|exit-non-zero-on-fix|show-fixes|unsafe-fixes)\b(?!-)/g, '');
  return CHECK_ONLY.reduce((text, [writes, replacement]) => text.replace(writes, replacement), plain);
}

/** The plans, with a check that `lints` for each such command that their checks do not run already. */
export async function withBar(files: ProjectFiles, plans: FoundPlan[]): Promise<FoundPlan[]> {
  const ofCi = await ciCommands(files);
  const folders = new Set(['.', ...plans.map(({ folder }) => folder), ...ofCi.map(({ folder }) => folder)]);
  const added = new Map(plans.map((plan) => [plan, [] as FolderCheck[]]));
  const known = new Map<string, Script[]>();
  for (const folder of folders) {
    const here = plans.filter((plan) => plan.folder === folder);
    const scripts = [...here.flatMap((plan) => plan.scripts ?? []), ...(await makeTargets(within(files, folder)))];
    known.set(folder, scripts);
    const taken = here.flatMap(({ checks, build = [] }) => [...checks.map(({ run }) => run), ...build]);
    const inCi = ofCi.filter((command) => command.folder === folder);
    for (const check of barIn(
      scripts,
      inCi,
      taken.flatMap((run) => commandsOf(run, scripts)),
    )) {
      const owner = ownerOf({ ...check, folder }, plans);
      if (owner) added.get(owner)?.push({ ...check, folder });
    }
  }
  return plans.map((plan) => {
    const marked = plan.checks.map((check) => {
      const commands = commandsOf(check.run, known.get(plan.folder) ?? []);
      return plan.checks.length > 1 && !check.runner && commands.every(isLinter)
        ? { ...check, lints: commands }
        : check;
    });
    return { ...plan, checks: [...marked, ...(added.get(plan) ?? [])] };
  });
}

function commandsOf(run: string, scripts: Script[]): string[] {
  return scripts.find((script) => isCallOf(run, script))?.commands ?? [run];
}

/** `yarn lint` and `npm run lint` call one script. */
function isCallOf(command: string, { name, run }: Script): boolean {
  const [program, ...words] = command.split(/ +/).filter((word) => !/^(run|task|-.*)$/.test(word));
  return (
    command === run ||
    (run.startsWith(`${program} `) && (program === 'make' ? words.includes(name) : words[0] === name))
  );
}

/** What checks as it is written comes first. A command that would rewrite files counts only where nothing else runs its tool. */
function barIn(scripts: Script[], inCi: CiCommand[], taken: string[]): FolderCheck[] {
  const isCalled = (script: Script) => inCi.some(({ run }) => isCallOf(run, script));
  const isNamed = ({ name }: Script) => (CHECKS.test(name) || MAY_CHECK.test(name)) && !IS_FOR_PEOPLE.test(name);
  const chosen = [...scripts.filter(isCalled), ...scripts.filter((script) => isNamed(script) && !isCalled(script))];
  const covered = new Set(taken.map(checkOnly));
  const checks: FolderCheck[] = [];
  const add = (name: string, run: string, lints: string[]) => {
    if (lints.some((command) => covered.has(checkOnly(command)))) return;
    for (const command of lints) covered.add(checkOnly(command));
    checks.push({ name, run, lints: lints.map(bare) });
  };
  for (const { name, run, commands } of chosen.filter(checksAsWritten)) add(name, run, commands);
  const loose = [...inCi.map(({ run }) => run), ...chosen.flatMap(({ commands }) => commands)].filter(isLinter);
  const tools = () => new Set([...taken, ...checks.flatMap(({ lints = [] }) => lints)].map(toolOf));
  for (const command of loose) {
    const isOfCi = inCi.some(({ run }) => run === command);
    if (isOfCi || !writes(command) || !tools().has(toolOf(command)))
      add(toolOf(command).replace(' ', '-'), checkOnly(command), [command]);
  }
  return checks;
}

function writes(command: string): boolean {
  return checkOnly(command) !== bare(command);
}

function checksAsWritten({ name, commands }: Script): boolean {
  const isHarmless = (command: string) =>
    !writes(command) && !RUNS_TESTS.test(command) && !/ --(watch|write)\b|staged/.test(command);
  // A launcher such as uvx would fetch its tool, and a check has no network.
  const isOffline = (command: string) => !/^(uvx|pipx|pre-commit|docker|tox|nox|go run) /.test(command);
  return (
    commands.length > 0 &&
    commands.every((command) => isHarmless(command) && isOffline(command) && (CHECKS.test(name) || isLinter(command)))
  );
}

/** The project whose packages hold the tool: the nearest in its language, else the nearest. */
function ownerOf({ folder = '.', lints = [] }: FolderCheck, plans: FoundPlan[]): FoundPlan | undefined {
  const around = plans.filter((plan) => isBelow(folder, plan.folder)).toReversed();
  const speaks = ({ language }: FoundPlan) => lints.some((command) => language.linters?.test(command));
  return around.find(speaks) ?? plans.find(speaks) ?? around[0] ?? plans[0];
}
