import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { AssayError, messageOf } from '../util/errors.ts';
import { workOf } from './detail.ts';
import { branchOf } from './left-behind.ts';
import type { Task } from './task.ts';

/** Switches the user's checkout to a branch with an attempt's work. A branch that they have added to is left as it is. */
export async function checkOutWork(
  project: Project,
  task: Task,
  number?: number,
): Promise<{ branch: string; commit: CommitId; attempt: number }> {
  const repository = requireRepository(project);
  const { attempt, snapshot } = await workOf(project, task, number);
  const branch = branchOf(task, attempt.number);
  const existing = await repository.findCommit(`refs/heads/${branch}`);
  const where = existing ? [branch] : ['--create', branch, snapshot.commit];
  await repository.git(['switch', '--quiet', '--no-overwrite-ignore', ...where]).catch((error) => {
    throw new AssayError('checkout-blocked', messageOf(error), { exitCode: 1, cause: error });
  });
  return { branch, commit: existing ?? snapshot.commit, attempt: attempt.number };
}
