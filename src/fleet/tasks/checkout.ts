import { AssayError, messageOf } from '../../kernel/errors.ts';
import type { CommitId, Repository } from '../../kernel/git/repository.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { workOf } from './detail.ts';
import type { Task } from './task.ts';

function branchOf({ id }: Task, attempt: number): string {
  return `assay/${id}-attempt-${attempt}`;
}

/** Says so if a person has committed to the latest attempt's branch, since the attempt would land without that. */
export async function leftBehind(repository: Repository, task: Task): Promise<string | undefined> {
  const branch = branchOf(task, task.attempts.length);
  const tip = await repository.findCommit(`refs/heads/${branch}`);
  if (!tip || (await repository.treeOf(tip)) === task.attempts.at(-1)?.lane?.snapshot?.tree) return undefined;
  return `Your commits on ${branch} are not part of what was judged, and would be left behind. To land them too, run \`assay judge ${branch}\`, merge that branch and cancel the task. To land the agent's work alone, rename the branch with \`git branch -m\`.`;
}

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
