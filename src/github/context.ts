import type { CommitId } from '../kernel/git/repository.ts';
import type { Project } from '../kernel/project.ts';
import type { Admission } from '../queue/admission.ts';
import { isCurrent } from '../queue/setbacks.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { Pull, PullState } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';
import type { GitHub } from './github.ts';

/**
 * One round of the pull-request queue. Each round reads where things stand from the log and from GitHub,
 * and takes the next step from there, so a failed call and a crash are mended alike: by another round.
 */
export interface PullContext {
  project: Project;
  github: GitHub;
  remote: string;
  token: string;
  /** The hosted checks that GitHub requires on the target. */
  required: string[];
  fetchTarget(): Promise<CommitId>;
}

/** What went wrong between Assay and GitHub, and may go right later. */
export function isSetback(error: unknown): error is AssayError {
  return (
    error instanceof AssayError &&
    ['github-unavailable', 'github-refused', 'remote-failed', 'push-refused', 'merge-unconfirmed'].includes(error.code)
  );
}

export function pullOf({ project }: PullContext, { task }: Admission): Pull | undefined {
  return new Backlog(project).get(task.id).pull;
}

/** Logs where the pull request stands, if that is news. Returns whether it was. */
export function note(
  { project }: PullContext,
  admission: Admission,
  state: PullState,
  why: string,
  seen: Pick<Pull, 'number' | 'url' | 'head'> = {},
): boolean {
  const backlog = new Backlog(project);
  return project.log.transaction(() => {
    const { id, pull, why: before } = backlog.get(admission.task.id);
    const { number, url, head } = { ...pull, ...seen };
    if (!isCurrent(project, admission) || (pull?.state === state && pull.head === head && before === why)) return false;
    backlog.record({ type: 'task.pull-changed', task: id, state, number, url, head, why });
    return true;
  });
}
