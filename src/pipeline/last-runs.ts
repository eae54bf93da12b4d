// Where the checkpoints for --resume are kept, and for how long.
import { realpathSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { digestOf } from '../kernel/digest.ts';
import type { Project } from '../kernel/project.ts';
import { entriesOf, isOlder } from '../util/ages.ts';
import { AssayError } from '../util/errors.ts';
import { tryLock } from '../util/locks.ts';
import { Checkpoints } from './run/checkpoints.ts';
import type { RunSetup } from './run/perform.ts';
import type { RunOptions } from './run/state.ts';

/** Each file has the checkpoints of its last run. Runs of one file may overlap, but none that is going can be resumed. */
export async function withCheckpoints<T>(
  project: Project,
  { file = '', folder, resume }: RunOptions,
  body: (open: RunSetup['openCheckpoints']) => Promise<T>,
): Promise<T> {
  if (resume === undefined) return body(undefined);
  const from = folder ?? project.root;
  const name = `pipeline-${digestOf([realpathSync(from), relative(from, resolve(from, file))]).slice(0, 32)}`;
  const lock = tryLock(project.lockPath(name));
  if (resume && !lock)
    throw new AssayError('busy', `${file} is still running, so it cannot be resumed.`, { exitCode: 1 });
  return body(() => new Checkpoints(join(folderIn(project), name), resume)).finally(lock?.release);
}

/** Removes those of the files that have not run for so long, and says how many. */
export function expireCheckpoints(project: Project, days: number): number {
  let removed = 0;
  for (const path of entriesOf(folderIn(project))) {
    const lock = isOlder(path, days) && tryLock(project.lockPath(basename(path)));
    if (!lock) continue;
    rmSync(path, { force: true });
    lock.release();
    removed++;
  }
  return removed;
}

function folderIn({ stateDir }: Project): string {
  return join(stateDir, 'checkpoints');
}
