import { posix } from 'node:path';
import { inFolder, shellWord } from '../../../util/shell.ts';
import type { PlannedCheck, ProjectFiles, Script, SetupPlan } from '../../shared/setup-plan.ts';
import { needsBuild, SHOWCASE, TEST_FILES, typesOnlyIn } from './build.ts';
import { DENO_SETTINGS, planDeno } from './deno.ts';
import { downloadsOf } from './downloads.ts';
import { findManager, type Manager, unlessPresent, usesBun } from './manager.ts';
import { dependenciesOf, findWorkspace, type PackageManifest, readManifest } from './manifest.ts';
import { nxSteps } from './nx.ts';
import { fannedOut, runnerIn, type ScriptStep, scriptsOf, stepsOf } from './scripts.ts';

const TEST_SCRIPTS = ['test', 'test:unit', 'test:ci', 'test:lib', 'test:run', 'test-unit', 'unit', 'tests'];
/** Runs a script in every package of a workspace that has it. */
const IN_EACH = {
  npm: (script: string) => `npm run ${script} --workspaces --if-present`,
  pnpm: (script: string) => `pnpm --recursive ${/^(test|unit)/.test(script) ? '--no-bail ' : ''}run ${script}`,
  bun: (script: string) => `bun run --filter '*' ${script}`,
  yarn: undefined,
};
const BRINGS_JEST = /^(react-scripts|kcd-scripts|tsdx|dts-cli|@vue\/cli-plugin-unit-jest)$/;
const RUN_ALL: Record<string, string> = { node: 'node --test', bun: 'bun test', vitest: 'vitest run' };

export async function planNode(checkout: ProjectFiles): Promise<SetupPlan | undefined> {
  const root = checkout.has('package.json') ? readManifest(checkout, 'package.json') : undefined;
  if (checkout.find(DENO_SETTINGS).length > 0 && !root?.scripts.test && !usesBun(checkout)) return planDeno(checkout);
  if (root) return planPackage(checkout, root);
  const check = bareCheck(checkout);
  return check && { found: `${check.runner}:test`, checks: [check] };
}

async function planPackage(checkout: ProjectFiles, root: PackageManifest): Promise<SetupPlan> {
  const manager = findManager(checkout, root);
  const { patterns, members, needsLerna } = findWorkspace(checkout, root);
  const bootstrap = needsLerna ? [`lerna bootstrap --npm-client=${manager.name}`] : [];
  const testScript = fannedOut(root.scripts, testScriptOf(root) ?? '');
  // A package may use the tools that the root installs for all.
  const equipped = members.map((member) => ({
    ...member,
    devDependencies: { ...(runnersOf(member).length === 0 && root.devDependencies), ...member.devDependencies },
    testScript,
  }));
  const ofRoot = (await testSteps(checkout, root, manager)).filter(({ run }) => !run.startsWith('lerna bootstrap'));
  const steps = await withMembers(checkout, ofRoot, equipped, manager, needsLerna);
  const ofNx = steps.some(({ runner }) => runner) ? [] : nxSteps(checkout, runnersOf(root));
  const checks = (ofNx.length > 0 ? ofNx : steps).filter(({ role }) => role === 'check');
  const builds = steps.filter(({ role }) => role === 'build').map(({ run }) => run);
  const usual = checkBy(runnersOf(root)[0] ?? (manager.name === 'bun' ? 'bun' : 'node'));
  const hasTests = runnersOf(root).length > 0 && checkout.find(...TEST_FILES).length > 0;
  const own = checks.length > 0 ? checks : [bareCheck(checkout) ?? (hasTests ? usual : [])].flat();
  const scripts = await scriptsOf(root.scripts, manager.name);
  const downloads = downloadsOf(checkout, [root, ...members]);
  // A package of an npm workspace may be tested with Bun or Deno.
  const runtimes = ['bun', 'deno']
    .filter((name) => name !== manager.name && own.some(({ runner }) => runner === name))
    .map(unlessPresent);
  const installed = (part: 'install' | 'outputs' | 'path') => [
    ...new Set([manager, ...runtimes].flatMap((each) => each[part])),
  ];
  const inEach = (name: string) => [name, ...patterns.map((pattern) => `${pattern}/${name}`)];
  return {
    found: members.length > 0 ? `${manager.name} workspaces` : manager.name,
    checks: [...own, ...browserCheck(checkout, scripts, own)],
    first: usual,
    build: [
      ...absentVariableFiles(checkout, [root, ...members]),
      ...downloads.build,
      ...(builds.length > 0 ? new Set(builds) : neededBuild(checkout, root, members, manager, needsLerna)),
    ],
    scripts: [...scripts, ...(needsLerna ? [] : sharedScripts(root, members, manager))],
    // Also where there is no dependency yet, or no task could add the first.
    install: {
      run: [...(installsHooks(root) ? ['git init -q'] : []), ...installed('install'), ...bootstrap],
      inputs: [...inEach('package.json'), ...manager.inputs, ...(needsLerna ? ['lerna.json'] : [])],
      outputs: [...inEach('node_modules'), ...installed('outputs')],
      hosts: [...new Set([...(manager.hosts ?? []), ...downloads.hosts])],
    },
    path: ['node_modules/.bin', ...installed('path')],
    env: { ...manager.env, ...downloads.env },
  };
}

/** Such a script fails outside a repository, and setup's copy of the files is none. */
function installsHooks({ scripts }: PackageManifest): boolean {
  const onInstall = ['preinstall', 'install', 'postinstall', 'prepare'].map((name) => scripts[name] ?? '');
  return onInstall.some((text) => /\b(git config|lefthook|husky install|simple-git-hooks)\b/.test(text));
}

/** Node stops where the file that `--env-file` names is missing. The policy has the variables, so an empty one will do. */
function absentVariableFiles(checkout: ProjectFiles, packages: PackageManifest[]): string[] {
  const named = packages.flatMap(({ folder, scripts }) =>
    Object.entries(scripts)
      .filter(([name]) => /test|migrat|seed|^db/.test(name))
      .flatMap(([, text]) => [...text.matchAll(/--env-file[= ](\.env[\w.]*)/g)])
      .map(([, file = '']) => posix.join(folder, file)),
  );
  const absent = [...new Set(named)].filter((path) => !checkout.has(path));
  return absent.length > 0 ? [`touch ${absent.map(shellWord).join(' ')}`] : [];
}

function checkBy(runner: string): PlannedCheck {
  return { name: 'test', run: RUN_ALL[runner] ?? runner, runner };
}

/** Node's and Bun's own runners need no script and no package. */
function bareCheck(checkout: ProjectFiles): PlannedCheck | undefined {
  const runner = ['node', 'bun'].find((name) => checkout.mentions(new RegExp(`['"]${name}:test['"]`), ...TEST_FILES));
  return runner ? checkBy(runner) : undefined;
}

function browserCheck(checkout: ProjectFiles, scripts: Script[], others: PlannedCheck[]): PlannedCheck[] {
  if (checkout.find('playwright.config.*').length === 0 || others.some(({ runner }) => runner === 'playwright'))
    return [];
  const runsAll = ({ commands }: Script) => commands.some((command) => /\bplaywright test$/.test(command));
  const run = scripts.find(runsAll)?.run ?? 'playwright test';
  return [{ name: 'e2e', run, runner: 'playwright' }];
}

function runnersOf(manifest: PackageManifest): string[] {
  return ['vitest', 'jest', 'mocha', 'jasmine', 'ava', 'tap', 'uvu'].filter((name) =>
    dependenciesOf(manifest).includes(name),
  );
}

/** Those that only the workspace's packages have. */
function sharedScripts(root: PackageManifest, members: PackageManifest[], manager: Manager): Script[] {
  const names = new Set(members.flatMap(({ scripts }) => Object.keys(scripts)));
  return [...names].flatMap((name) => {
    const run = root.scripts[name] ? undefined : IN_EACH[manager.name]?.(shellWord(name));
    return run ? { name, run, commands: [run] } : [];
  });
}

async function testSteps(checkout: ProjectFiles, manifest: PackageManifest, manager: Manager): Promise<ScriptStep[]> {
  const name = testScriptOf(manifest);
  if (!name) return [];
  const steps = await withLikelyRunner(checkout, await stepsOf(manifest.scripts, manager.name, { name }), manifest);
  const last = steps.findLastIndex(({ runner, role }) => runner || role === 'fan-out');
  const end = 1 + (last >= 0 ? last : steps.findLastIndex(({ role }) => role !== 'build'));
  const isTypesOnly = await typesOnlyIn(checkout, manifest, manager.name);
  // A compiler that runs after the tests, or in their place, is checking types. Later linters may read what it wrote.
  const isCheck = (step: ScriptStep, index: number) => step.role === 'build' && (index >= end || isTypesOnly(step.run));
  return steps.map((step, index) => {
    if (step.runner || (step.role !== 'check' && !isCheck(step, index))) return step;
    const runs = [...steps.slice(0, index).filter(isCheck), step].map(({ run }) => run);
    return { ...step, run: runs.join(' && '), role: 'check' };
  });
}

function testScriptOf({ scripts, testScript }: PackageManifest): string | undefined {
  return (testScript ? [testScript, ...TEST_SCRIPTS] : TEST_SCRIPTS).find(
    (name) => scripts[name] && !/^(echo |exit |true$)[^&]*(&& exit \d)?$/.test(scripts[name]),
  );
}

/** Where a script names no runner, the package's files may tell. */
async function withLikelyRunner(
  checkout: ProjectFiles,
  steps: ScriptStep[],
  manifest: PackageManifest,
): Promise<ScriptStep[]> {
  if (steps.some(({ runner }) => runner)) return steps;
  const { folder, scripts } = manifest;
  const files = [...TEST_FILES, 'test.*'].map((glob) => posix.join(folder, glob));
  const usesNode = checkout.mentions(/['"]node:test['"]/, ...files);
  // The tests of these two may be plain scripts.
  const plain = dependenciesOf(manifest).includes('tape') ? 'tap' : usesNode ? 'node' : undefined;
  // A toolkit's `kit test` most likely starts the one runner that the project depends on.
  const name = testScriptOf(manifest) ?? '';
  const hasJest = dependenciesOf(manifest).some((each) => BRINGS_JEST.test(each));
  const likely = new Set([...runnersOf(manifest), ...(hasJest ? ['jest'] : [])]);
  const [only, other] = /^(\w+=\S+ )*(?!nx |turbo |node )[\w-]+ test\b/.test(scripts[name] ?? '') ? likely : [];
  const withRunner = async (step: ScriptStep) => {
    const ofKit = !other && step.name === name ? only : undefined;
    const runner = step.role === 'check' && (ofKit ?? (await runnerIn(step.run, scripts, plain)));
    return runner ? { ...step, name: 'test', runner } : step;
  };
  return Promise.all(steps.map(withRunner));
}

/** The packages' own tests stand in for a step that fans out, since tools such as Turborepo replay old results. */
async function withMembers(
  checkout: ProjectFiles,
  steps: ScriptStep[],
  members: PackageManifest[],
  manager: Manager,
  needsLerna: boolean,
): Promise<ScriptStep[]> {
  if (steps.some(({ runner }) => runner) && !steps.some(({ role }) => role === 'fan-out')) return steps;
  const tested = (
    await Promise.all(members.map(async (member) => ({ member, own: await testSteps(checkout, member, manager) })))
  ).filter(({ own }) => own.length > 0);
  if (tested.length === 0) return steps.map((step) => (step.role === 'fan-out' ? { ...step, role: 'check' } : step));
  const rest = steps.filter(({ role }) => role !== 'fan-out');
  const runners = new Set(tested.map(({ own }) => own.find(({ runner }) => runner)?.runner));
  const inEach = IN_EACH[manager.name];
  // The reports of these would be mixed up, or have a prefix on each line.
  const isApart = needsLerna || runners.has('bun') || runners.has('tap');
  const [script, ...others] = new Set(tested.map(({ member }) => testScriptOf(member)));
  if (inEach && !isApart && runners.size === 1 && script && others.length === 0) {
    return [...rest, { name: 'test', run: inEach(script), runner: [...runners][0], role: 'check' }];
  }
  return [...rest, ...tested.map(({ member, own }) => memberCheck(member, own, manager))];
}

function memberCheck(member: PackageManifest, own: ScriptStep[], manager: Manager): ScriptStep {
  const [{ folder }, script] = [member, testScriptOf(member)];
  const runner = own.find((step) => step.runner)?.runner;
  const run = inFolder(folder, `${manager.name} run ${script}`);
  // An example's tests are often a template's, which nobody runs.
  return { name: folder, run, runner, role: 'check', needsTrial: SHOWCASE.test(folder) };
}

function neededBuild(
  checkout: ProjectFiles,
  root: PackageManifest,
  members: PackageManifest[],
  manager: Manager,
  needsLerna: boolean,
): string[] {
  const all = [root, ...members];
  const needed = all.filter((manifest) => needsBuild(checkout, manifest, all));
  if (needed.length === 0) return [];
  if (root.scripts.build) return [`${manager.name} run build`];
  if (needsLerna) return ['lerna run build'];
  const inEach = IN_EACH[manager.name];
  return inEach ? [inEach('build')] : needed.map(({ name }) => `yarn workspace ${shellWord(name)} run build`);
}
