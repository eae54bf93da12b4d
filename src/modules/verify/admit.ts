import type { LogHead } from '../../kernel/log/chain.ts';
import { forAgent, outcomeOf } from '../../kernel/reason.ts';
import { type Envelope, seal } from '../../kernel/receipts/envelope.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { VERSION } from '../../kernel/version.ts';
import type { WiredNode } from '../formats/wiring.ts';
import { hitAmong, Ledger, type LedgerEntry } from '../ledger/ledger.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from '../names.ts';
import type { ReadFolder } from '../read/folder.ts';
import type { Linked, ModulePair } from '../read/identity.ts';
import { closureOf, type Named } from '../read/links.ts';
import { loadModule } from '../read/module.ts';
import { type ModuleReading, type ModuleSnapshot, storeSnapshot, takeSnapshot } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import type { VerdictContext } from '../run/realms.ts';
import { needsOf, type RunContext, type Runtime } from '../run/runtime.ts';
import type { Workspace } from '../workspace.ts';
import { type ModuleVerdict, verify } from './verify.ts';

const LIMIT_CODES = new Set(['over-limit', 'tripwire-undecided']);

export type ModulePredicate = ModuleVerdict['evidence'] & {
  module: string;
  verdict: 'admitted';
  contract: ContractId;
  artifact: ArtifactId;
  /** Every module that it could call while it was judged. */
  calls?: { module: string; contract: ContractId; artifact: ArtifactId }[];
  runtime: Runtime;
  lines: number;
  agent?: string;
  assay: string;
  time: string;
  log: LogHead;
};

export interface Candidate extends Named {
  agent?: string;
}

export interface AdmitContext extends VerdictContext {
  workspace: Workspace;
}

/** Enters a verdict in the ledger, with a signed receipt if it admits. It makes nothing live. */
export function record(
  candidate: Candidate,
  verdict: ModuleVerdict,
  workspace: Workspace,
  runtime: Runtime,
): LedgerEntry {
  const { store } = workspace.project;
  const { name, contract, artifact, calls, agent } = candidate;
  const isAdmitted = outcomeOf(verdict.reasons) === 'admitted';
  return new Ledger(workspace).record({
    ...{ name, contract, artifact, calls, agent, runtime },
    judge: VERSION,
    outcome: isAdmitted ? 'admitted' : 'refused',
    reusable: !verdict.reasons.some(({ code }) => LIMIT_CODES.has(code)),
    reasons: forAgent(verdict.reasons).map(({ detail: _, ...reason }) => reason),
    lines: verdict.lines,
    verdict: store.putJson(verdict),
    receipt: isAdmitted ? store.putJson(receiptFor(candidate, verdict, workspace, runtime)) : undefined,
  });
}

/** The ledger's verdict on a candidate, which is judged only if there is none. */
export async function judgeOnce(candidate: Candidate, context: AdmitContext): Promise<LedgerEntry> {
  const { workspace } = context;
  const runtime = await runtimeFor(candidate, context);
  return (
    standing(candidate, workspace, runtime) ?? record(candidate, await verify(candidate, context), workspace, runtime)
  );
}

export async function runtimeFor(linked: Linked, { store, environments }: RunContext): Promise<Runtime> {
  return (await environments.for(needsOf(loadModule(store, linked)))).runtime;
}

export function standing(candidate: Candidate, workspace: Workspace, runtime: Runtime): LedgerEntry | undefined {
  return hitAmong(new Ledger(workspace).entriesFor([candidate]), runtime, candidate);
}

function receiptFor(candidate: Candidate, verdict: ModuleVerdict, { project }: Workspace, runtime: Runtime): Envelope {
  const { name, contract, artifact, agent } = candidate;
  const calls = closureOf(project.store, candidate)
    .slice(1)
    .map((callee) => ({
      module: callee.name,
      contract: contractId(callee.contract),
      artifact: artifactId(callee.artifact),
    }));
  const predicate: ModulePredicate = {
    ...verdict.evidence,
    module: name,
    verdict: 'admitted',
    contract: contractId(contract),
    artifact: artifactId(artifact),
    calls: calls.length > 0 ? calls : undefined,
    runtime,
    lines: verdict.lines,
    agent,
    assay: VERSION,
    time: new Date().toISOString(),
    log: project.log.head(),
  };
  // The artifact comes first. Its files follow, so that `receipt verify --subject` can be asked about one.
  const files = Object.entries(project.store.getJson(artifact).files);
  const subjects = files.map(([path, { digest }]) => ({ name: `${name}/${path}`, digest: { sha256: digest } }));
  return seal(signingKey(), 'module', [{ name, digest: { sha256: artifact } }, ...subjects], predicate);
}

/**
 * Judges a module's folder from a copy in the store. Undefined, with nothing recorded, if the folder does not have
 * the ids that it was surveyed with, both before and after: a verdict would then not be about what the user sees.
 */
export async function judgeFolder(
  node: WiredNode,
  ids: Linked,
  read: ReadFolder,
  context: AdmitContext,
): Promise<LedgerEntry | undefined> {
  const snapshot = takeSnapshot(readSources(node, read));
  if (!hasIds(snapshot, ids)) return undefined;
  storeSnapshot(context.store, snapshot);
  const verdict = await verify(ids, context);
  if (!hasIds(takeSnapshot(readSources(node, read)), ids)) return undefined;
  return record({ name: node.name, ...ids }, verdict, context.workspace, await runtimeFor(ids, context));
}

function hasIds(reading: ModuleReading, { contract, artifact }: ModulePair): reading is ModuleSnapshot {
  return 'ids' in reading && reading.ids.contract === contract && reading.ids.artifact === artifact;
}
