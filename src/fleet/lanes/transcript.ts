import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentEvent } from '../../agents/agent.ts';
import { readIfPresent } from '../../kernel/files.ts';
import type { Project } from '../../kernel/project.ts';
import type { Attempt } from '../tasks/task.ts';
import { laneName } from './folder.ts';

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
export function readTranscript(project: Project, task: string, { number, lane }: Attempt): TranscriptLine[] {
  const path = lane?.transcript ? project.store.pathOf(lane.transcript) : liveTranscriptPath(project, task, number);
  // What follows the last line end is a line that is still being written.
  return (readIfPresent(path)?.toString().split('\n').slice(0, -1) ?? []).map((line) => JSON.parse(line));
}
