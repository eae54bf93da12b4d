import type { Project } from '../../kernel/project.ts';
import { MAX_BATCH } from '../../queue/queue.ts';
import { Backlog } from '../../tasks/backlog.ts';
import type { Task } from '../../tasks/task.ts';

/** A lane this young may be one that ends at once. */
const JUST_STARTED_MS = 3000;

/** A batch that runs deferred tests costs the same however large it is, so it waits for verdicts that are near. */
export function isWorthGathering(project: Project, admitted: Task[], wave: string, freeLanes: number): boolean {
  const isDeferred = ({ attempts }: Task) => {
    const judged = attempts.at(-1)?.judged;
    return judged && project.store.getJson(judged.verdict).isDeferred;
  };
  if (admitted.length >= MAX_BATCH || !admitted.some(isDeferred)) return false;
  const backlog = new Backlog(project);
  // A task that has no lane although one is free may be waiting for these to land.
  if (freeLanes > 0 && backlog.counts().queued > 0) return false;
  const isNear = ({ attempts, since }: Task) =>
    attempts.at(-1)?.lane || Date.now() - Date.parse(since) < JUST_STARTED_MS;
  return backlog.inState('running').some((task) => task.wave === wave && isNear(task));
}
