// The rest of a project's bar: the linters, formatters and type checkers that its scripts and its CI run.
import { allOf, anyOf } from '../../languages/languages.ts';
import { CHECK_RUNNERS, RUNNER } from '../../languages/runners.ts';
import type { ProjectFiles, Script } from '../../languages/shared/setup-plan.ts';
import { isBelow } from '../../util/globs.ts';
import { type CiCommand, ciCommands, makeTargets } from './commands.ts';
import type { FolderCheck } from './place.ts';
import { within } from './project-files.ts';
import type { FoundPlan } from './projects.ts';

const LINTER = anyOf(({ linters }) => linters);
const CHECK_ONLY = allOf(({ checkOnly }) => checkOnly);
const LAUNCHER = new RegExp(
  String.raw`^((${anyOf(({ launchers }) => launchers).source})( --?[\w=-]*)* +)?(\S*/\.?bin/)?`,
);
/** A script of this name checks, whatever tool it runs. One of the second kind may as well rewrite files or run tests. */
const CHECKS =
  /^((test|ci)[:_-])?(lint|vet|typecheck|type[:_-]check|check[:_-]?(types?|format|style|lint)|(format|fmt|prettier|style|types?)[:_-]check)([:_-]|$)/;
const MAY_CHECK = /^((test|ci)[:_-])?(format|fmt|prettier|style|check|types?|typing)([:_-]|$)/;
const IS_FOR_PEOPLE = /fix|watch|staged|write|changed|commit|inspect|debug/;
/** Less the runners that are named after a program with other uses. */
const TEST_PROGRAMS = CHECK_RUNNERS.filter((name) => RUNNER[name].tool !== name);
const DOES_MORE = new RegExp(`(^| )(test|install|--watch|--write|${TEST_PROGRAMS.join('|')})( |$)|staged`);

const bare = (command: string) => command.replace(LAUNCHER, '');
const isLinter = (command: string) =>
  LINTER.test(bare(command)) && !/\$|--(version|watch|exit-zero|clean)\b/.test(command);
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
  for (const folder of folders) {
    const here = plans.filter((plan) => plan.folder === folder);
    const scripts = [...here.flatMap((plan) => plan.scripts ?? []), ...(await makeTargets(within(files, folder)))];
    const taken = here.flatMap(({ checks, build = [] }) => [...checks.map(({ run }) => run), ...build]);
    const inCi = ofCi.filter((command) => command.folder === folder);
    const runAlready = taken.flatMap((run) => commandsOf(run, scripts));
    for (const check of barIn(scripts, inCi, runAlready)) {
      const owner = ownerOf({ ...check, folder }, plans);
      if (owner) added.get(owner)?.push({ ...check, folder });
    }
  }
  const suites = plans.flatMap(({ checks }) => checks).filter(({ name, runner }) => runner || name === 'test');
  // Browser tests may need what a sandbox lacks, and must not then keep the other tests from being used.
  const isOptional = ({ runner }: FolderCheck) =>
    runner === 'playwright' && suites.some((other) => other.runner !== runner);
  return plans.map((plan) => {
    // What a test script does beside its tests may fail on the base too, as an audit does with no network.
    const isBeside = ({ runner }: FolderCheck) => !runner && plan.checks.some((other) => other.runner);
    const taken = new Set<string>();
    const marked = plan.checks.map((check) =>
      isBeside(check) || isOptional(check) ? { ...check, needsTrial: true as const } : check,
    );
    const split = (check: FolderCheck) => withParts(check, plan.scripts ?? [], taken);
    return { ...plan, checks: [...marked, ...(added.get(plan) ?? [])].map(split) };
  });
}

/** `taken` has the parts of earlier checks. Each is run either there or in that check's place, so once is enough. */
function withParts(check: FolderCheck, scripts: Script[], taken: Set<string>): FolderCheck {
  const commands = check.lints ?? commandsOf(check.run, scripts);
  // After a `cd`, a command would not mean the same alone.
  if (check.runner || commands.length < 2 || commands.some((command) => /^cd /.test(command))) return check;
  const isNew = (command: string) => !taken.has(`${check.folder} ${command}`);
  const parts = [...new Set(commands)]
    .filter(isLinter)
    .filter(isNew)
    .map((command) => ({
      name: toolOf(command).replace(' ', '-'),
      run: checkOnly(command),
      folder: check.folder,
      needsTrial: true,
    }));
  for (const command of commands) taken.add(`${check.folder} ${command}`);
  return { ...check, parts };
}

function commandsOf(run: string, scripts: Script[]): string[] {
  return scripts.find((script) => isCallOf(run, script))?.commands ?? [run];
}

/** A script can be called with or without `run`, and with options. */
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
  const isNamed = ({ name }: Script) =>
    [CHECKS, MAY_CHECK, LINTER].some((pattern) => pattern.test(name)) && !IS_FOR_PEOPLE.test(name);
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

/** A launcher may fetch its tool, and a check has no network, so a linter behind one is run directly. */
function checksAsWritten({ name, commands }: Script): boolean {
  const isCheck = (command: string) =>
    isLinter(command)
      ? checkOnly(command) === command
      : CHECKS.test(name) && !DOES_MORE.test(command) && !writes(command);
  return commands.length > 0 && commands.every(isCheck);
}

/** The project whose packages hold the tool: the nearest in its language, else the nearest. */
function ownerOf({ folder = '.', lints = [] }: FolderCheck, plans: FoundPlan[]): FoundPlan | undefined {
  const around = plans.filter((plan) => isBelow(folder, plan.folder)).toReversed();
  const speaks = ({ language }: FoundPlan) => lints.some((command) => language.linters?.test(command));
  return around.find(speaks) ?? plans.find(speaks) ?? around[0] ?? plans[0];
}
