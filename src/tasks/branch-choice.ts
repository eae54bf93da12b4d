import { type Project, requireRepository } from '../kernel/project.ts';
import { findTarget } from '../kernel/target.ts';
import { ignoring } from '../util/errors.ts';
import { requireBranch } from './destination.ts';

/** What a person may choose between for a new task. Undefined before there is a target. */
export async function branchChoice(project: Project, onto?: string) {
  const repository = requireRepository(project);
  const [target, current] = await Promise.all([
    findTarget(repository).catch(ignoring('no-target')),
    repository.currentBranch(),
  ]);
  if (onto !== undefined && onto !== target?.branch) await requireBranch(repository, onto);
  // A branch that `task checkout` made holds work that has not landed.
  const isOwn = current !== target?.branch && !current?.startsWith('assay/');
  return (
    target && { target: target.branch, byPull: target.remote !== undefined, checkedOut: isOwn ? current : undefined }
  );
}
