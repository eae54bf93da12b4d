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
import type { Interface } from './formats/interface.ts';
import type { WiredEdge, WiredNode, Wiring } from './formats/wiring.ts';
import { splitTarget, WIRING_FILE } from './names.ts';
import { graft } from './read/graft.ts';
import type { ModulePair } from './read/identity.ts';
import { foldersOf, Revision } from './read/revision.ts';
import { type ModuleReading, storeSnapshot, takeSnapshot } from './read/snapshot.ts';
import { type ModuleReason, reasonOf } from './reason.ts';
import { type Environment, type EnvironmentFinder, needsOf } from './run/runtime.ts';
import { type ModuleVerdict, verify } from './verify/verify.ts';
import { edgeFaults } from './wiring/edges.ts';

/** Where modules run, and who hears of each verdict. Nothing that it is told comes back. */
export interface ModuleHost {
  environments: EnvironmentFinder;
  onVerdict(
    workspace: string,
    module: ModulePair & { name: string },
    verdict: ModuleVerdict,
    environment: Environment,
  ): void;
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
  const touched = nodes.filter((node) => foldersOf(node).some(isChanged) || !wasWired.has(keyOf(node)));
  if (touched.length === 0 && !isRewired) return undefined;

  const faults: ModuleReason[] = [];
  for (const node of touched) {
    const own = await judgeNode(change, node, { before: wasWired.has(keyOf(node)), after: isWired.has(keyOf(node)) });
    faults.push(...own.map((fault) => ({ ...fault, message: `Module ${node.name}: ${fault.message}` })));
  }
  const names = new Set(touched.map(({ name }) => name));
  const kept = new Set(now.nodes.map(({ name }) => name).filter((name) => !names.has(name)));
  const wayOf = ({ from, to, take, into }: WiredEdge) => JSON.stringify([from, to, take, into]);
  const oldWays = new Set(old.edges.map(wayOf));
  const isAsBefore = (edge: WiredEdge) =>
    oldWays.has(wayOf(edge)) && [edge.from, edge.to].every((end) => kept.has(splitTarget(end).name));
  const edges = now.edges.filter((edge) => !isAsBefore(edge));
  return [...faults, ...(await judgeEdges(change, { nodes: now.nodes, edges }))];
}

type Wired = { before: boolean; after: boolean };

/** First under the base's contract. Then, so that the target still builds, under the one that would land. */
async function judgeNode(change: ModuleChange, node: WiredNode, wired: Wired): Promise<ModuleReason[]> {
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
  change: ModuleChange,
  { name }: WiredNode,
  reading: ModuleReading,
  mayBeUnbuilt: boolean,
): Promise<ModuleReason[]> {
  if ('faults' in reading) return reading.faults;
  if (reading.unbuilt)
    return mayBeUnbuilt ? [] : [refusal('no-implementation', 'The change removes its implementation.')];
  const { store, cache, signal } = change.context;
  try {
    const environment = await change.host.environments.for(needsOf(reading));
    const pair = storeSnapshot(store, reading);
    const key = { module: pair, runtime: environment.runtime, assay: VERSION };
    const verdict = cache.memo.get<ModuleVerdict>(key) ?? (await verify(pair, { store, environment, signal }));
    if (verdict.reasons.length === 0) cache.memo.set(key, verdict);
    change.host.onVerdict(change.path, { name, ...pair }, verdict, environment);
    return verdict.reasons;
  } catch (error) {
    signal?.throwIfAborted();
    return [reasonOf(error, { outcome: 'error' })];
  }
}

async function judgeEdges({ after, path }: ModuleChange, { nodes, edges }: Wiring): Promise<ModuleReason[]> {
  const ends = new Set(edges.flatMap(({ from, to }) => [from, to].map((end) => splitTarget(end).name)));
  const interfaces = new Map<string, Interface | undefined>();
  for (const node of nodes) {
    const reading = ends.has(node.name) ? takeSnapshot(await after.sources(path, node)) : undefined;
    interfaces.set(node.name, reading && 'ids' in reading ? reading.interface : undefined);
  }
  return edges.flatMap((edge) => edgeFaults(edge, interfaces));
}
