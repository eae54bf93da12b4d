import { cancelTask, retryTask } from '../../fleet/tasks/actions.ts';
import { addTasks, type NewTask } from '../../fleet/tasks/add.ts';
import { checkOutWork } from '../../fleet/tasks/checkout.ts';
import { readBacklogFile } from '../../fleet/tasks/import.ts';
import { summarize } from '../../fleet/tasks/summary.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { openFleet } from './open.ts';
import { taskTable } from './words.ts';

export async function add(prompt: string, options: Reporting & Omit<NewTask, 'prompt'>): Promise<void> {
  const { project } = await openFleet();
  for (const task of await addTasks(project, [{ ...options, prompt }])) {
    report(options, summarize(task), () => `Added task ${task.id}. Run \`assay wave\` to work the backlog.`);
  }
}

export async function importFile(file: string, options: Reporting): Promise<void> {
  const { project } = await openFleet();
  const tasks = (await addTasks(project, readBacklogFile(file))).map(summarize);
  report(
    options,
    { tasks },
    () => `${taskTable(tasks)}\n\nAdded ${plural(tasks.length, 'task')}. Run \`assay wave\` to work the backlog.`,
  );
}

export async function retry(id: string, options: Reporting & { note?: string }): Promise<void> {
  const task = await retryTask((await openFleet()).project, id, options.note);
  report(options, summarize(task), () => `Task ${id} is queued again. Run \`assay wave\` to work it.`);
}

export async function cancel(id: string, options: Reporting): Promise<void> {
  const task = await cancelTask((await openFleet()).project, id);
  report(
    options,
    summarize(task),
    () => `Cancelled task ${id}. Its work is kept; \`assay task retry ${id}\` queues it again.`,
  );
}

export async function checkout(id: string, options: Reporting & { attempt?: number }): Promise<void> {
  const { project, backlog } = await openFleet();
  const { branch, commit, attempt } = await checkOutWork(project, backlog.get(id), options.attempt);
  report(
    options,
    { branch, commit, attempt },
    () => `Switched to ${branch}, which holds attempt ${attempt}. \`git switch -\` takes you back.`,
  );
}
