import { logSpend } from '../../agents/oversight/spend.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { isOnCluster, ownRole, type SentLane, type Task, type TaskRole } from '../../tasks/task.ts';
import { withLock } from '../../util/locks.ts';
import { closeLane } from '../lanes/keep.ts';

/** Ends the lanes that a dead wave left on workers, where a person has since cancelled or changed their task. */
export function recallUnwanted(project: Project, cluster: Cluster): Promise<void> {
  const backlog = new Backlog(project);
  const isUnwanted = (task: Task) => !task.wave && !(task.state === 'queued' && isOnCluster(task));
  return withLock(project.lockPath('recall'), async () => {
    const tasks = (['queued', 'failed', 'cancelled'] as const).flatMap((state) => backlog.inState(state));
    const lanes = tasks.filter(isUnwanted).flatMap((task) => {
      const sent = Object.entries(task.sent ?? {}) as [TaskRole, SentLane][];
      return sent.map(([role, lane]) => recall(project, cluster, task, role, lane));
    });
    await Promise.all(lanes);
  });
}

/** What it cost is logged, and a worker's files are kept. */
async function recall(project: Project, cluster: Cluster, task: Task, role: TaskRole, sent: SentLane): Promise<void> {
  const proposal = await cluster.lanes.receive(task.id, role, sent, { signal: AbortSignal.abort() }).catch(() => {});
  if (!proposal) return;
  logSpend(project, { type: 'task.spent', task: task.id, role: role === 'worker' ? undefined : role }, proposal.usage);
  const attempt = task.attempts.at(-1);
  if (attempt && !attempt.lane && role === ownRole(attempt)) await closeLane(project, task, attempt, proposal);
  else new Backlog(project).record({ type: 'task.recalled', task: task.id, role });
}
