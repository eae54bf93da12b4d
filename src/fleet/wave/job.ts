import { haltOf } from '../../agents/oversight/halt.ts';
import { isObstacle } from '../../agents/oversight/oversee.ts';
import type { Project } from '../../kernel/project.ts';
import { errorReason, forAgent, type Reason } from '../../kernel/reason.ts';
import { Backlog } from '../../tasks/backlog.ts';
import type { Task } from '../../tasks/task.ts';
import { asAssayError, messageOf } from '../../util/errors.ts';
import type { Job } from '../lanes/lane.ts';
import { putAway } from './recover.ts';
import type { TargetReader } from './target-reader.ts';
import { type WorkResult, work } from './work.ts';

type Hooks = Pick<Job, 'onAgentEvent'> & { signal: AbortSignal; onStep(step: string): void };

/** Works a claimed task, and lets go of it however that ends. It rejects only if even that cannot be logged. */
export async function runJob(project: Project, targets: TargetReader, task: Task, hooks: Hooks): Promise<WorkResult> {
  const { signal, onStep, onAgentEvent } = hooks;
  const attempt = task.attempts.at(-1);
  if (!attempt) throw new Error(`Task ${task.id} was claimed without an attempt.`);
  let result: WorkResult;
  try {
    const { policy, site } = await targets.siteOf(task, attempt.base, { signal, onStep });
    result = await work({ project, task, attempt, policy, site, onAgentEvent });
  } catch (thrown) {
    await putAway(project, task.id);
    result =
      signal.aborted || isObstacle(thrown)
        ? { kind: 'released', why: `${messageOf(thrown)} No attempt was spent.`, blocked: !signal.aborted }
        : { kind: 'error', reasons: [reasonFor(thrown)], lasting: true };
  }

  const backlog = new Backlog(project);
  if (result.kind === 'released') {
    // The lane may see a halt before its wave does.
    const cause = signal.aborted ? messageOf(signal.reason) : haltOf(project) && 'The project was halted.';
    const why = cause ? `${cause} The work was kept, and no attempt was spent.` : result.why;
    backlog.record({ type: 'task.released', task: task.id, why });
  } else if (result.kind === 'error') {
    const why = forAgent(result.reasons).find(({ outcome }) => outcome === 'error')?.message ?? '';
    backlog.record({ type: 'task.errored', task: task.id, why, reasons: project.store.putJson(result.reasons) });
  }
  return result;
}

export function reasonFor(thrown: unknown): Reason {
  const error = asAssayError(thrown);
  if (!error && process.env.ASSAY_DEBUG) console.error(thrown);
  const message = error?.message ?? `Assay failed unexpectedly: ${messageOf(thrown)}`;
  return errorReason(error?.code ?? 'internal', message, { detail: error?.hint });
}
