import type { Repository } from '../kernel/git/repository.ts';
import { AssayError } from '../util/errors.ts';
import type { Task } from './task.ts';

export function branchOf({ id }: Task, attempt: number): string {
  return `assay/${id}-attempt-${attempt}`;
}

/** Says so if a person has committed to the latest attempt's branch, since the task would go on without that. */
export async function leftBehind(repository: Repository, task: Task): Promise<string | undefined> {
  const { byHand, lane } = task.attempts.at(-1) ?? {};
  for (const branch of [branchOf(task, task.attempts.length), byHand?.branch ?? []].flat()) {
    const tip = lane?.snapshot && (await repository.findCommit(`refs/heads/${branch}`));
    if (!tip || (await repository.treeOf(tip)) === lane.snapshot?.tree) continue;
    return [
      `Your commits on ${branch} are not part of the task's work, and would be left behind.`,
      `Hand them in with \`assay task submit ${task.id}\`, or set them aside with \`git branch -m ${branch} ${branch}-mine\`.`,
    ].join(' ');
  }
  return undefined;
}

export async function requireNothingLeftBehind(repository: Repository, task: Task): Promise<void> {
  const why = await leftBehind(repository, task);
  if (why) throw new AssayError('work-left-behind', why, { exitCode: 1 });
}
