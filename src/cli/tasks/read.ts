import { setTimeout as sleep } from 'node:timers/promises';
import { diffOf, patchOf } from '../../fleet/diff.ts';
import { readTranscript, type TranscriptLine } from '../../fleet/lanes/transcript.ts';
import { recover } from '../../fleet/wave/recover.ts';
import { chooseAttempt, describeTask } from '../../tasks/detail.ts';
import { summarize } from '../../tasks/summary.ts';
import { AssayError } from '../../util/errors.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { indent, printable, style } from '../ui/style.ts';
import { openFleet } from './open.ts';
import { renderTask } from './task-view.ts';
import { taskTable } from './words.ts';

const FOLLOW_MS = 300;

interface OfAttempt extends Reporting {
  attempt?: number;
}

export async function list(options: Reporting): Promise<void> {
  const tasks = (await openFleet()).backlog.all().map(summarize);
  report(options, { tasks }, () => taskTable(tasks) || 'No tasks yet. Try: assay do "fix the date parsing bug"');
}

export async function show(id: string, options: Reporting): Promise<void> {
  const { project, backlog } = await openFleet();
  const task = describeTask(project, backlog.get(id), 'person');
  report(options, task, () => renderTask(task));
}

export async function diff(id: string, options: OfAttempt): Promise<void> {
  const { project, backlog } = await openFleet();
  const task = backlog.get(id);
  if (!options.json && !process.stdout.isTTY) {
    // Into a pipe the patch goes byte for byte, so that `git apply` takes it.
    process.stdout.write((await patchOf(project, task, options.attempt, { binary: true })).patch);
    return;
  }
  const found = await diffOf(project, task, options.attempt);
  const coloured = () => printable(found.diff).replace(/^\+.*/gm, style.green).replace(/^-.*/gm, style.red);
  report(options, found, () => coloured().trimEnd() || 'It changed nothing.');
}

export async function logs(id: string, options: OfAttempt & { follow?: boolean }): Promise<void> {
  const { project, backlog } = await openFleet();
  const current = (number?: number) => chooseAttempt(backlog.get(id), number, ({ lane, ended }) => lane || !ended);
  while (options.follow && !current(options.attempt) && backlog.get(id).state === 'queued') await sleep(FOLLOW_MS);
  let attempt = current(options.attempt);
  if (!attempt) throw new AssayError('no-work', `No agent has worked on task ${id} yet.`, { exitCode: 1 });

  for (let shown = 0; attempt; attempt = current(attempt.number)) {
    const lines = readTranscript(project, id, attempt);
    if (!options.json) for (const line of lines.slice(shown)) print(renderLine(line));
    shown = Math.max(shown, lines.length);
    if (!options.follow || attempt.lane || attempt.ended) {
      if (options.json) report(options, { attempt: attempt.number, transcript: lines }, () => '');
      return;
    }
    await sleep(FOLLOW_MS);
    await recover(project);
  }
}

function renderLine({ kind, text }: TranscriptLine): string {
  const shown = printable(text).trimEnd();
  return kind === 'action' ? style.cyan(`> ${shown}`) : kind === 'output' ? style.dim(indent(shown)) : shown;
}
