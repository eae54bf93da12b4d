import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';
import { findTarget } from '../kernel/target.ts';
import { withLock } from '../util/locks.ts';
import { Backlog } from './backlog.ts';
import { tipOf } from './destination.ts';

/**
 * Runs `body` while nobody moves the target, and with every task whose commit is on it known to have landed.
 * A crash between moving the branch and logging that is mended here, so no task lands twice.
 */
export function withLandingsSettled<T>(project: Project, body: () => Promise<T>): Promise<T> {
  return withLock(project.lockPath('branch'), async () => {
    if (new Backlog(project).unsettled().some(({ landing }) => landing.length > 0)) {
      await settleLandings(project, (await findTarget(requireRepository(project))).tip);
    }
    return body();
  });
}

/** Call with the branch lock held. `tip` serves for each task that names no branch of its own. */
export async function settleLandings(project: Project, tip: CommitId): Promise<void> {
  const backlog = new Backlog(project);
  const repository = requireRepository(project);
  for (const { id, landing, options } of backlog.unsettled()) {
    for (const commit of landing) {
      const own = options.onto === undefined ? tip : await tipOf(repository, options.onto);
      if (own && (await repository.isAncestor(commit, own)))
        backlog.recordIf('admitted', { type: 'task.landed', task: id, commit });
    }
  }
}
