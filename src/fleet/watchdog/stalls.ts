import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { recordIncident } from '../../tasks/incidents/record.ts';
import type { Task } from '../../tasks/task.ts';
import { changedAt } from '../../util/ages.ts';
import { readIfPresent } from '../../util/files.ts';
import { withLock } from '../../util/locks.ts';
import { runningMs, runningMsSince } from '../../util/timers.ts';
import { liveTranscriptPath } from '../lanes/transcript.ts';
import { isAlive, pulsePath } from '../wave/lock.ts';
import { recover } from '../wave/recover.ts';

const PULSE_WAIT_MS = 5000;
const POLL_MS = 50;

/** A wave ends its own idle lanes. Where the wave itself is stuck, this ends the wave, and recovery keeps the work. */
export async function endStalledLanes(project: Project, { limits }: Policy): Promise<string[]> {
  const isIdle = ({ id, attempts }: Task) =>
    runningMsSince(changedAt(liveTranscriptPath(project, id, attempts.length))) > limits.idle_minutes * 60_000;
  const idle = new Backlog(project).unsettled().filter(isIdle);
  const ended: string[] = [];
  for (const wave of new Set(idle.flatMap((task) => task.wave ?? []))) {
    if (!(await endIfStuck(project, wave))) continue;
    for (const { id, attempts } of idle.filter((task) => task.wave === wave)) {
      const summary = 'The lane was idle and its wave did not respond, so the watchdog ended both.';
      recordIncident(project, { class: 'stall', task: id, attempt: attempts.length, summary });
      ended.push(id);
    }
  }
  if (ended.length > 0) await recover(project);
  return ended;
}

async function endIfStuck(project: Project, wave: string): Promise<boolean> {
  // An old pulse proves nothing, since the machine may have slept. One that stays still does.
  const pulse = changedAt(pulsePath(project, wave));
  for (const deadline = runningMs() + PULSE_WAIT_MS; runningMs() < deadline; ) {
    await sleep(POLL_MS);
    if (changedAt(pulsePath(project, wave)) !== pulse) return false;
  }
  const alive = () => withLock(project.lockPath('recovery'), async () => isAlive(project, wave));
  const pid = Number(readIfPresent(pulsePath(project, wave)));
  if (!pid || !(await alive())) return false;
  process.kill(pid, 'SIGKILL');
  while (await alive()) await sleep(POLL_MS);
  return true;
}
