import type { Door } from '../../assay.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { AssayError } from '../../util/errors.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { errorStyle, printable } from '../ui/style.ts';

/**
 * A mistyped id stops the command before anything is changed. A task in the wrong state does not hold up the others:
 * it is named, and the exit code is 1.
 */
export async function actOnEach(assay: Door, ids: string[], act: (id: string) => Promise<TaskSummary>) {
  const tasks: TaskSummary[] = [];
  const errors: { id: string; code: string; message: string }[] = [];
  if (ids.length > 1) for (const id of ids) await assay.tasks.show(id);
  for (const id of new Set(ids)) {
    try {
      tasks.push(await act(id));
    } catch (error) {
      if (ids.length === 1 || !(error instanceof AssayError) || error.exitCode !== 1) throw error;
      errors.push({ id, code: error.code, message: error.message });
      printAside(errorStyle.red(printable(error.message)));
      process.exitCode = 1;
    }
  }
  return { tasks, errors, isOne: ids.length === 1 };
}

/** For one id, the JSON is that task alone. */
export function reportEach(
  options: Reporting,
  { isOne, ...done }: Awaited<ReturnType<typeof actOnEach>>,
  words: (task: TaskSummary) => string,
): void {
  report(options, (isOne && done.tasks[0]) || done, () => done.tasks.map(words).join('\n') || 'Nothing was changed.');
}
