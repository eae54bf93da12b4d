import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../util/files.ts';
import { digestOf, isDigest } from '../digest.ts';
import { homePath } from '../home.ts';
import type { Project } from '../project.ts';
import type { Granted } from './grants.ts';

let trustsAll = false;
const trustedWhileOpen = new WeakSet<Project>();

/** For `--trust`. It lasts as long as this process, and records nothing. */
export function trustThisRun(): void {
  trustsAll = true;
}

/** The same for a program, which may have other projects open. */
export function trustWhileOpen(project: Project): void {
  trustedWhileOpen.add(project);
}

/** One file for each set of grants that was accepted together. */
export function accept(project: Project, grants: Granted[]): void {
  if (grants.length === 0) return;
  // So that the record follows the project, and stays behind for no other.
  project.settle();
  const settings = grants.map(({ setting }) => setting).sort();
  writeAtomically(join(folderOf(project), digestOf(settings)), `${settings.join('\n')}\n`, 0o600);
}

/**
 * The grants that the nearest accepted set lacks. Sets are never joined: a variable that was accepted once and a host
 * that was accepted later are not thereby accepted together.
 */
export function unaccepted(project: Project, grants: Granted[]): Granted[] {
  if (trustsAll || trustedWhileOpen.has(project) || grants.length === 0) return [];
  const folder = folderOf(project);
  return (existsSync(folder) ? readdirSync(folder).filter(isDigest) : [])
    .map((name) => new Set(readFileSync(join(folder, name), 'utf8').split('\n')))
    .map((accepted) => grants.filter(({ setting }) => !accepted.has(setting)))
    .reduce((fewest, missing) => (missing.length < fewest.length ? missing : fewest), grants);
}

export function forgetAccepted(project: Project): void {
  rmSync(folderOf(project), { recursive: true, force: true });
}

function folderOf({ id }: Project): string {
  return homePath('config', 'trust', id);
}
