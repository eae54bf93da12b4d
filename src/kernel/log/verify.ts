import { AssayError } from '../../util/errors.ts';
import type { Project } from '../project.ts';
import { openEnvelope, parseEnvelope, requireKind } from '../receipts/envelope.ts';
import type { Keyring } from '../receipts/keyring.ts';
import { logKeyring } from '../receipts/trust.ts';
import { EVENT_FORMAT, type Logged, type LogHead, verifyChain } from './chain.ts';
import { type CheckpointEvent, type CheckpointPredicate, checkpointAt, OWN_CHECKPOINT_REF } from './checkpoints.ts';

export type LogReport =
  /** Lines after `signedTo` are chained, but no checkpoint covers them yet. */
  { valid: true; head: LogHead; signedTo: number; anchored: boolean } | { valid: false; line: number; problem: string };

export interface Expectations {
  keyring: Keyring;
  /** The latest checkpoint's line, from git. The log must hold it. */
  anchor?: string;
  /** True for an export. */
  endsWithCheckpoint?: boolean;
}

export async function verifyOwnLog(project: Project, keyringFolder?: string): Promise<LogReport> {
  const anchor = project.repository && (await checkpointAt(project.repository, OWN_CHECKPOINT_REF));
  const keyring = await logKeyring(project, keyringFolder);
  return verifyLog(project.log.lines(), { keyring, anchor });
}

export function verifyLog(lines: Iterable<string>, { keyring, anchor, endsWithCheckpoint }: Expectations): LogReport {
  const anchoredAt: number | undefined = anchor && JSON.parse(anchor).seq;
  let signedTo = 0;
  const report = verifyChain(lines, (event, line) => {
    if (event.seq === anchoredAt && line !== anchor) return 'it is not the checkpoint that git has kept for this place';
    if (event.type !== 'log.checkpoint') return undefined;
    signedTo = event.seq;
    return problemWithCheckpoint(event as Logged<CheckpointEvent>, line, keyring);
  });
  if (!report.valid) return report;
  const { head } = report;
  const badEnd = (problem: string): LogReport => ({ valid: false, line: head.seq, problem });
  if (endsWithCheckpoint && (signedTo < head.seq || head.seq === 0)) {
    return badEnd('an export ends with a checkpoint and this does not, so its tail was cut off or added to');
  }
  if (anchoredAt !== undefined && anchoredAt > head.seq) {
    return badEnd(`it ends here, but git has a checkpoint at line ${anchoredAt}, so its tail is missing`);
  }
  return { valid: true, head, signedTo, anchored: anchor !== undefined };
}

export function problemWithCheckpoint(event: Logged<CheckpointEvent>, line: string, keys: Keyring): string | undefined {
  const { seq, envelope } = event;
  try {
    const { statement, signer } = openEnvelope(parseEnvelope(JSON.stringify(envelope)), keys);
    requireKind(statement, 'checkpoint');
    const { head, time } = statement.predicate as CheckpointPredicate;
    // Nothing comes after the last line to pin it, so every byte of a checkpoint's line must follow from what was signed.
    const { payloadType, payload, signatures } = envelope;
    const signature = { keyid: signer, sig: Buffer.from(signatures[0]?.sig ?? '', 'base64').toString('base64') };
    const sealed = { payloadType, payload: Buffer.from(payload, 'base64').toString('base64'), signatures: [signature] };
    const chain = { v: EVENT_FORMAT, seq: head.seq + 1, time, prev: head.digest };
    if (line === JSON.stringify({ ...chain, type: 'log.checkpoint', envelope: sealed })) return undefined;
    return `it is not what its signature covers, so it or a line before line ${seq} was changed`;
  } catch (error) {
    if (error instanceof AssayError) return `its checkpoint does not hold. ${error.message.replace(/\.$/, '')}`;
    throw error;
  }
}
