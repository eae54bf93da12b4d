import { availableParallelism } from 'node:os';
import { forAgent } from '../kernel/reason.ts';
import type { Store } from '../kernel/store.ts';
import { AssayError } from '../util/errors.ts';
import { allEnded } from '../util/slots.ts';
import { hitAmong, Ledger, type LedgerEntry, type Live } from './ledger/ledger.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from './names.ts';
import { type SurveyedNode, survey, wiringFaults } from './read/survey.ts';
import { type ModuleReason, moduleReason, reasonOf } from './reason.ts';
import { Environments } from './run/environments.ts';
import type { Runtime } from './run/runtime.ts';
import { type Size, weigh } from './verify/limits.ts';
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
}

export interface BuildOptions {
  /** Empty or absent means all. */
  names?: string[];
  force?: boolean;
  signal?: AbortSignal;
  /** Told of each module that had to be judged, as it finishes. */
  onJudged?(module: BuiltModule): void;
}

/** What became of one module. Without an entry, nothing was recorded. */
type BuildResult = { entry: LedgerEntry; cached: boolean } | { entry?: never; faults: ModuleReason[] };

/** Judges what the ledger has not seen, and makes what is admitted live. */
export async function buildModules(workspace: Workspace, options: BuildOptions = {}): Promise<Build> {
  const { names = [], force, signal, onJudged } = options;
  // The ledger opens while the survey waits for git.
  const surveying = survey(workspace, { afresh: force });
  const [surveyed, { ledger, live, environments }] = await Promise.all([surveying, prepare(workspace)]);
  const nodes =
    names.length > 0 ? [...new Set(names)].map((name) => findNode(workspace, surveyed.nodes, name)) : surveyed.nodes;
  const [wiring, unwired] = [wiringFaults(surveyed), unwiredFolders(workspace, surveyed.nodes)];
  if (wiring.length > 0) return { modules: [], wiring, unwired };

  const past = new Map(nodes.map(({ name }) => [name, [] as LedgerEntry[]]));
  const pairs = force ? [] : nodes.flatMap(({ name, summary }) => (summary ? [{ name, ...summary.ids }] : []));
  for (const entry of ledger.entriesFor(pairs)) past.get(entry.name)?.push(entry);

  const settle = async (node: SurveyedNode): Promise<BuildResult> => {
    if (!node.summary || node.summary.unbuilt) return { faults: node.faults ?? [] };
    const environment = await environments.for(node.summary.needs);
    const hit = hitAmong(past.get(node.name) ?? [], environment.runtime);
    if (hit) return { entry: hit, cached: true };
    const { judgeFolder } = await import('./verify/admit.ts');
    const entry = await judgeFolder(node, node.summary.ids, surveyed.read, { workspace, environment, signal });
    return entry ? { entry, cached: false } : { faults: [changedMeanwhile(node)] };
  };
  const modules = await inParallel(nodes, async (node) => {
    signal?.throwIfAborted();
    const result = await settle(node).catch((error): BuildResult => {
      if (!(error instanceof AssayError) || signal?.aborted || error.code === 'no-sandbox') throw error;
      return { faults: [reasonOf(error, { outcome: 'error' })] };
    });
    const before = live.get(node.name);
    const isNew = result.entry?.outcome === 'admitted' && before?.admission !== result.entry.seq;
    const now = isNew && result.entry ? ledger.makeLive(result.entry) : before;
    const built = describe(workspace.project.store, node, result, now);
    if (result.entry && !result.cached) onJudged?.(built);
    return built;
  });
  return { modules, wiring, unwired };
}

/** The same build, with no held-out detail. */
export function buildForAgent({ modules, ...rest }: Build): Build {
  return { ...rest, modules: modules.map((module) => ({ ...module, reasons: forAgent(module.reasons) })) };
}

async function prepare(workspace: Workspace) {
  const ledger = new Ledger(workspace);
  return { ledger, live: ledger.allLive(), environments: await Environments.of(workspace.project) };
}

function changedMeanwhile({ folder }: SurveyedNode): ModuleReason {
  const message = `A file of ${folder} changed between hashing and judging, so no verdict was recorded.`;
  return moduleReason('changed-while-judged', message, { hint: 'Build again.' });
}

function describe(store: Store, { name, summary }: SurveyedNode, result: BuildResult, live?: Live): BuiltModule {
  const { entry } = result;
  const reasons = !entry ? result.faults : entry.outcome === 'refused' ? store.getJson(entry.verdict).reasons : [];
  const verdict =
    entry?.outcome ?? (reasons.length === 0 ? 'unbuilt' : reasons[0]?.outcome === 'error' ? 'error' : 'refused');
  return {
    name,
    contract: summary ? contractId(summary.ids.contract) : null,
    artifact: summary && !summary.unbuilt ? artifactId(summary.ids.artifact) : null,
    verdict,
    cached: Boolean(entry && result.cached),
    live: live ? artifactId(live.artifact) : null,
    pinned: live?.pinned ?? false,
    heldout: summary && !summary.hasHeldout ? 'none' : verdict === 'admitted' ? 'passed' : 'not-passed',
    runtime: entry?.runtime,
    missingImage: entry && 'tools' in entry.runtime ? summary?.needs.image : undefined,
    size: entry && summary && weigh(entry.lines, summary),
    reasons,
  };
}

/** One at a time for each core. After a failure nothing new starts, and what runs is waited for. */
async function inParallel<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  // A loop that throws closes a generator, for the other loops too.
  const queue = (function* () {
    yield* items.entries();
  })();
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await allEnded(Array.from({ length: availableParallelism() }, drain));
  return results;
}
