import { availableParallelism } from 'node:os';
import { forAgent } from '../kernel/reason.ts';
import type { Store } from '../kernel/store.ts';
import { groupBy, remembered } from '../util/collections.ts';
import { inOrder } from '../util/graph.ts';
import type { WiredEdge } from './formats/wiring.ts';
import { hitAmong, Ledger, type LedgerEntry, type Live, revokedReason } from './ledger/ledger.ts';
import { goLive, planLive } from './ledger/lineup.ts';
import { contextOf, interfacesOf, type Program, readScenarios } from './ledger/program.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from './names.ts';
import { inParallel } from './parallel.ts';
import type { Linked } from './read/identity.ts';
import { calleesOf, callGraph, link } from './read/links.ts';
import { type Survey, type SurveyedNode, survey } from './read/survey.ts';
import { errorReasonOf, type ModuleReason, moduleReason, reasonOf } from './reason.ts';
import type { Realms } from './run/realms.ts';
import type { Runtime } from './run/runtime.ts';
import type { ScenarioResult } from './scenarios/run.ts';
import { type Size, weigh } from './verify/limits.ts';
import { checkEdges } from './wiring/edges.ts';
import type { Fit } from './wiring/fit.ts';
import { findNode, unwiredFolders, type Workspace } from './workspace.ts';

export interface BuiltModule {
  name: string;
  /** Null where the module's files could not be made sense of. */
  contract: ContractId | null;
  artifact: ArtifactId | null;
  verdict: 'admitted' | 'refused' | 'unbuilt' | 'error';
  /** True where the ledger answered, and nothing ran. */
  cached: boolean;
  live: ArtifactId | null;
  pinned: boolean;
  /** `passed` only where there are some, and they ran. */
  heldout: 'passed' | 'none' | 'not-passed';
  runtime?: Runtime;
  /** The image that the toolchain names, where no engine had it. */
  missingImage?: string;
  size?: Size;
  reasons: ModuleReason[];
}

export interface Build {
  modules: BuiltModule[];
  /** With any of these, nothing is built. */
  wiring: ModuleReason[];
  /** Folders with a module.toml that no node names. */
  unwired: string[];
  /** Each flow between two operations. */
  edges: (Pick<WiredEdge, 'from' | 'to' | 'line'> & { fit: Fit })[];
  /** As they stand with what is live after the build. */
  scenarios: ScenarioResult[];
}

export interface BuildOptions {
  /** Empty or absent means all. */
  names?: string[];
  force?: boolean;
  signal?: AbortSignal;
  /** Told of each module that had to be judged, as it finishes. */
  onJudged?(entry: LedgerEntry): void;
}

/** What became of one module. Without an entry, nothing was recorded. */
type BuildResult = { entry: LedgerEntry; cached: boolean } | { entry?: never; faults: ModuleReason[] };

/** Judges what the ledger has not seen, and makes what is admitted live. */
export async function buildModules(workspace: Workspace, options: BuildOptions = {}): Promise<Build> {
  const { names = [], force, signal } = options;
  // The ledger opens while the survey waits for git.
  const surveying = survey(workspace, { afresh: force });
  const [surveyed, { before, context }] = await Promise.all([surveying, prepare(workspace, signal)]);
  const nodes =
    names.length > 0 ? [...new Set(names)].map((name) => findNode(workspace, surveyed.nodes, name)) : surveyed.nodes;
  const { scenarios, ...wiring } = await checkWiring(workspace, surveyed);
  if (wiring.wiring.length > 0) return { modules: [], ...wiring, scenarios: [] };

  const program: Program = { ...context, nodes: surveyed.nodes, scenarios, force };
  const results = await judgeFolders(program, nodes, surveyed.reader, before, options);
  const admitted = [...results.values()].flatMap(({ entry }) => (entry?.outcome === 'admitted' ? entry : []));
  const plan = await planLive(program, admitted);
  const live = goLive(program, plan);
  const modules = nodes.map((node) => {
    const result = results.get(node.name) ?? { faults: [] };
    return describe(program.store, node, result, plan.held.get(node.name), live.get(node.name));
  });
  return { modules, ...wiring, scenarios: plan.scenarios };
}

/** What is wrong with the wiring and the scenarios themselves. A module's own faults are its own. */
async function checkWiring(workspace: Workspace, surveyed: Survey) {
  const interfaces = interfacesOf(surveyed);
  const checked = await checkEdges(surveyed.edges, interfaces, workspace.project.memo);
  const wiring = [
    ...surveyed.nodes.flatMap(({ faults = [] }) => faults.filter(({ code }) => code === 'missing-module')),
    ...checked.flatMap(({ faults }) => faults),
  ];
  const scenarios = await readScenarios(workspace, interfaces).catch((error) => void wiring.push(reasonOf(error)));
  const edges = checked.flatMap(({ edge: { from, to, line }, fit }) => (fit ? { from, to, line, fit } : []));
  return { wiring, unwired: unwiredFolders(workspace, surveyed.nodes), edges, scenarios: scenarios ?? [] };
}

/** Callees come first. A caller is judged with what they would have live. */
async function judgeFolders(
  program: Program,
  nodes: SurveyedNode[],
  reader: Survey['reader'],
  live: Map<string, Live>,
  { force, signal, onJudged }: BuildOptions,
): Promise<Map<string, BuildResult>> {
  const ledger = new Ledger(program.workspace);
  const pairs = force ? [] : nodes.flatMap(({ name, summary }) => (summary ? [{ name, ...summary.ids }] : []));
  const past = groupBy(ledger.entriesFor(pairs), ({ name }) => name);
  const [begun, results] = [new Map<string, Promise<unknown>>(), new Map<string, BuildResult>()];
  const calleeNamed = (name: string) => {
    const entry = results.get(name)?.entry;
    return entry?.outcome === 'admitted' && !live.get(name)?.pinned ? entry : live.get(name);
  };
  let judging = 0;
  let realms: Realms | undefined;
  const context = { ...program, hasIdleCore: () => 2 * judging <= availableParallelism() };
  const judge = async (node: SurveyedNode, linked: Linked) => {
    judging++;
    try {
      const [{ judgeFolder }, { Realms }] = await Promise.all([import('./verify/admit.ts'), import('./run/realms.ts')]);
      realms ??= new Realms();
      return await judgeFolder(node, linked, await reader(), { ...context, realms });
    } finally {
      judging--;
    }
  };
  const settle = async (node: SurveyedNode): Promise<BuildResult> => {
    const { name, summary, calls } = node;
    if (!summary || summary.unbuilt) return { faults: node.faults ?? [] };
    const isLive = live.get(name)?.artifact === summary.ids.artifact;
    const revoked = !isLive && ledger.noteOn('module.revoked', { name, ...summary.ids });
    if (revoked) return { faults: [revokedReason(revoked)] };
    await Promise.all(calleesOf(calls).map((callee) => begun.get(callee)));
    const linked = link(program.store, summary.ids, calls, calleeNamed);
    const hit = hitAmong(past.get(name) ?? [], (await program.environments.for(summary.needs)).runtime, linked);
    if (hit) return { entry: hit, cached: true };
    const entry = await judge(node, linked);
    if (entry) onJudged?.(entry);
    return entry ? { entry, cached: false } : { faults: [changedMeanwhile(node)] };
  };
  const byName = new Map(nodes.map((node) => [node.name, node]));
  await inParallel(
    inOrder(callGraph(nodes)).flatMap((name) => byName.get(name) ?? []),
    (node) => {
      signal?.throwIfAborted();
      const settling = settle(node).catch((error): BuildResult => ({ faults: [errorReasonOf(error, signal)] }));
      return remembered(begun, node.name, () => settling.then((result) => results.set(node.name, result)));
    },
  ).finally(() => realms?.close());
  return results;
}

/** The same build, with no held-out detail. */
export function buildForAgent({ modules, ...rest }: Build): Build {
  return { ...rest, modules: modules.map((module) => ({ ...module, reasons: forAgent(module.reasons) })) };
}

async function prepare(workspace: Workspace, signal?: AbortSignal) {
  return { before: new Ledger(workspace).allLive(), context: await contextOf(workspace, signal) };
}

function changedMeanwhile({ folder }: SurveyedNode): ModuleReason {
  const message = `A file of ${folder} changed between hashing and judging, so no verdict was recorded.`;
  return moduleReason('changed-while-judged', message, { hint: 'Build again.' });
}

/** `held`: why it may not go live, though its own contract admits it. */
function describe(
  store: Store,
  node: SurveyedNode,
  result: BuildResult,
  held?: ModuleReason[],
  live?: Live,
): BuiltModule {
  const { name, summary } = node;
  const { entry } = result;
  const reasons =
    held ?? (!entry ? result.faults : entry.outcome === 'refused' ? store.getJson(entry.verdict).reasons : []);
  const verdict =
    reasons.length === 0 ? (entry?.outcome ?? 'unbuilt') : reasons[0]?.outcome === 'error' ? 'error' : 'refused';
  return {
    name,
    contract: summary ? contractId(summary.ids.contract) : null,
    artifact: summary && !summary.unbuilt ? artifactId(summary.ids.artifact) : null,
    verdict,
    cached: Boolean(entry && result.cached),
    live: live ? artifactId(live.artifact) : null,
    pinned: live?.pinned ?? false,
    heldout: summary && !summary.hasHeldout ? 'none' : entry?.outcome === 'admitted' ? 'passed' : 'not-passed',
    runtime: entry?.runtime,
    missingImage: entry && 'tools' in entry.runtime ? summary?.needs.image : undefined,
    size: entry && summary && weigh(entry.lines, summary, node),
    reasons,
  };
}
