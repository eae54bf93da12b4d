import type { Project } from '../kernel/project.ts';
import { AssayError } from '../util/errors.ts';
import { type GivenTask, prepare, requireOrder, requireSameBranch } from './add.ts';
import { Backlog } from './backlog.ts';
import type { Clearable, Task } from './task.ts';

/** What is given replaces what the task had. `clear` names what goes back to its default. */
export type TaskEdit = Partial<Omit<GivenTask, 'id'>> & { clear?: Clearable[] };

/** Only while no work of the task is under way or waits to land, so that no verdict outlives its terms. */
export async function editTask(project: Project, id: string, { clear = [], ...edit }: TaskEdit): Promise<Task> {
  const backlog = new Backlog(project);
  const old = backlog.get(id);
  requireIdle(old);
  const given = Object.entries(edit).filter(([, value]) => value !== undefined);
  if (given.length + clear.length === 0)
    throw new AssayError('usage', 'Nothing was given to change.', { hint: 'Give a new prompt, or an option.' });
  const keeps = (name: string) => !clear.some((cleared) => cleared === name);
  const options = Object.entries(old.options).filter(([name]) => keeps(name));
  const terms = await prepare(project, { prompt: old.prompt, ...Object.fromEntries([...options, ...given]) });
  const { tests } = !terms.tests && keeps('tests') ? old : terms;
  const { heldout, heldoutOrigin } = !terms.heldout && keeps('heldout') ? old : terms;
  return project.log.transaction(() => {
    if (backlog.get(id).since !== old.since)
      throw new AssayError('wrong-state', `Task ${id} has just moved on.`, { exitCode: 1 });
    const task = backlog.record({ type: 'task.edited', task: id, ...terms, tests, heldout, heldoutOrigin });
    const all = backlog.all();
    requireOrder(backlog, new Map(all.map(({ id, options }) => [id, options.after])));
    const next = all.filter(({ state, options }) => state === 'queued' && options.after.includes(id));
    requireSameBranch(backlog, [task, ...next]);
    return task;
  });
}

function requireIdle({ id, state, wave }: Task): void {
  if (!wave && ['queued', 'failed', 'cancelled'].includes(state)) return;
  throw new AssayError('wrong-state', `Task ${id} cannot be edited: its state is ${wave ? 'running' : state}.`, {
    hint: 'Only a task that is queued, failed or cancelled can be.',
    exitCode: 1,
  });
}
