import { patchBetween } from '../kernel/git/trees.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { chooseAttempt, workOf } from '../tasks/detail.ts';
import type { Task } from '../tasks/task.ts';
import { readLane } from './lanes/keep.ts';

/** An attempt's change, also of a lane that is still running. */
export async function patchOf(
  project: Project,
  task: Task,
  number?: number,
  options?: { binary: boolean },
): Promise<{ attempt: number; patch: Buffer }> {
  const latest = chooseAttempt(task, number, Boolean);
  const live = task.wave && latest && !latest.lane && (await readLane(project, task, latest));
  const { attempt, snapshot } = live ? { attempt: latest, snapshot: live } : await workOf(project, task, number);
  return {
    attempt: attempt.number,
    patch: await patchBetween(requireRepository(project), attempt.base, snapshot.tree, options),
  };
}
