// Work that no lane made goes the same way as a lane's: a wave judges it, and the merge queue lands it.

import type { CommitId, TreeId } from '../../kernel/git/repository.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import type { Task } from '../../tasks/task.ts';
import { keepSnapshot } from '../lanes/keep.ts';

export interface HandWork {
  task: string;
  base: CommitId;
  tree: TreeId;
  /** What the receipt says in place of an agent's name. */
  madeBy: string;
  branch?: string;
}

/** `queue` records what makes the task ready for this work, in the same step. */
export async function handIn(project: Project, work: HandWork, queue: () => Task): Promise<Task> {
  const { task, base, tree, madeBy: agent, branch } = work;
  const backlog = new Backlog(project);
  const attempt = (backlog.find(task)?.attempts.length ?? 0) + 1;
  const snapshot = await keepSnapshot(requireRepository(project), { task, attempt, base }, { tree, omitted: [] });
  return project.log.transaction(() => {
    const { options, spec, attempts } = queue();
    const stage = options.stages && !spec ? 'spec' : 'impl';
    // What was seen of the agent still holds for the work that a person has mended.
    const sightings = attempts.findLast(({ lane }) => lane?.snapshot)?.lane?.sightings;
    backlog.record({ type: 'task.started', task, attempt, stage, agent, base, byHand: { branch } });
    backlog.record({ type: 'task.lane-ended', task, ending: { kind: 'finished' }, snapshot, sightings });
    return backlog.record({ type: 'task.released', task, why: 'It waits to be judged.' });
  });
}
