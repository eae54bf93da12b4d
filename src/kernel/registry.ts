import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from './files.ts';
import { homePath } from './home.ts';
import type { Project } from './project.ts';

export interface RegisteredProject {
  id: string;
  root: string;
}

/** One file for each project, so that two commands at once cannot lose an entry. */
export function registerProject({ id, root }: Project): void {
  writeAtomically(homePath('state', 'projects', `${id}.json`), JSON.stringify({ id, root }));
}

/** The projects that `init` was run in, less those whose folder is gone. */
export function registeredProjects(): RegisteredProject[] {
  const folder = homePath('state', 'projects');
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as RegisteredProject)
    .filter(({ root }) => existsSync(root))
    .sort((a, b) => a.root.localeCompare(b.root));
}
