// An artifact that is admitted goes live only if the modules that call it, and the scenarios, still pass with it.

import { inOrder } from '../../util/graph.ts';
import { calleesOf, closureOf, link } from '../read/links.ts';
import { errorReasonOf, type ModuleReason, moduleReason } from '../reason.ts';
import type { ScenarioResult } from '../scenarios/run.ts';
import { Ledger, type Live, type ModuleAdmission, revokedReason } from './ledger.ts';
import type { Program } from './program.ts';

interface TriedLineup {
  /** What would be live. */
  lineup: Map<string, ModuleAdmission>;
  /** Each caller that fails with these callees, in the form of a scenario's result. */
  callers: ScenarioResult[];
  scenarios: ScenarioResult[];
}

export interface Plan extends Pick<TriedLineup, 'scenarios'> {
  /** What is to go live: offers, and their callers as judged with them. */
  changes: ModuleAdmission[];
  /** The offers that may not go live, and why. */
  held: Map<string, ModuleReason[]>;
}

function admissionOf(live: Live): ModuleAdmission {
  return { ...live, seq: live.admission };
}

/** Decides which of these admissions may go live together, and changes nothing. `pin` may replace a pinned one. */
export async function planLive(program: Program, offers: ModuleAdmission[], { pin = false } = {}): Promise<Plan> {
  const ledger = new Ledger(program.workspace);
  const live = ledger.allLive();
  const held: Plan['held'] = new Map();
  const isNew = ({ name, seq }: ModuleAdmission) =>
    live.get(name)?.admission !== seq && (pin || !live.get(name)?.pinned);
  const attempt = (chosen: ModuleAdmission[]) =>
    tryLineup(program, [...[...live.values()].map(admissionOf), ...chosen]);
  const fresh = offers.filter(isNew);
  for (const offer of fresh) {
    const revoked = ledger.noteOn('module.revoked', offer);
    if (revoked) held.set(offer.name, [revokedReason(revoked)]);
  }
  for (;;) {
    const open = fresh.filter(({ name }) => !held.has(name));
    const { lineup, callers, scenarios } = await attempt(open);
    const suspectsOf = ({ modules }: ScenarioResult) =>
      modules.flatMap((name) => open.filter((one) => one.name === name));
    const fault = [...callers, ...scenarios].find((one) => one.status === 'failed' && suspectsOf(one).length > 0);
    const changes = [...lineup.values()].filter(({ name, seq }) => live.get(name)?.admission !== seq);
    if (!fault) return { changes, scenarios, held };
    const isMendedWithout = async (suspect: ModuleAdmission) => {
      const trial = await attempt(open.filter((one) => one !== suspect));
      if (!callers.includes(fault)) return trial.scenarios[scenarios.indexOf(fault)]?.status === 'passed';
      return !trial.callers.some(({ name }) => name === fault.name);
    };
    for (const { name } of await blame(suspectsOf(fault), isMendedWithout)) held.set(name, fault.reasons);
  }
}

/** The one without which all is well, or else all of them. */
async function blame(
  suspects: ModuleAdmission[],
  isMendedWithout: (suspect: ModuleAdmission) => Promise<boolean>,
): Promise<ModuleAdmission[]> {
  for (const suspect of suspects.length > 1 ? suspects : []) if (await isMendedWithout(suspect)) return [suspect];
  return suspects;
}

/** All of it goes live in one step, and what is live then is returned. `pin` names a module that is pinned with it. */
export function goLive({ workspace }: Program, { changes }: Plan, pin?: string): Map<string, Live> {
  const ledger = new Ledger(workspace);
  if (changes.length === 0 && pin === undefined) return ledger.allLive();
  return workspace.project.log.transaction(() => {
    for (const change of changes) {
      // Another command may have pinned it since the plan was made.
      const now = ledger.live(change.name);
      if (change.name === pin || !now?.pinned || now.artifact === change.artifact) ledger.makeLive(change);
    }
    const pinned = pin === undefined ? undefined : ledger.live(pin);
    if (pinned) ledger.makeLive(admissionOf(pinned), true);
    return ledger.allLive();
  });
}

async function tryLineup(program: Program, members: ModuleAdmission[]): Promise<TriedLineup> {
  const { store, nodes, scenarios } = program;
  const lineup = new Map(members.map((member) => [member.name, member]));
  // A live artifact keeps the edges that it was admitted with, whatever the wiring says by now.
  const wired = nodes.flatMap(({ name }) => lineup.get(name) ?? []);
  const edges = new Map(
    wired.flatMap(({ name, calls }) => (calls ? [[name, store.getJson(calls).edges] as const] : [])),
  );
  const order = inOrder(new Map([...edges].map(([name, own]) => [name, calleesOf(own)])));
  const stuck = [...edges.keys()].filter((name) => !order.includes(name));
  const callers: ScenarioResult[] = stuck.map((name) => ({
    name,
    status: 'failed',
    modules: stuck,
    reasons: [inCycle(stuck)],
  }));
  for (const name of order) {
    const result = await relink(program, lineup, name);
    if (result) callers.push(result);
  }
  const played = scenarios.length > 0 ? await import('../scenarios/run.ts') : undefined;
  return {
    lineup,
    callers,
    scenarios: (await played?.runScenarios(scenarios, (name) => lineup.get(name), program)) ?? [],
  };
}

/** Judges a caller again if its callees are no longer those of its admission. */
async function relink(
  program: Program,
  lineup: TriedLineup['lineup'],
  name: string,
): Promise<ScenarioResult | undefined> {
  const { store, signal } = program;
  const member = lineup.get(name);
  if (!member?.calls) return undefined;
  const { edges } = store.getJson(member.calls);
  const callees = calleesOf(edges).flatMap((callee) => lineup.get(callee) ?? []);
  const modules = [name, ...callees.flatMap((callee) => closureOf(store, callee).map((one) => one.name))];
  const failed = (reasons: ModuleReason[]): ScenarioResult => ({
    ...{ name, status: 'failed', modules: [...new Set(modules)] },
    reasons: reasons.map((reason) => ({ ...reason, message: `In the caller ${name}: ${reason.message}` })),
  });
  try {
    const linked = link(store, member, edges, (callee) => lineup.get(callee));
    if (linked.calls === member.calls) return undefined;
    const entry = await (await import('../verify/admit.ts')).judgeOnce({ name, ...linked }, program);
    if (entry.outcome === 'refused') return failed(store.getJson(entry.verdict).reasons);
    lineup.set(name, entry);
    return undefined;
  } catch (error) {
    return failed([errorReasonOf(error, signal)]);
  }
}

function inCycle(names: string[]): ModuleReason {
  return moduleReason(
    'call-cycle',
    `With what is live, these would call each other in a cycle: ${names.join(', ')}.`,
    {},
  );
}
