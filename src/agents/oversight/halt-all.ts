// The halt of all projects belongs to no one log, so each project's is told.

import { existsSync } from 'node:fs';
import type { LogEvent } from '../../kernel/log/chain.ts';
import { Project } from '../../kernel/project.ts';
import { registeredProjects } from '../../kernel/registry.ts';
import { orElse } from '../../util/errors.ts';
import { BY_A_PERSON, halt, resume } from './halt.ts';

/** `here` is the folder that it was asked in, whose repository need not be registered. */
export function haltAll(here: string, reason = BY_A_PERSON): Promise<void> {
  halt(undefined, reason);
  return logInEach(here, { type: 'fleet.all-halted', reason });
}

export function resumeAll(here: string): Promise<void> {
  resume(undefined);
  return logInEach(here, { type: 'fleet.all-resumed' });
}

/** The halt holds whatever becomes of this, so a log that cannot be written is passed over. */
async function logInEach<E extends LogEvent>(here: string, event: E): Promise<void> {
  const told = new Set<string>();
  for (const root of [here, ...registeredProjects().map(({ root }) => root)]) {
    const project = await Project.open(root).catch(() => undefined);
    if (!project?.repository || told.has(project.id) || (root === here && !existsSync(project.stateDir))) continue;
    told.add(project.id);
    orElse(() => project.log.append(event));
    project.close();
  }
}
