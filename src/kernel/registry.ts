import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { readJsonIfPresent, writeAtomically } from '../util/files.ts';
import { homePath } from './home.ts';
import { hasLeft } from './identity.ts';

export interface RegisteredProject {
  id: string;
  root: string;
}

type OpenedProject = RegisteredProject & { repository?: { gitDir: string } };

interface RegistryEntry extends RegisteredProject {
  gitDir?: string;
  missingSince?: number;
}

export function registerProject({ id, root, repository }: OpenedProject): void {
  write({ id, root, gitDir: repository?.gitDir });
}

export function isRegistered(id: string): boolean {
  return existsSync(pathOf(id));
}

/** Keeps a registered project's entry true after a move, or once the worktree that it names is gone. */
export function followProject({ id, root, repository }: OpenedProject): void {
  const [entry, gitDir] = [read(id), repository?.gitDir];
  if (!entry) return;
  const stays = existsSync(entry.root) && (entry.gitDir ?? gitDir) === gitDir;
  if (stays && entry.gitDir === gitDir && !entry.missingSince) return;
  const main = gitDir && basename(gitDir) === '.git' ? dirname(gitDir) : root;
  write({ id, root: stays ? entry.root : main, gitDir });
}

/** The projects that `init` was run in, less those whose folder is gone, or holds another repository now. */
export function registeredProjects(): RegisteredProject[] {
  return entries()
    .filter(({ id, root, gitDir }) => existsSync(root) && !(gitDir && existsSync(gitDir) && hasLeft(id)))
    .map(({ id, root }) => ({ id, root }));
}

/** Those that are not where they were, each with the time at which this first found it so. */
export function missingProjects(): (RegisteredProject & { missingSince: number })[] {
  return entries()
    .filter(({ id, root }) => !existsSync(root) || hasLeft(id))
    .map((entry) => {
      const missing = { missingSince: Date.now(), ...entry };
      if (!entry.missingSince) write(missing);
      return missing;
    });
}

function entries(): RegistryEntry[] {
  const folder = homePath('state', 'projects');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => (name.endsWith('.json') && read(basename(name, '.json'))) || [])
    .sort((a, b) => a.root.localeCompare(b.root));
}

/** One file for each project, so that two commands at once cannot lose an entry. */
function pathOf(id: string): string {
  return homePath('state', 'projects', `${id}.json`);
}

function read(id: string): RegistryEntry | undefined {
  return readJsonIfPresent(pathOf(id));
}

function write(entry: RegistryEntry): void {
  writeAtomically(pathOf(entry.id), JSON.stringify(entry));
}
