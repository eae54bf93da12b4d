import { withLock } from '../../util/locks.ts';
import { canonicalJson } from '../digest.ts';
import type { CommitId, Repository } from '../git/repository.ts';
import { type Project, requireRepository } from '../project.ts';
import type { Envelope } from './envelope.ts';

export const NOTES_REF = 'refs/notes/assay';

/** A note holds one envelope on each line, so that several people's notes merge by joining their lines. */
export async function readNote(repository: Repository, commit: CommitId): Promise<string[]> {
  return (await repository.ask(['notes', '--ref', NOTES_REF, 'show', commit]))?.split('\n').filter(Boolean) ?? [];
}

export function addToNote(project: Project, commit: CommitId, envelope: Envelope): Promise<void> {
  const repository = requireRepository(project);
  // Git itself lets the second of two writers drop the first one's note.
  return withLock(project.lockPath('notes'), async () => {
    const lines = new Set([...(await readNote(repository, commit)), canonicalJson(envelope)]);
    const input = `${[...lines].join('\n')}\n`;
    const env = await repository.identity();
    await repository.git(['notes', '--ref', NOTES_REF, 'add', '--force', '--file=-', commit], { input, env });
  });
}
