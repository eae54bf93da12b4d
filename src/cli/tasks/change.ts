import { cancelTask, retryTask } from '../../fleet/actions.ts';
import { addTasks, type NewTask } from '../../tasks/add.ts';
import { checkOutWork } from '../../tasks/checkout.ts';
import { readBacklogFile } from '../../tasks/import.ts';
import { summarize, type TaskSummary } from '../../tasks/summary.ts';
import { AssayError } from '../../util/errors.ts';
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

type ImportOptions = Reporting & Omit<NewTask, 'prompt' | 'issue'> & { issue?: number[]; label?: string[] };

export async function importTasks(file: string | undefined, { json, ...options }: ImportOptions): Promise<void> {
  const { issue: numbers = [], label: labels = [], ...taskOptions } = options;
  if (file === undefined ? numbers.length + labels.length === 0 : Object.keys(options).length > 0) {
    throw new AssayError('usage', 'Name either a file, with no other option, or issues with --issue or --label.');
  }
  const { project } = await openFleet();
  if (file !== undefined) {
    const tasks = (await addTasks(project, readBacklogFile(file))).map(summarize);
    return report({ json }, { tasks }, () => renderAdded(tasks));
  }
  const { importIssues } = await import('../../github/issues.ts');
  const found = await importIssues(project, { numbers, labels }, taskOptions);
  const [tasks, known] = [found.added.map(summarize), found.known.map(summarize)];
  report({ json }, { tasks, known }, () => {
    const skipped = known.length > 0 && `Imported before: ${known.map(({ id }) => id).join(', ')}.`;
    return [skipped, tasks.length > 0 && renderAdded(tasks)].filter(Boolean).join('\n\n') || 'No open issue matches.';
  });
}

function renderAdded(tasks: TaskSummary[]): string {
  return `${taskTable(tasks)}\n\nAdded ${plural(tasks.length, 'task')}. Run \`assay wave\` to work the backlog.`;
}

export async function retry(id: string, options: Reporting & { note?: string }): Promise<void> {
  const task = await retryTask((await openFleet()).project, id, options.note);
  report(options, summarize(task), () => `Task ${id} is queued again. Run \`assay wave\` to work it.`);
}

export async function cancel(id: string, options: Reporting): Promise<void> {
  const task = await cancelTask((await openFleet()).project, id);
  const open =
    task.pull?.number && task.pull.state === 'withdrawn' ? ` Pull request #${task.pull.number} stays open.` : '';
  report(
    options,
    summarize(task),
    () => `Cancelled task ${id}. Its work is kept; \`assay task retry ${id}\` queues it again.${open}`,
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
