import { setTimeout as sleep } from 'node:timers/promises';
import { type OfAttempt, openAssay } from '../../assay.ts';
import type { TranscriptLine } from '../../fleet/lanes/transcript.ts';
import type { TaskState } from '../../tasks/task.ts';
import { errorCode } from '../../util/errors.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, printable, style } from '../ui/style.ts';
import { renderTask } from './task-view.ts';
import { taskTable } from './words.ts';

const FOLLOW_MS = 300;

export async function list(options: Reporting & { state?: TaskState[] }): Promise<void> {
  const { tasks } = await (await openAssay()).tasks.list({ states: options.state });
  const none = options.state
    ? `No task is ${options.state.join(' or ')}.`
    : 'No tasks yet. Try: assay do "fix the date parsing bug"';
  report(options, { tasks }, () => taskTable(tasks) || none);
}

export async function show(id: string, options: Reporting): Promise<void> {
  const task = await (await openAssay()).tasks.show(id);
  report(options, task, () => renderTask(task));
}

export async function diff(id: string, options: Reporting & OfAttempt): Promise<void> {
  const { tasks, internal } = await openAssay();
  if (!options.json && !process.stdout.isTTY) {
    // Into a pipe the patch goes byte for byte, so that `git apply` takes it.
    process.stdout.write((await internal.patchOf(id, options.attempt, { binary: true })).patch);
    return;
  }
  const found = await tasks.diff(id, options);
  const coloured = () => printable(found.diff).replace(/^\+.*/gm, style.green).replace(/^-.*/gm, style.red);
  report(options, found, () => coloured().trimEnd() || 'It changed nothing.');
}

export async function logs(
  id: string,
  options: Reporting & OfAttempt & { follow?: boolean; examiner?: boolean },
): Promise<void> {
  const { tasks } = await openAssay();
  for (let shown = 0, { attempt } = options; ; await sleep(FOLLOW_MS)) {
    const mayStart = options.follow && attempt === undefined && (await tasks.show(id)).state === 'queued';
    const found = await tasks.logs(id, { attempt, examiner: options.examiner }).catch((error) => {
      if (!mayStart || errorCode(error) !== 'no-work') throw error;
    });
    if (!found) continue;
    const { transcript, running } = found;
    attempt = found.attempt;
    if (!options.json) for (const line of transcript.slice(shown)) print(renderLine(line));
    shown = Math.max(shown, transcript.length);
    if (options.follow && running) continue;
    if (options.json) report(options, { attempt, transcript }, () => '');
    return;
  }
}

function renderLine({ kind, text }: TranscriptLine): string {
  const shown = printable(text).trimEnd();
  return kind === 'action' ? style.cyan(`> ${shown}`) : kind === 'output' ? style.dim(indent(shown)) : shown;
}
