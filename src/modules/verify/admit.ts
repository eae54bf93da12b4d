import type { LogHead } from '../../kernel/log/chain.ts';
import { forAgent, outcomeOf } from '../../kernel/reason.ts';
import { type Envelope, seal } from '../../kernel/receipts/envelope.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { VERSION } from '../../kernel/version.ts';
import type { WiredNode } from '../formats/wiring.ts';
import { hitAmong, Ledger, type LedgerEntry } from '../ledger/ledger.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from '../names.ts';
import type { ReadFolder } from '../read/folder.ts';
import type { ModulePair } from '../read/identity.ts';
import { type ModuleReading, type ModuleSnapshot, storeSnapshot, takeSnapshot } from '../read/snapshot.ts';
import { readSources } from '../read/sources.ts';
import type { Environment, Runtime } from '../run/runtime.ts';
import type { Workspace } from '../workspace.ts';
import { type ModuleVerdict, verify } from './verify.ts';

const LIMIT_CODES = new Set(['over-limit', 'tripwire-undecided']);

export type ModulePredicate = ModuleVerdict['evidence'] & {
  module: string;
  verdict: 'admitted';
  contract: ContractId;
  artifact: ArtifactId;
  runtime: Runtime;
  lines: number;
  agent?: string;
  assay: string;
  time: string;
  log: LogHead;
};

export interface Candidate extends ModulePair {
  name: string;
  agent?: string;
}

export interface AdmitContext {
  workspace: Workspace;
  environment: Environment;
  signal?: AbortSignal;
}

function judge(pair: ModulePair, { workspace, environment, signal }: AdmitContext): Promise<ModuleVerdict> {
  return verify(pair, { store: workspace.project.store, environment, signal });
}

/** Enters a verdict in the ledger, with a signed receipt if it admits. It makes nothing live. */
export function record(candidate: Candidate, verdict: ModuleVerdict, context: AdmitContext): LedgerEntry {
  const { workspace, environment } = context;
  const { store } = workspace.project;
  const { name, contract, artifact, agent } = candidate;
  const isAdmitted = outcomeOf(verdict.reasons) === 'admitted';
  return new Ledger(workspace).record({
    ...{ name, contract, artifact, agent },
    runtime: environment.runtime,
    judge: VERSION,
    outcome: isAdmitted ? 'admitted' : 'refused',
    reusable: !verdict.reasons.some(({ code }) => LIMIT_CODES.has(code)),
    reasons: forAgent(verdict.reasons).map(({ detail: _, ...reason }) => reason),
    lines: verdict.lines,
    verdict: store.putJson(verdict),
    receipt: isAdmitted ? store.putJson(receiptFor(candidate, verdict, workspace, environment.runtime)) : undefined,
  });
}

/** The ledger's verdict on a candidate, which is judged only if there is none. */
export async function judgeOnce(candidate: Candidate, context: AdmitContext): Promise<LedgerEntry> {
  return standing(candidate, context) ?? record(candidate, await judge(candidate, context), context);
}

export function standing(candidate: Candidate, { workspace, environment }: AdmitContext): LedgerEntry | undefined {
  return hitAmong(new Ledger(workspace).entriesFor([candidate]), environment.runtime);
}

function receiptFor(candidate: Candidate, verdict: ModuleVerdict, { project }: Workspace, runtime: Runtime): Envelope {
  const { name, contract, artifact, agent } = candidate;
  const predicate: ModulePredicate = {
    ...verdict.evidence,
    module: name,
    verdict: 'admitted',
    contract: contractId(contract),
    artifact: artifactId(artifact),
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
  ids: ModulePair,
  read: ReadFolder,
  context: AdmitContext,
): Promise<LedgerEntry | undefined> {
  const snapshot = takeSnapshot(readSources(node, read));
  if (!hasIds(snapshot, ids)) return undefined;
  const verdict = await judge(storeSnapshot(context.workspace.project.store, snapshot), context);
  if (!hasIds(takeSnapshot(readSources(node, read)), ids)) return undefined;
  return record({ name: node.name, ...ids }, verdict, context);
}

function hasIds(reading: ModuleReading, { contract, artifact }: ModulePair): reading is ModuleSnapshot {
  return 'ids' in reading && reading.ids.contract === contract && reading.ids.artifact === artifact;
}
