import type { AgentEvent } from '../../agents/agent.ts';
import { laneFolder, laneName } from '../../agents/lane/folder.ts';
import { transcriptAt } from '../../agents/lane/transcript.ts';
import type { Project } from '../../kernel/project.ts';
import { chooseAttempt } from '../../tasks/detail.ts';
import type { Attempt, Task } from '../../tasks/task.ts';
import { AssayError } from '../../util/errors.ts';
import { parseJson, textAt } from '../../util/json.ts';
import { tailOf } from '../../util/pieces.ts';

/** More than the longest line. */
const TAIL_BYTES = 2 ** 17;

export type TranscriptLine = Exclude<AgentEvent, { kind: 'usage' }> & { time: string };

export function liveTranscriptPath(project: Project, task: string, attempt: number): string {
  return laneFolder(project, laneName(task, attempt)).transcript;
}

/** That of the attempt with this number, or of the latest that had an agent. Empty once gc has cleared it. */
export function transcriptOf(project: Project, task: Task, number?: number) {
  const attempt = chooseAttempt(task, number, ({ lane, ended }) => lane || !ended);
  if (!attempt) throw new AssayError('no-work', `No agent has worked on task ${task.id} yet.`, { exitCode: 1 });
  const transcript = wholeLines(transcriptAt(pathOf(project, task.id, attempt)));
  return { attempt: attempt.number, transcript, running: !attempt.lane && !attempt.ended };
}

/** That of the latest examiner. It holds a solution, so it is for a person. */
export function examinerTranscriptOf(project: Project, { id, examinations = [] }: Task) {
  const digest = examinations.at(-1)?.transcript;
  if (!digest) throw new AssayError('no-work', `No examiner has finished with task ${id}.`, { exitCode: 1 });
  return {
    attempt: examinations.length,
    transcript: wholeLines(transcriptAt(project.store.pathOf(digest))),
    running: false,
  };
}

/** The last line that says anything. Only the end is read, since a watcher asks again and again. */
export function lastWords(project: Project, task: string, attempt: Attempt): TranscriptLine | undefined {
  return wholeLines(tailOf(pathOf(project, task, attempt), TAIL_BYTES)).findLast(({ text }) => text.trim());
}

function pathOf(project: Project, task: string, { number, lane }: Attempt): string {
  return lane?.transcript ? project.store.pathOf(lane.transcript) : liveTranscriptPath(project, task, number);
}

/** Leaves out a line that is still being written, or was cut. */
export function wholeLines(bytes: Buffer | undefined): TranscriptLine[] {
  const lines = (bytes?.toString() ?? '').split('\n').slice(0, -1);
  return lines.map(parseJson).filter((line): line is TranscriptLine => textAt(line, 'text') !== undefined);
}
