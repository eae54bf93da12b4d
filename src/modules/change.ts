// Where modules meet tasks: a change that touches a module must pass that module's contract.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { JudgeContext, TreeChange } from '../judge/verdict.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { diffTrees } from '../kernel/git/trees.ts';
import { approval, type Reason, refusal } from '../kernel/reason.ts';
import { VERSION } from '../kernel/version.ts';
import { foldersAbove } from '../util/files.ts';
import { literalGlob } from '../util/globs.ts';
import { inOrder } from '../util/graph.ts';
import type { Interface } from './formats/interface.ts';
import { callsIn, parseScenarios } from './formats/scenarios.ts';
import type { WiredEdge, WiredNode, Wiring } from './formats/wiring.ts';
import { SCENARIOS_FILE, splitTarget, WIRING_FILE } from './names.ts';
import { graft } from './read/graft.ts';
import { Linker } from './read/linker.ts';
import { callGraph, type Named } from './read/links.ts';
import { foldersOf, Revision } from './read/revision.ts';
import { type ModuleReading, takeSnapshot } from './read/snapshot.ts';
import { errorReasonOf, type ModuleReason, reasonOf } from './reason.ts';
import { type EnvironmentFinder, needsOf, type Runtime } from './run/runtime.ts';
import { runScenarios } from './scenarios/run.ts';
import { type ModuleVerdict, verify } from './verify/verify.ts';
import { checkEdges, type Interfaces } from './wiring/edges.ts';

/** Where modules run, and who hears of each verdict. Nothing that it is told comes back. */
export interface ModuleHost {
  environments: EnvironmentFinder;
  onVerdict(workspace: string, module: Named, verdict: ModuleVerdict, runtime: Runtime): void;
}

interface ModuleChange {
  /** The workspace's path. */
  path: string;
  before: Revision;
  after: Revision;
  context: JudgeContext;
  host: ModuleHost;
  /** Takes a path from the workspace's root. */
  isChanged(path: string): boolean;
}

/** The same, with the modules as they would land. */
type LinkedChange = ModuleChange & { linker: Linker };

/** Undefined where the change touches no module and no wiring. */
export async function judgeModules(
  { base, candidate }: TreeChange,
  context: JudgeContext,
  openHost: () => Promise<ModuleHost>,
): Promise<Reason[] | undefined> {
  const { repository } = context;
  const before = await Revision.open(repository, base);
  if (before.workspaces().length === 0) return undefined;
  const [after, changes, host] = await Promise.all([
    Revision.open(repository, candidate),
    diffTrees(repository, base, candidate),
    openHost(),
  ]);
  const changed = new Set(changes.flatMap(({ path }) => [...foldersAbove(path), path]));
  const found: ModuleReason[][] = [];
  for (const path of before.workspaces()) {
    const isChanged = (one: string) => changed.has(posix.join(path, one));
    const faults = await judgeWorkspace({ path, before, after, context, host, isChanged });
    if (faults) found.push(faults);
  }
  return found.length > 0 ? found.flat().map(({ at: _, hint: __, ...reason }) => reason) : undefined;
}

/** Globs for the folders whose tests run only through their modules. */
export async function modulePaths(base: CommitId, { repository }: JudgeContext): Promise<string[]> {
  const revision = await Revision.open(repository, base);
  const folders: string[] = [];
  for (const path of revision.workspaces()) {
    const { nodes } = await revision.wiring(path);
    folders.push(...nodes.flatMap(foldersOf).map((folder) => literalGlob(posix.join(path, folder))));
  }
  return folders;
}

async function judgeWorkspace(change: ModuleChange): Promise<ModuleReason[] | undefined> {
  const { path, isChanged } = change;
  if (path !== '' && !isChanged('.')) return undefined;
  const [old, now] = await Promise.all([change.before.wiring(path), change.after.wiring(path)]);
  const isRewired = isChanged(WIRING_FILE);
  // Wiring that cannot be read hides which folders are modules, so nothing near it can be vouched for.
  if (now.faults.length > 0)
    return now.faults.map((fault) => ({ ...fault, outcome: isRewired ? 'refused' : 'needs-approval' }));
  const keyOf = ({ name, folder }: WiredNode) => `${name} ${folder}`;
  const [wasWired, isWired] = [new Set(old.nodes.map(keyOf)), new Set(now.nodes.map(keyOf))];
  const nodes = [...old.nodes, ...now.nodes.filter((node) => !wasWired.has(keyOf(node)))];
  const edgesFrom = ({ nodes: all }: Wiring, name: string) =>
    JSON.stringify(all.find((node) => node.name === name)?.calls);
  const isTouched = (node: WiredNode) =>
    foldersOf(node).some(isChanged) ||
    !wasWired.has(keyOf(node)) ||
    edgesFrom(old, node.name) !== edgesFrom(now, node.name);
  const touched = nodes.filter(isTouched);
  if (touched.length === 0 && !isRewired && !isChanged(SCENARIOS_FILE)) return undefined;

  const read = async (node: WiredNode) => takeSnapshot(await change.after.sources(path, node));
  const linked = { ...change, linker: new Linker(change.context.store, now.nodes, read) };
  const names = new Set(touched.map(({ name }) => name));
  const callers = callersOf(names, now.nodes);
  const faults: ModuleReason[] = [];
  for (const node of [...touched, ...callers]) {
    const found = await judgeNode(linked, node, { before: wasWired.has(keyOf(node)), after: isWired.has(keyOf(node)) });
    // A caller that could not be judged before this change is no fault of it.
    const own = found.filter(({ code }) => code !== 'no-callee' || names.has(node.name));
    faults.push(...own.map((fault) => ({ ...fault, message: `Module ${node.name}: ${fault.message}` })));
  }
  faults.push(...(await judgeEdges(linked.linker, old, now, names)));
  if (faults.some(({ outcome }) => outcome !== 'needs-approval')) return faults;
  const affected = new Set([...names, ...callers.map(({ name }) => name)]);
  return [...faults, ...(await judgeScenarios(linked, now.nodes, affected))];
}

/** The other nodes whose calls can reach one of these. */
function callersOf(names: ReadonlySet<string>, nodes: WiredNode[]): WiredNode[] {
  const [graph, reached] = [callGraph(nodes), new Set(names)];
  for (const name of inOrder(graph)) if (graph.get(name)?.some((callee) => reached.has(callee))) reached.add(name);
  return nodes.filter(({ name }) => reached.has(name) && !names.has(name));
}

type Wired = { before: boolean; after: boolean };

/** First under the base's contract. Then, so that the target still builds, under the one that would land. */
async function judgeNode(change: LinkedChange, node: WiredNode, wired: Wired): Promise<ModuleReason[]> {
  const { path } = change;
  const [stock, offered] = await Promise.all([change.before.sources(path, node), change.after.sources(path, node)]);
  const [old, now] = [takeSnapshot(stock), takeSnapshot(offered)];
  if ('faults' in offered) {
    const isRemoved = !wired.after && offered.faults[0]?.code === 'missing-module';
    return isRemoved ? [approval('module-removed', 'The change removes it.')] : offered.faults;
  }
  if (!wired.before) return judgeReading(change, node, now, true);
  if ('faults' in stock || 'faults' in old) {
    const faults = await judgeReading(change, node, now, true);
    return faults.length > 0 ? faults : [approval('no-base-contract', 'Its contract in the base cannot be read.')];
  }
  const grafted = graft(stock, old.manifest, offered.files);
  const faults = await judgeReading(change, node, grafted, old.unbuilt);
  if (faults.length > 0 || 'faults' in grafted) return faults;
  if ('faults' in now) return now.faults;
  const isContractKept = now.ids.contract === grafted.ids.contract;
  if (isContractKept && now.ids.artifact === grafted.ids.artifact) return [];
  const retooled = isContractKept && !isDeepStrictEqual(now.toolchain, grafted.toolchain);
  const more = retooled
    ? [approval('toolchain-changed', 'Its toolchain changes in more than language and entry.')]
    : [];
  return [...(await judgeReading(change, node, now, old.unbuilt)), ...more];
}

async function judgeReading(
  change: LinkedChange,
  { name }: WiredNode,
  reading: ModuleReading,
  mayBeUnbuilt: boolean,
): Promise<ModuleReason[]> {
  if ('faults' in reading) return reading.faults;
  if (reading.unbuilt)
    return mayBeUnbuilt ? [] : [refusal('no-implementation', 'The change removes its implementation.')];
  const { store, cache, signal } = change.context;
  try {
    const { environments } = change.host;
    const { runtime } = await environments.for(needsOf(reading));
    const linked = await change.linker.link(name, reading);
    const key = { module: linked, runtime, assay: VERSION };
    const verdict =
      cache.memo.get<ModuleVerdict>(key) ?? (await verify(linked, { store, environments, memo: cache.memo, signal }));
    if (verdict.reasons.length === 0) cache.memo.set(key, verdict);
    change.host.onVerdict(change.path, { name, ...linked }, verdict, runtime);
    return verdict.reasons;
  } catch (error) {
    return [errorReasonOf(error, signal)];
  }
}

/** Only the wanted modules are read. */
async function interfacesIn(
  linker: Linker,
  nodes: WiredNode[],
  isWanted: (name: string) => boolean,
): Promise<Interfaces> {
  const interfaces = new Map<string, Interface | undefined>();
  for (const { name } of nodes) {
    const reading = isWanted(name) ? await linker.read(name) : undefined;
    interfaces.set(name, reading && 'ids' in reading ? reading.interface : undefined);
  }
  return interfaces;
}

/** The edges that are new, or that end at a module which was touched or removed. */
async function judgeEdges(
  linker: Linker,
  old: Wiring,
  now: Wiring,
  touched: ReadonlySet<string>,
): Promise<ModuleReason[]> {
  const kept = new Set(now.nodes.map(({ name }) => name).filter((name) => !touched.has(name)));
  const wayOf = ({ from, to, take, into, call }: WiredEdge) => JSON.stringify([from, to, take, into, call]);
  const endsOf = ({ from, to }: WiredEdge) => [from, to].map((end) => splitTarget(end).name);
  const oldWays = new Set(old.edges.map(wayOf));
  const edges = now.edges.filter((edge) => !oldWays.has(wayOf(edge)) || !endsOf(edge).every((name) => kept.has(name)));
  const ends = new Set(edges.flatMap(endsOf));
  const checked = await checkEdges(edges, await interfacesIn(linker, now.nodes, (name) => ends.has(name)));
  return checked.flatMap(({ faults }) => faults);
}

/** The base's scenarios that reach an affected module, and then all of those that would land, if they are others. */
async function judgeScenarios(
  change: LinkedChange,
  nodes: WiredNode[],
  affected: ReadonlySet<string>,
): Promise<ModuleReason[]> {
  const { path, linker, context, host } = change;
  const faults: ModuleReason[] = [];
  for (const revision of change.isChanged(SCENARIOS_FILE) ? [change.before, change.after] : [change.before]) {
    const bytes = await revision.file(path, SCENARIOS_FILE);
    if (!bytes) continue;
    try {
      const all = parseScenarios({ file: SCENARIOS_FILE, bytes }, await interfacesIn(linker, nodes, () => true));
      const due = all.filter((one) => revision === change.after || callsIn(one).some(({ node }) => affected.has(node)));
      const cast = await linker.all(due.flatMap((one) => callsIn(one).map(({ node }) => node)));
      const run = { ...context, environments: host.environments, memo: context.cache.memo };
      faults.push(...(await runScenarios(due, (name) => cast.get(name), run)).flatMap(({ reasons }) => reasons));
    } catch (error) {
      // A change may mend the base's file, or rename what that names, if a person agrees.
      const isReplaced = revision === change.before && change.isChanged(SCENARIOS_FILE);
      faults.push(reasonOf(error, { outcome: isReplaced ? 'needs-approval' : 'refused' }));
    }
  }
  return faults;
}
