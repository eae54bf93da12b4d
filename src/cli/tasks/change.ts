import { openAssay } from '../../assay.ts';
import type { SharedOptions } from '../../tasks/import.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { AssayError } from '../../util/errors.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { taskTable } from './words.ts';

export async function add(prompt: string, options: Reporting & SharedOptions): Promise<void> {
  const task = await (await openAssay()).tasks.add({ ...options, prompt });
  report(options, task, () => `Added task ${task.id}. Run \`assay wave\` to work the backlog.`);
}

type ImportOptions = Reporting & SharedOptions & { issue?: number[]; label?: string[] };

export async function importTasks(file: string | undefined, { json, ...options }: ImportOptions): Promise<void> {
  const { issue: numbers = [], label: labels = [], ...taskOptions } = options;
  if ((file === undefined) === (numbers.length + labels.length === 0))
    throw new AssayError('usage', 'Name either a file, or issues with --issue or --label.');
  const assay = await openAssay();
  const { tasks, known } = await (file === undefined
    ? assay.internal.importIssues({ numbers, labels }, taskOptions)
    : assay.tasks.import(file, taskOptions));
  report({ json }, { tasks, known }, () => {
    const skipped = known.length > 0 && `Imported before: ${known.map(({ id }) => id).join(', ')}.`;
    const nothing = file === undefined ? 'No open issue matches.' : 'It holds no open task.';
    return [skipped, tasks.length > 0 && renderAdded(tasks)].filter(Boolean).join('\n\n') || nothing;
  });
}

export function renderAdded(tasks: TaskSummary[]): string {
  return `${taskTable(tasks)}\n\nAdded ${plural(tasks.length, 'task')}. Run \`assay wave\` to work the backlog.`;
}

export async function retry(id: string, options: Reporting & { note?: string }): Promise<void> {
  const task = await (await openAssay()).tasks.retry(id, options);
  report(options, task, () => `Task ${id} is queued again. Run \`assay wave\` to work it.`);
}

export async function cancel(id: string, options: Reporting): Promise<void> {
  const task = await (await openAssay()).tasks.cancel(id);
  const open =
    task.pull?.number && task.pull.state === 'withdrawn' ? ` Pull request #${task.pull.number} stays open.` : '';
  report(
    options,
    task,
    () => `Cancelled task ${id}. Its work is kept; \`assay task retry ${id}\` queues it again.${open}`,
  );
}

export async function checkout(id: string, options: Reporting & { attempt?: number }): Promise<void> {
  const { branch, commit, attempt } = await (await openAssay()).internal.checkOut(id, options.attempt);
  report(
    options,
    { branch, commit, attempt },
    () =>
      `Switched to ${branch}, which holds attempt ${attempt}. Commit what you mend there, and \`assay task submit ${id}\` hands it back. \`git switch -\` takes you back.`,
  );
}
