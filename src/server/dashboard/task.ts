import { readTranscript, type TranscriptLine } from '../../fleet/lanes/transcript.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { type VerifiedCommit, verifyCommit } from '../../kernel/receipts/commit.ts';
import { trustedKeyring } from '../../kernel/receipts/trust.ts';
import { chooseAttempt } from '../../tasks/detail.ts';
import type { Task } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { type ErrorReply, failureOf } from '../failure.ts';

export interface TranscriptView {
  /** How many lines come before these. */
  earlier: number;
  lines: TranscriptLine[];
}

export function transcriptView(project: Project, task: Task, number: number | undefined, last: number): TranscriptView {
  const attempt = chooseAttempt(task, number, () => true);
  const all = attempt ? readTranscript(project, task.id, attempt) : [];
  const earlier = Math.max(0, all.length - last);
  return { earlier, lines: all.slice(earlier) };
}

export type ReceiptView = ({ valid: true; keyring: string } & VerifiedCommit) | ({ valid: false } & ErrorReply);

/** Checked now, as `assay receipt verify` does. A receipt that does not hold is an answer, and no failure. */
export async function receiptView(project: Project, revision: string): Promise<ReceiptView> {
  const repository = requireRepository(project);
  const [commit, keyring] = [await repository.commit(revision), await trustedKeyring(project)];
  try {
    return { valid: true, keyring: keyring.source, ...(await verifyCommit(repository, commit, keyring)) };
  } catch (error) {
    if (error instanceof AssayError && error.exitCode === 1) return { valid: false, ...failureOf(error) };
    throw error;
  }
}
