import type { Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { anchorLog } from '../../kernel/log/checkpoints.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { NOTES_REF } from '../../kernel/receipts/notes.ts';
import { findTarget } from '../../kernel/target.ts';
import { trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { type LogSync, syncCheckpoints } from './checkpoints.ts';
import { fetchReceipts, sendReceipts } from './receipts.ts';
import { listRefs, remoteUrl, type Transfer } from './remote.ts';

export interface SyncReport {
  remote: string;
  /** False where the policy names no remote. Assay then fetches from origin, and sends nothing. */
  maySend: boolean;
  /** Each is a count of commits whose receipts were new to one side. */
  receipts: { received: number; sent: number; unsent: number };
  logs: LogSync[];
}

/** Sends and fetches receipts and signed checkpoints, which a plain push or fetch leaves behind. */
export async function sync(project: Project, transfer?: Transfer): Promise<SyncReport> {
  const repository = requireRepository(project);
  const { land } = await trustedPolicyAt(project, (await findTarget(repository)).tip);
  const [remote, maySend] = [land.remote ?? 'origin', land.remote !== undefined];
  await remoteUrl(repository, remote);
  await anchorLog(project);

  const before = await notesAt(repository, NOTES_REF);
  const theirTip = (await listRefs(repository, remote, NOTES_REF, transfer)).get(NOTES_REF);
  await fetchReceipts(project, remote, transfer);
  const [joined, theirs] = await Promise.all([notesAt(repository, NOTES_REF), notesAt(repository, theirTip)]);
  const newTo = (side: Set<string>) => [...joined].filter((note) => !side.has(note)).length;
  const due = newTo(theirs);
  if (maySend && due > 0) await sendReceipts(project, remote, transfer);

  const receipts = { received: newTo(before), sent: maySend ? due : 0, unsent: maySend ? 0 : due };
  return { remote, maySend, receipts, logs: await syncCheckpoints(project, remote, { ...transfer, send: maySend }) };
}

/** Each note as its content's id and its commit's, however git has spread them over folders. */
async function notesAt(repository: Repository, revision: string | undefined): Promise<Set<string>> {
  const commit = revision && (await repository.findCommit(revision));
  const records = commit ? splitRecords(await repository.git(['ls-tree', '-r', '-z', '--full-tree', commit])) : [];
  return new Set(records.map((record) => record.replaceAll('/', '')));
}
