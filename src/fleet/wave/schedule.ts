import picomatch from 'picomatch';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Backlog } from '../../tasks/backlog.ts';
import { currentRound, isOnCluster, ranItsCourse, specOf, type Task } from '../../tasks/task.ts';
import { isInside } from '../../util/files.ts';

/** Queued tasks that no wave holds and whose `after` tasks have landed, highest priority first. */
export function readyTasks(backlog: Backlog): Task[] {
  return backlog
    .inState('queued')
    .filter((task) => !task.wave && isDue(backlog, task))
    .sort((a, b) => b.options.priority - a.options.priority);
}

function isDue(backlog: Backlog, { options }: Task): boolean {
  return options.after.every((id) => backlog.get(id).state === 'landed');
}

/** Whether its latest lane finished and still lacks a verdict. After an error, a new base gets a new lane instead. */
export function awaitsVerdict(task: Task, tip: CommitId): boolean {
  const last = currentRound(task).at(-1);
  return (
    ranItsCourse(last?.lane) && !last.judged && !last.answer && (!last.error || last.base === tip || !!last.byHand)
  );
}

export interface TaskClaim {
  wave: string;
  agent: string;
  tip: CommitId;
  /** The tasks that were about to land when `tip` was read. */
  landing: Task[];
  hasCluster: boolean;
}

/** Takes the task for this wave, unless it has changed since it was read, or another task is working on its paths. */
export function claim(backlog: Backlog, seen: Task, given: TaskClaim): Task | undefined {
  const { wave, agent, tip, landing, hasCluster } = given;
  const task = backlog.get(seen.id);
  if (task.state !== 'queued' || task.wave || task.since !== seen.since || clashes(backlog, task, landing))
    return undefined;
  if (!isDue(backlog, task)) return undefined;
  if (awaitsVerdict(task, tip) || (hasCluster && isOnCluster(task)))
    return backlog.record({ type: 'task.resumed', task: task.id, wave });
  // A new attempt would forget the lanes that the last one still has on workers, so those are recalled first.
  if (hasCluster && task.sent) return undefined;
  const spec = specOf(task);
  const stage = task.options.stages && !spec ? 'spec' : 'impl';
  return backlog.record({
    type: 'task.started',
    task: task.id,
    attempt: task.attempts.length + 1,
    stage,
    agent,
    base: spec?.base ?? tip,
    wave,
  });
}

/** A change that is about to land still holds its paths: a lane that started now would start without it. */
function clashes(backlog: Backlog, task: Task, landing: Task[]): boolean {
  if (territory(task).length === 0) return false;
  return clashWith(task, [...backlog.unsettled().filter(({ wave }) => wave), ...landing]) !== undefined;
}

/** The first of the others that holds some of its paths. */
export function clashWith(task: Task, others: Task[]): Task | undefined {
  const mine = territory(task);
  return others.find((other) => territory(other).some((theirs) => mine.some((glob) => globsMayOverlap(glob, theirs))));
}

/** Tasks that were sent back over the same file would only conflict again if they ran together. */
function territory(task: Task): string[] {
  return [...task.options.owns, ...(task.attempts.findLast(({ returned }) => returned)?.returned?.paths ?? [])];
}

/** Never false for two globs that some path matches. Only the folders before the first wildcard are compared. */
export function globsMayOverlap(a: string, b: string): boolean {
  const [first, second] = [a, b].map((glob) => `/${picomatch.scan(glob, { unescape: true }).base}`) as [string, string];
  return isInside(first, second) || isInside(second, first);
}
