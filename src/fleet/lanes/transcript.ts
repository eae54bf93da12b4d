import type { AgentEvent } from '../../agents/agent.ts';
import { laneFolder, laneName } from '../../agents/lane/folder.ts';
import { transcriptAt } from '../../agents/lane/transcript.ts';
import type { Project } from '../../kernel/project.ts';
import type { Attempt } from '../../tasks/task.ts';
import { parseJson, textAt } from '../../util/json.ts';
import { tailOf } from '../../util/pieces.ts';

/** More than the longest line. */
const TAIL_BYTES = 2 ** 17;

export type TranscriptLine = Exclude<AgentEvent, { kind: 'usage' }> & { time: string };

export function liveTranscriptPath(project: Project, task: string, attempt: number): string {
  return laneFolder(project, laneName(task, attempt)).transcript;
}

/** Empty once gc has cleared it. */
export function readTranscript(project: Project, task: string, attempt: Attempt): TranscriptLine[] {
  return wholeLines(transcriptAt(pathOf(project, task, attempt)));
}

/** The last line that says anything. Only the end is read, since a watcher asks again and again. */
export function lastWords(project: Project, task: string, attempt: Attempt): TranscriptLine | undefined {
  return wholeLines(tailOf(pathOf(project, task, attempt), TAIL_BYTES)).findLast(({ text }) => text.trim());
}

function pathOf(project: Project, task: string, { number, lane }: Attempt): string {
  return lane?.transcript ? project.store.pathOf(lane.transcript) : liveTranscriptPath(project, task, number);
}

/** Leaves out a line that is still being written, or was cut. */
function wholeLines(bytes: Buffer | undefined): TranscriptLine[] {
  const lines = (bytes?.toString() ?? '').split('\n').slice(0, -1);
  return lines.map(parseJson).filter((line): line is TranscriptLine => textAt(line, 'text') !== undefined);
}
