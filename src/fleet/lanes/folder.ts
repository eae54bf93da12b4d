import { join } from 'node:path';
import { homePath } from '../../kernel/home.ts';
import type { Project } from '../../kernel/project.ts';

export interface LaneFolder {
  root: string;
  /** The agent's repository. */
  work: string;
  /** Where it may leave a reason for giving up. */
  outbox: string;
  /** Takes its writes to the dependency folders. */
  layers: string;
  /** Written once `work` is complete. Without it there is nothing of the agent's to keep. */
  ready: string;
}

export function lanesFolder(project: Project): string {
  return homePath('state', 'lanes', project.id);
}

export function laneName(task: string, attempt: number): string {
  return `${task}@${attempt}`;
}

export function laneFolder(project: Project, task: string, attempt: number): LaneFolder {
  const root = join(lanesFolder(project), laneName(task, attempt));
  return {
    root,
    work: join(root, 'work'),
    outbox: join(root, 'outbox'),
    layers: join(root, 'layers'),
    ready: join(root, 'ready'),
  };
}
