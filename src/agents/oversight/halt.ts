import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../../kernel/home.ts';
import type { Project } from '../../kernel/project.ts';
import { AssayError } from '../../util/errors.ts';
import { lstatIfPresent, writeAtomically } from '../../util/files.ts';
import { poll } from '../../util/timers.ts';

export const BY_A_PERSON = 'Halted by a person.';

export interface Halt {
  scope: 'project' | 'all';
  reason: string;
  since?: string;
}

/** A halt is a file, and not a log row, so that it works when the log does not. Without a project, it is for all. */
function haltPath(project: Project | undefined): string {
  return project ? join(project.stateDir, 'halt') : homePath('state', 'halt');
}

export function halt(project: Project | undefined, reason = BY_A_PERSON): void {
  writeAtomically(haltPath(project), JSON.stringify({ reason, since: new Date().toISOString() }));
  project?.log.append({ type: 'fleet.halted', reason });
}

/** Also ends every agent's pause. */
export function resume(project: Project | undefined): void {
  rmSync(haltPath(project), { recursive: true, force: true });
  project?.log.append({ type: 'fleet.resumed' });
}

export function haltOf(project: Project | undefined): Halt | undefined {
  return readHalt(haltPath(undefined), 'all') ?? (project && readHalt(haltPath(project), 'project'));
}

export function haltError(project: Project): AssayError | undefined {
  const found = haltOf(project);
  return found && new AssayError('halted', `HALTED: ${found.reason}`, { hint: 'Run `assay resume`.', exitCode: 1 });
}

/** Aborts once the project is halted. It stops looking at `until`. */
export function haltSignal(project: Project, until?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const look = () => {
    const error = haltError(project);
    if (error) controller.abort(error);
  };
  const stop = poll(look);
  for (const signal of [controller.signal, until]) signal?.addEventListener('abort', stop);
  look();
  return controller.signal;
}

/** Only a file that is known to be absent means "go". */
function readHalt(path: string, scope: Halt['scope']): Halt | undefined {
  const unreadable = { scope, reason: `The halt state in ${path} cannot be read.` };
  try {
    if (!lstatIfPresent(path)) return undefined;
    const { reason, since } = JSON.parse(readFileSync(path, 'utf8'));
    return typeof reason === 'string' ? { scope, reason, since } : unreadable;
  } catch {
    return unreadable;
  }
}
