import { shellWord } from '../../../util/shell.ts';
import type { ProjectFiles, SetupPlan } from '../../shared/setup-plan.ts';
import { needsBuild, TEST_FILES } from './build.ts';
import { findManager, type Manager } from './manager.ts';
import { dependenciesOf, findWorkspace, type PackageManifest, readManifest } from './manifest.ts';
import { type ScriptStep, stepsOf } from './scripts.ts';

const TEST_SCRIPTS = ['test', 'test:unit', 'test:ci'];
/** Runs a script in every package of a workspace that has it. */
const IN_EACH = {
  npm: (script: string) => `npm run ${script} --workspaces --if-present`,
  pnpm: (script: string) => `pnpm --recursive ${script === 'test' ? '--no-bail ' : ''}run ${script}`,
  yarn: undefined,
};

export async function planNode(checkout: ProjectFiles): Promise<SetupPlan | undefined> {
  const bare = () =>
    checkout.mentions(/['"]node:test['"]/, ...TEST_FILES)
      ? [{ name: 'test', run: 'node --test', runner: 'node' as const }]
      : [];
  if (!checkout.has('package.json')) {
    const checks = bare();
    return checks.length > 0 ? { found: 'node:test', checks } : undefined;
  }
  const root = readManifest(checkout, 'package.json');
  const manager = findManager(checkout, root);
  const { patterns, members } = findWorkspace(checkout, root);
  const steps = await withMembers(await testSteps(root, manager), members, manager);
  const checks = steps.filter(({ role }) => role === 'check').map(({ name, run, runner }) => ({ name, run, runner }));
  const builds = steps.filter(({ role }) => role === 'build').map(({ run }) => run);
  const plan = {
    found: members.length > 0 ? `${manager.name} workspaces` : manager.name,
    checks: checks.length > 0 ? checks : bare(),
    build: builds.length > 0 ? [...new Set(builds)] : neededBuild(checkout, root, members, manager),
  };
  if (manager.name === 'npm' && members.length + dependenciesOf(root).length === 0) return plan;
  const inEach = (name: string) => [name, ...patterns.map((pattern) => `${pattern}/${name}`)];
  return {
    ...plan,
    install: {
      run: manager.install,
      inputs: [...inEach('package.json'), ...manager.inputs],
      outputs: [...inEach('node_modules'), ...manager.outputs],
      hosts: manager.hosts,
    },
    path: ['node_modules/.bin', ...manager.path],
    env: manager.env,
  };
}

async function testSteps(manifest: PackageManifest, manager: Manager): Promise<ScriptStep[]> {
  const { scripts } = manifest;
  const name = TEST_SCRIPTS.find(
    (script) => scripts[script] && !/^(echo |exit |true$)[^&]*(&& exit \d)?$/.test(scripts[script]),
  );
  if (!name) return [];
  const steps = withLikelyRunner(await stepsOf(scripts, manager.name, { name }), manifest);
  // A compiler that runs after the tests, or in their place, is checking types.
  const lastTest = steps.findLastIndex(({ role }) => role !== 'build');
  return steps.map((step, index) => (index > lastTest ? { ...step, role: 'check' } : step));
}

/** A toolkit's `kit test` most likely starts the one runner that the project depends on. */
function withLikelyRunner(steps: ScriptStep[], manifest: PackageManifest): ScriptStep[] {
  const runners = (['vitest', 'jest', 'mocha'] as const).filter((name) => dependenciesOf(manifest).includes(name));
  if (runners.length !== 1 || steps.some(({ runner }) => runner)) return steps;
  const isKit = ({ run, role }: ScriptStep) =>
    role === 'check' && /^[\w-]+ test$/.test(run) && /^[\w-]+ test\b/.test(manifest.scripts.test ?? '');
  return steps.map((step) => (isKit(step) ? { ...step, name: 'test', runner: runners[0] } : step));
}

/** The packages' own tests stand in for a step that fans out, since tools such as Turborepo replay old results. */
async function withMembers(steps: ScriptStep[], members: PackageManifest[], manager: Manager): Promise<ScriptStep[]> {
  if (steps.some(({ runner }) => runner) && !steps.some(({ role }) => role === 'fan-out')) return steps;
  const tested = (
    await Promise.all(members.map(async (member) => ({ member, own: await testSteps(member, manager) })))
  ).filter(({ own }) => own.length > 0);
  if (tested.length === 0) return steps.map((step) => (step.role === 'fan-out' ? { ...step, role: 'check' } : step));
  const rest = steps.filter(({ role }) => role !== 'fan-out');
  const runners = new Set(tested.map(({ own }) => own.find(({ runner }) => runner)?.runner));
  const inEach = IN_EACH[manager.name];
  if (inEach && runners.size === 1 && tested.every(({ member }) => member.scripts.test)) {
    return [...rest, { name: 'test', run: inEach('test'), runner: [...runners][0], role: 'check' }];
  }
  return [...rest, ...tested.map(({ member, own }) => memberCheck(member, own, manager))];
}

function memberCheck({ folder, scripts }: PackageManifest, own: ScriptStep[], manager: Manager): ScriptStep {
  const script = TEST_SCRIPTS.find((name) => scripts[name]);
  const runner = own.find((step) => step.runner)?.runner;
  return { name: folder, run: `cd ${shellWord(folder)} && ${manager.name} run ${script}`, runner, role: 'check' };
}

function neededBuild(
  checkout: ProjectFiles,
  root: PackageManifest,
  members: PackageManifest[],
  manager: Manager,
): string[] {
  const all = [root, ...members];
  const needed = all.filter((manifest) => needsBuild(checkout, manifest, all));
  if (needed.length === 0) return [];
  if (root.scripts.build) return [`${manager.name} run build`];
  const inEach = IN_EACH[manager.name];
  return inEach ? [inEach('build')] : needed.map(({ name }) => `yarn workspace ${shellWord(name)} run build`);
}
