import { appendFileSync, existsSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentEvent } from '../../agents/agent.ts';
import type { Project } from '../../kernel/project.ts';
import type { Attempt } from '../../tasks/task.ts';
import { parseJson, textAt } from '../../util/json.ts';
import { tailOf } from '../../util/pieces.ts';
import { laneName } from './folder.ts';

/** A transcript keeps this much of its start, and then only its last lines. */
const HEAD_BYTES = 4 * 2 ** 20;
const LAST_LINES = 100;
/** More than those can come to. Of a longer one, only the end is read. */
const READ_BYTES = 16 * 2 ** 20;
/** More than the longest line. */
const TAIL_BYTES = 2 ** 17;

export type TranscriptLine = Exclude<AgentEvent, { kind: 'usage' }> & { time: string };

/** A running lane's transcript is a file that any process can follow. It moves to the store when the lane ends. */
export function liveTranscriptPath(project: Project, task: string, attempt: number): string {
  return join(project.stateDir, 'transcripts', `${laneName(task, attempt)}.jsonl`);
}

export function startTranscript(path: string): (event: AgentEvent) => void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  let size = 0;
  const last: AgentEvent[] = [];
  let isBehind = false;
  const rewriteEnd = () => {
    isBehind = false;
    try {
      truncateSync(path, size);
      appendFileSync(
        path,
        notice(`Of the rest, only the last ${LAST_LINES} lines are kept.`) + last.map(lineOf).join(''),
      );
    } catch {
      // Nobody is here to be told, and the log's next write meets the same disk.
    }
  };
  return (event) => {
    if (event.kind === 'usage') return;
    if (size < HEAD_BYTES) {
      const line = lineOf(event);
      appendFileSync(path, line);
      size += Buffer.byteLength(line);
    } else {
      if (last.push(event) > LAST_LINES) last.shift();
      if (!isBehind) setImmediate(rewriteEnd);
      isBehind = true;
    }
  };
}

/** A transcript's bytes, or as many of its last as are worth holding. */
export function transcriptAt(path: string): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  const bytes = tailOf(path, READ_BYTES);
  if (bytes.length < READ_BYTES) return bytes;
  return Buffer.concat([Buffer.from(notice('Only its end is shown.')), bytes.subarray(bytes.indexOf('\n', 1024) + 1)]);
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

function lineOf(event: AgentEvent): string {
  return `${JSON.stringify({ time: new Date().toISOString(), ...event })}\n`;
}

function notice(text: string): string {
  return lineOf({ kind: 'output', text: `[This transcript is too long. ${text}]` });
}

/** Leaves out a line that is still being written, or was cut. */
function wholeLines(bytes: Buffer | undefined): TranscriptLine[] {
  const lines = (bytes?.toString() ?? '').split('\n').slice(0, -1);
  return lines.map(parseJson).filter((line): line is TranscriptLine => textAt(line, 'text') !== undefined);
}
