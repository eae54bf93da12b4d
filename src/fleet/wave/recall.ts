import type { Cluster } from '../../cluster/cluster.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { isOnCluster, ownRole, ranToAnEnd, type SentLane, type Task, type TaskRole } from '../../tasks/task.ts';
import { withLock } from '../../util/locks.ts';
import { allEnded } from '../../util/slots.ts';
import { closeLane } from '../lanes/keep.ts';
import { oncePerHead } from './per-head.ts';

const LEFT_IN = ['queued', 'needs-answer', 'failed', 'cancelled'] as const;

export type Recall = (which: 'all' | 'unwanted') => Promise<void>;

/** Ends lanes on workers whose task no wave holds. One is unwanted once its task has been cancelled or changed. */
export function recaller(project: Project, cluster: Cluster): Recall {
  const backlog = new Backlog(project);
  const left = oncePerHead(project, () =>
    LEFT_IN.flatMap((state) => backlog.inState(state)).filter(({ wave, sent }) => sent && !wave),
  );
  /** Requests whose lanes have ended, and whose replies wait for their task to go on. */
  const ended = new Set<string>();
  const due = (which: 'all' | 'unwanted') =>
    left().flatMap((task) =>
      (Object.entries(task.sent ?? {}) as [TaskRole, SentLane][])
        .filter(([, { request }]) => !isWanted(task) || (which === 'all' && !ended.has(request)))
        .map(([role, sent]) => ({ task, role, sent })),
    );

  /** What it cost is logged, and a worker's files are kept. */
  const recall = async ({ task, role, sent }: { task: Task; role: TaskRole; sent: SentLane }) => {
    const proposal = await cluster.lanes.recall(task.id, role, sent);
    const now = backlog.get(task.id);
    // Another wave may have taken the task meanwhile, and an event is about the latest attempt.
    if (!proposal || now.wave || now.sent?.[role]?.request !== sent.request) return;
    const attempt = task.attempts.at(-1);
    if (attempt && !attempt.lane && role === ownRole(attempt)) await closeLane(project, task, attempt, proposal);
    else if (isWanted(task) && ranToAnEnd(proposal)) ended.add(sent.request);
    else backlog.record({ type: 'task.recalled', task: task.id, role });
  };

  return async (which) => {
    if (due(which).length > 0) await withLock(project.lockPath('recall'), () => allEnded(due(which).map(recall)));
  };
}

function isWanted(task: Task): boolean {
  return task.state === 'queued' && isOnCluster(task);
}
