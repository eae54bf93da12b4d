import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { AssayError } from '../../util/errors.ts';
import { haltError, haltSignal } from './halt.ts';
import { activePauses } from './pauses.ts';
import { describeDayBudget, spentDayBudget } from './spend.ts';

/** `agent` may be the name of a plain model. */
type PaidWork = { project: Project; limits: Policy['limits']; agent?: string; signal?: AbortSignal };

/** Why the work may not start now. */
export function obstacleTo({ project, limits, agent }: PaidWork): AssayError | undefined {
  const error = haltError(project) ?? pauseError(project, agent);
  const budget = error ? undefined : spentDayBudget(project, limits);
  return budget ? new AssayError('day-budget', describeDayBudget(budget), { exitCode: 1 }) : error;
}

export function isObstacle(error: unknown): boolean {
  return error instanceof AssayError && ['halted', 'paused', 'day-budget'].includes(error.code);
}

/** Rejects with the obstacle, if there is one. A later halt aborts the signal that `body` is given. */
export async function oversee<T>(work: PaidWork, body: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const obstacle = obstacleTo(work);
  if (obstacle) throw obstacle;
  const ended = new AbortController();
  const halted = haltSignal(work.project, ended.signal);
  return body(work.signal ? AbortSignal.any([work.signal, halted]) : halted).finally(() => ended.abort());
}

/** A rejected login does not count: as with a new wave, whoever runs the command may well have mended it. */
function pauseError(project: Project, agent: string | undefined): AssayError | undefined {
  const pause = activePauses(project).find((one) => one.agent === agent && one.cause !== 'login');
  const details = { hint: 'Wait, or run `assay resume`.', exitCode: 1 } as const;
  return (
    pause && new AssayError('paused', `The agent "${agent}" is paused until ${pause.until}. ${pause.message}`, details)
  );
}
