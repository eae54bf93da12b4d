import { openAssay } from '../../assay.ts';
import type { TaskEdit } from '../../tasks/edit.ts';
import type { SharedOptions } from '../../tasks/import.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { AssayError } from '../../util/errors.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { chooseBranch } from './destination.ts';
import { actOnEach, reportEach } from './several.ts';
import { taskTable } from './words.ts';

export async function add(prompt: string, options: Reporting & SharedOptions): Promise<void> {
  const assay = await openAssay();
  const task = await assay.tasks.add({ ...options, prompt, onto: await chooseBranch(assay, options) });
  report(options, task, () => `Added task ${task.id}. Run \`assay wave\` to start.`);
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
    const nothing = file === undefined ? 'No open issue matches.' : 'The file holds no open task.';
    return [skipped, tasks.length > 0 && renderAdded(tasks)].filter(Boolean).join('\n\n') || nothing;
  });
}

export function renderAdded(tasks: TaskSummary[]): string {
  return `${taskTable(tasks)}\n\nAdded ${plural(tasks.length, 'task')}. Run \`assay wave\` to start.`;
}

export async function edit(
  id: string,
  prompt: string | undefined,
  { json, ...options }: Reporting & TaskEdit,
): Promise<void> {
  const task = await (await openAssay()).tasks.edit(id, { ...options, prompt });
  const next = task.state === 'queued' ? '' : ` \`assay task retry ${id}\` queues it again.`;
  report({ json }, task, () => `Changed task ${id}.${next}`);
}

export async function retry(ids: string[], options: Reporting & { note?: string }): Promise<void> {
  const assay = await openAssay();
  const done = await actOnEach(assay, ids, (id) => assay.tasks.retry(id, options));
  reportEach(options, done, ({ id }) => `Task ${id} is queued again. Run \`assay wave\` to start it.`);
}

export async function cancel(ids: string[], options: Reporting): Promise<void> {
  const assay = await openAssay();
  const done = await actOnEach(assay, ids, assay.tasks.cancel);
  const { tasks: queued } = await assay.tasks.list({ states: ['queued'] });
  reportEach(options, done, ({ id, pull }) => {
    const next = queued.filter(({ after }) => after.includes(id)).map((task) => task.id);
    const lines = [
      `Cancelled task ${id}. Its work is kept; \`assay task retry ${id}\` queues it again.`,
      pull?.number && pull.state === 'withdrawn' && `Pull request #${pull.number} stays open.`,
      next.length > 0 && `These come after it, and cannot start: ${next.join(', ')}.`,
    ];
    return lines.filter(Boolean).join(' ');
  });
}

export async function checkout(id: string, options: Reporting & { attempt?: number }): Promise<void> {
  const { branch, commit, attempt } = await (await openAssay()).internal.checkOut(id, options.attempt);
  report(
    options,
    { branch, commit, attempt },
    () =>
      `Switched to ${branch}, which holds attempt ${attempt}. Commit your fixes there, then run \`assay task submit ${id}\`. \`git switch -\` takes you back.`,
  );
}
