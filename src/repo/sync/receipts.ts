import { type Project, requireRepository } from '../../kernel/project.ts';
import { NOTES_REF } from '../../kernel/receipts/notes.ts';
import { AssayError } from '../../util/errors.ts';
import { withLock } from '../../util/locks.ts';
import { fetchRefs, listRefs, pushRefs, type Transfer } from './remote.ts';

/** Git merges notes only from a ref under refs/notes/. */
const INCOMING_REF = 'refs/notes/incoming/assay';
const MAX_TRIES = 5;

/** Joins the remote's receipts to ours. Where both have some for one commit, all are kept. */
export function fetchReceipts(project: Project, remote: string, transfer?: Transfer): Promise<void> {
  const repository = requireRepository(project);
  return withLock(project.lockPath('incoming-notes'), async () => {
    if (!(await listRefs(repository, remote, NOTES_REF, transfer)).has(NOTES_REF)) return;
    await fetchRefs(repository, remote, [`+${NOTES_REF}:${INCOMING_REF}`], transfer);
    const merge = ['notes', '--ref', NOTES_REF, 'merge', '--quiet', '--strategy=cat_sort_uniq', INCOMING_REF];
    const env = await repository.identity();
    await withLock(project.lockPath('notes'), () => repository.git(merge, { env }));
    await repository.git(['update-ref', '-d', INCOMING_REF], { env });
  });
}

/** Never forces. Where someone else has sent receipts first, theirs are joined to ours. */
export async function sendReceipts(project: Project, remote: string, transfer?: Transfer): Promise<void> {
  const repository = requireRepository(project);
  if (!(await repository.findCommit(NOTES_REF))) return;
  for (let tries = 1; ; tries++) {
    const refusal = await pushRefs(repository, remote, [`${NOTES_REF}:${NOTES_REF}`], transfer);
    if (!refusal) return;
    if (tries === MAX_TRIES) throw new AssayError('push-refused', `${remote} refused the receipts: ${refusal}`);
    await fetchReceipts(project, remote, transfer);
  }
}
