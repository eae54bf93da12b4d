import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../../kernel/home.ts';
import type { Project } from '../../kernel/project.ts';
import { removeFolder } from '../../util/files.ts';

export interface LaneFolder {
  root: string;
  /** The agent's repository. */
  work: string;
  /** Where it may leave notes, such as a reason for giving up. */
  outbox: string;
  /** Takes its writes to the dependency folders. */
  layers: string;
  /** Written once `work` is complete. Without it there is nothing of the agent's to keep. */
  ready: string;
  /** Any process can follow this file. It moves to the store when the lane ends. */
  transcript: string;
}

export function lanesFolder(project: Project): string {
  return homePath('state', 'lanes', project.id);
}

export function laneName(task: string, attempt: number): string {
  return `${task}@${attempt}`;
}

/** Where any process finds the lane of that name, while it runs and after a crash. */
export function laneFolder(project: Project, name: string): LaneFolder {
  return laneAt(join(lanesFolder(project), name), join(project.stateDir, 'transcripts', `${name}.jsonl`));
}

export function laneAt(root: string, transcript = join(root, 'transcript')): LaneFolder {
  const at = (name: string) => join(root, name);
  return { root, work: at('work'), outbox: at('outbox'), layers: at('layers'), ready: at('ready'), transcript };
}

export function isFilled({ ready, work }: LaneFolder): boolean {
  return existsSync(ready) && existsSync(work);
}

export function removeLane({ root, transcript }: LaneFolder): Promise<void> {
  rmSync(transcript, { force: true });
  return removeFolder(root);
}
