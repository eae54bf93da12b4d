import type { Memo } from '../../kernel/memo.ts';
import { VERSION } from '../../kernel/version.ts';
import { remembered } from '../../util/collections.ts';
import { allEnded } from '../../util/slots.ts';
import { callsIn, type Scenario } from '../formats/scenarios.ts';
import { SCENARIOS_FILE } from '../names.ts';
import type { Linked } from '../read/identity.ts';
import { closureOf, type Named } from '../read/links.ts';
import { loadModule } from '../read/module.ts';
import { errorReasonOf, type ModuleReason, moduleReason } from '../reason.ts';
import type { CaseFailure } from '../run/cases.ts';
import type { CheckedModule } from '../run/checked.ts';
import { needsOf, type RunContext } from '../run/runtime.ts';
import { own } from '../values.ts';
import type { Stage } from './stage.ts';

export interface ScenarioResult {
  name: string;
  /** `waiting`: a module that it calls has no artifact yet, or none with that operation. */
  status: 'passed' | 'failed' | 'waiting';
  /** Every module that it can reach. */
  modules: string[];
  reasons: ModuleReason[];
}

export interface ScenarioContext extends RunContext {
  memo: Memo;
  /** Plays even what the memo has. */
  force?: boolean;
}

/** Plays each scenario on the modules that `find` gives. One that was played on the same ones starts no sandbox. */
export async function runScenarios(
  scenarios: Scenario[],
  find: (name: string) => Linked | undefined,
  context: ScenarioContext,
): Promise<ScenarioResult[]> {
  const open = new Map<string, CheckedModule>();
  const results: ScenarioResult[] = [];
  try {
    for (const scenario of scenarios) results.push(await runOne(scenario, find, open, context));
    return results;
  } finally {
    await allEnded([...open.values()].map((module) => module.close()));
  }
}

async function runOne(
  scenario: Scenario,
  find: (name: string) => Linked | undefined,
  open: Map<string, CheckedModule>,
  context: ScenarioContext,
): Promise<ScenarioResult> {
  const { store, signal } = context;
  const { name, line } = scenario;
  const cast = [...new Set(callsIn(scenario).map(({ node }) => node))].flatMap((node): Named[] => {
    const { contract, artifact, calls } = find(node) ?? {};
    return contract && artifact ? [{ name: node, contract, artifact, calls }] : [];
  });
  const reached = cast.flatMap((member) => closureOf(store, member));
  const about = { name, modules: [...new Set(reached.map((member) => member.name))] };
  const faces = new Map(cast.map((member) => [member.name, loadModule(store, member).interface]));
  if (!callsIn(scenario).every(({ node, op }) => own(faces.get(node)?.operations, op)))
    return { ...about, status: 'waiting', reasons: [] };
  try {
    const failure = await playOnce(scenario, cast, reached, open, context);
    if (!failure) return { ...about, status: 'passed', reasons: [] };
    const where = { file: SCENARIOS_FILE, line };
    const message = `Scenario "${name}" (${SCENARIOS_FILE}:${line}) failed: ${failure.what}.`;
    return {
      ...about,
      status: 'failed',
      reasons: [moduleReason(failure.code, message, { where, detail: failure.detail })],
    };
  } catch (error) {
    return { ...about, status: 'failed', reasons: [errorReasonOf(error, signal)] };
  }
}

async function playOnce(
  scenario: Scenario,
  cast: Named[],
  reached: Named[],
  open: Map<string, CheckedModule>,
  context: ScenarioContext,
): Promise<CaseFailure | undefined> {
  const { store, environments, memo, force } = context;
  const runtimeOf = async (member: Named) =>
    (await environments.for(needsOf(loadModule(store, member), { withTests: false }))).runtime;
  const key = {
    scenario: { ...scenario, line: 0 },
    cast,
    runtimes: await Promise.all(reached.map(runtimeOf)),
    assay: VERSION,
  };
  const known = force ? undefined : memo.get<{ failure?: CaseFailure }>(key);
  if (known) return known.failure;

  const { openWarm } = await import('../run/invoke.ts');
  for (const member of cast)
    remembered(open, member.name, () => openWarm(member.name, loadModule(store, member), context));
  const moduleOf = (node: string) => open.get(node) as CheckedModule;
  const stage: Stage = {
    schemas: (node) => moduleOf(node).schemas,
    call: ({ node, op }, input) => moduleOf(node).call(op, input, { timeoutMs: scenario.timeoutMs }),
  };
  const failure =
    'story' in scenario
      ? await (await import('./story.ts')).playStory(scenario.story, stage)
      : await (await import('./machine.ts')).explore(scenario.machine, stage);
  if (failure?.code !== 'over-limit') memo.set(key, { failure });
  return failure;
}
