import { laneFolder, laneName, removeLane } from '../../agents/lane/folder.ts';
import type { Project } from '../../kernel/project.ts';
import { followLandings } from '../../queue/landings.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { withLandingsSettled } from '../../tasks/settle.ts';
import { isOnCluster } from '../../tasks/task.ts';
import { withLock } from '../../util/locks.ts';
import { isAlive } from './lock.ts';

export const WAVE_DIED = 'Its wave died. The work was kept, and no attempt was spent.';
const LEFT_ON_CLUSTER = 'Its wave died. Its lane goes on, and `assay wave --cluster` takes it up.';

/** Finishes what a dead process left half done. Every command starts here, and there is no other way back from a crash. */
export async function recover(project: Project, ownWave?: string): Promise<void> {
  const backlog = new Backlog(project);
  const unsettled = backlog.unsettled();
  if (unsettled.some(({ landing }) => landing.length > 0)) await withLandingsSettled(project, async () => {});
  // A wave comes by several times a second, and looks for itself before it starts or lands anything.
  if (!ownWave) await followLandings(project);
  if (!unsettled.some(({ wave }) => wave && wave !== ownWave)) return;

  // Asking whether a wave is alive takes its lock for a moment, which would mislead a second asker.
  await withLock(project.lockPath('recovery'), async () => {
    for (const { id, wave } of backlog.unsettled()) {
      if (wave && !isAlive(project, wave) && backlog.get(id).wave === wave) {
        await putAway(project, id);
        backlog.record({ type: 'task.released', task: id, why: backlog.get(id).sent ? LEFT_ON_CLUSTER : WAVE_DIED });
      }
    }
  });
}

/** Keeps the work of a lane that was cut short, if that has not been done yet. */
export async function putAway(project: Project, id: string): Promise<void> {
  const task = new Backlog(project).get(id);
  const attempt = task.attempts.at(-1);
  if (!attempt || (!attempt.lane && isOnCluster(task))) return;
  if (attempt.lane) return removeLane(laneFolder(project, laneName(id, attempt.number)));
  await (await import('../lanes/keep.ts')).salvageLane(project, task, attempt);
}
