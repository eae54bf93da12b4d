import type { Digest } from '../../kernel/digest.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { Envelope } from '../../kernel/receipts/envelope.ts';
import { type ArtifactId, artifactId, type ContractId, contractId } from '../names.ts';
import type { Runtime } from '../run/runtime.ts';
import type { ModuleVerdict } from '../verify/verify.ts';
import type { Workspace } from '../workspace.ts';
import { Ledger, type LedgerEntry, type Live, requireLive } from './ledger.ts';

/** One line of the ledger, for a person: its reasons hold held-out detail. */
export interface LedgerLine {
  /** The number of its event in the log. */
  seq: number;
  time: string;
  name: string;
  contract: ContractId;
  artifact: ArtifactId;
  verdict: LedgerEntry['outcome'];
  live: boolean;
  pinned: boolean;
  runtime: Runtime;
  judge: string;
  lines: number;
  agent?: string;
  evidence: ModuleVerdict['evidence'];
  reasons: Reason[];
  /** The digest of its signed receipt, if it admits. */
  receipt?: Digest;
  /** Set where its artifact has been revoked. */
  revoked?: { why: string; by: string; time: string };
}

export function lineOf(workspace: Workspace, entry: LedgerEntry, live: Live | undefined): LedgerLine {
  const { seq, time, name, runtime, judge, lines, agent, receipt } = entry;
  const { evidence, reasons } = workspace.project.store.getJson(entry.verdict);
  const revoked = new Ledger(workspace).noteOn('module.revoked', entry);
  const isLive = live?.admission === seq;
  return {
    ...{ seq, time, name, contract: contractId(entry.contract), artifact: artifactId(entry.artifact) },
    ...{ verdict: entry.outcome, live: isLive, pinned: isLive && live.pinned },
    ...{ runtime, judge, lines, agent, evidence, reasons, receipt },
    revoked: revoked && { why: revoked.why, by: revoked.by, time: revoked.time },
  };
}

/** Oldest first. */
export function readLedger(workspace: Workspace, name?: string): LedgerLine[] {
  const ledger = new Ledger(workspace);
  const live = ledger.allLive();
  return ledger.entries(name).map((entry) => lineOf(workspace, entry, live.get(entry.name)));
}

export function liveReceipt(workspace: Workspace, name: string): Envelope {
  const { receipt, seq } = new Ledger(workspace).admissionOf(requireLive(workspace, name));
  if (!receipt) throw new Error(`The admission in event ${seq} has no receipt.`);
  return workspace.project.store.getJson(receipt);
}
