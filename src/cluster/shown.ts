// A wave leaves its list of workers in a file, so that `status` and the dashboard need no connection of their own.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../kernel/project.ts';
import { changedAt } from '../util/ages.ts';
import { readJsonIfPresent, writeAtomically } from '../util/files.ts';
import type { WorkerFacts } from './protocol.ts';

/** A living wave writes it far more often. */
const STALE_MS = 20_000;

export function showWorkers(project: Project, workers: WorkerFacts[] | undefined): void {
  if (workers) writeAtomically(pathOf(project), JSON.stringify(workers));
  else rmSync(pathOf(project), { force: true });
}

/** Undefined unless a wave is at work on a cluster. */
export function shownWorkers(project: Project): WorkerFacts[] | undefined {
  return Date.now() - changedAt(pathOf(project)) < STALE_MS ? readJsonIfPresent(pathOf(project)) : undefined;
}

function pathOf({ stateDir }: Project): string {
  return join(stateDir, 'workers.json');
}
