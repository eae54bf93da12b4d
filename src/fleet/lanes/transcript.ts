import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentEvent } from '../../agents/agent.ts';
import { readIfPresent } from '../../kernel/files.ts';
import type { Project } from '../../kernel/project.ts';
import type { Attempt } from '../tasks/task.ts';
import { laneName } from './folder.ts';

const TAIL_BYTES = 8192;

export type TranscriptLine = Exclude<AgentEvent, { kind: 'usage' }> & { time: string };

/** A running lane's transcript is a file that any process can follow. It moves to the store when the lane ends. */
export function liveTranscriptPath(project: Project, task: string, attempt: number): string {
  return join(project.stateDir, 'transcripts', `${laneName(task, attempt)}.jsonl`);
}

export function startTranscript(path: string): (event: AgentEvent) => void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, '');
  return (event) => {
    if (event.kind !== 'usage')
      appendFileSync(path, `${JSON.stringify({ time: new Date().toISOString(), ...event })}\n`);
  };
}

/** Empty once gc has cleared it. */
export function readTranscript(project: Project, task: string, attempt: Attempt): TranscriptLine[] {
  return wholeLines(bytesOf(project, task, attempt)).map((line) => JSON.parse(line));
}

/** The last line that says anything. Only the end is parsed, since a watcher asks again and again. */
export function lastWords(project: Project, task: string, attempt: Attempt): TranscriptLine | undefined {
  const bytes = bytesOf(project, task, attempt);
  const start = bytes.length > TAIL_BYTES ? bytes.lastIndexOf('\n', -TAIL_BYTES) + 1 : 0;
  const lines: TranscriptLine[] = wholeLines(bytes.subarray(start)).map((line) => JSON.parse(line));
  return lines.findLast(({ text }) => text.trim());
}

function bytesOf(project: Project, task: string, { number, lane }: Attempt): Buffer {
  const path = lane?.transcript ? project.store.pathOf(lane.transcript) : liveTranscriptPath(project, task, number);
  return readIfPresent(path) ?? Buffer.alloc(0);
}

/** What follows the last line end is a line that is still being written. */
function wholeLines(bytes: Buffer): string[] {
  return bytes.toString().split('\n').slice(0, -1);
}
