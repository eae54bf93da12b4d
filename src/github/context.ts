import type { CommitId } from '../kernel/git/repository.ts';
import type { Project } from '../kernel/project.ts';
import type { Admission } from '../queue/admission.ts';
import type { TargetState } from '../queue/queue.ts';
import { isCurrent } from '../queue/setbacks.ts';
import { Backlog } from '../tasks/backlog.ts';
import type { TaskEvent } from '../tasks/events.ts';
import type { Pull, PullState } from '../tasks/task.ts';
import { AssayError } from '../util/errors.ts';
import type { GitHub } from './github.ts';
import type { BranchRules } from './rules.ts';

/**
 * One round of the pull-request queue. Each round reads where things stand from the log and from GitHub,
 * and takes the next step from there, so a failed call and a crash are mended alike: by another round.
 */
export interface PullContext {
  project: Project;
  github: GitHub;
  remote: string;
  token: string;
  rules: BranchRules;
  fetchTarget(): Promise<CommitId>;
}

/** One task's turn in a round. */
export interface PullTurn extends PullContext {
  onto: TargetState;
  admission: Admission;
}

/** What went wrong between Assay and GitHub, and may go right later. */
export function isSetback(error: unknown): error is AssayError {
  const codes = ['github-unavailable', 'github-refused', 'remote-failed', 'push-refused', 'merge-unconfirmed'];
  return error instanceof AssayError && codes.includes(error.code);
}

export function pullOf({ project, admission }: PullTurn): Pull | undefined {
  return new Backlog(project).get(admission.task.id).pull;
}

/** Logs what is about to be done on GitHub. False where the task has moved on, and it must not be done. */
export function logIntent({ project, admission }: PullTurn, intent: TaskEvent): boolean {
  return project.log.transaction(() => isCurrent(project, admission) && Boolean(new Backlog(project).record(intent)));
}

type Seen = Pick<Pull, 'number' | 'url' | 'head'>;

/** Logs where the pull request stands, if that is news. Returns whether it was. */
export function note({ project, admission }: PullTurn, state: PullState, why: string, seen: Seen = {}): boolean {
  const backlog = new Backlog(project);
  return project.log.transaction(() => {
    const { id, pull, why: before } = backlog.get(admission.task.id);
    const { number, url, head } = { ...pull, ...seen };
    if (!isCurrent(project, admission) || (pull?.state === state && pull.head === head && before === why)) return false;
    backlog.record({ type: 'task.pull-changed', task: id, state, number, url, head, why });
    return true;
  });
}
