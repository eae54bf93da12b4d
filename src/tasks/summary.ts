import type { Usage } from '../agents/agent.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { attemptsSpent, type Pull, type Task, type TaskState, titleOf, usageOf } from './task.ts';

export interface Wait {
  on: 'person' | 'agent' | 'task' | 'provider' | 'budget' | 'github' | 'wave';
  why: string;
}

export interface TaskSummary {
  id: string;
  title: string;
  state: TaskState;
  why?: string;
  since: string;
  priority: number;
  after: string[];
  /** Of a queued task, where it is listed or shown. */
  waitsFor?: Wait;
  /** Absent where it lands on the target. */
  onto?: string;
  label?: string;
  attemptsSpent: number;
  attemptsAllowed: number;
  usage: Usage;
  /** The codes of the latest verdict's reasons. */
  codes: string[];
  commit?: CommitId;
  issue?: number;
  pull?: Pick<Pull, 'number' | 'url' | 'branch' | 'head' | 'state'>;
}

export function summarize(task: Task): TaskSummary {
  const { id, state, why, since, commit, options, issue, pull } = task;
  return {
    id,
    title: titleOf(task),
    state,
    why,
    since,
    priority: options.priority,
    after: options.after,
    onto: options.onto,
    label: options.label,
    attemptsSpent: attemptsSpent(task),
    attemptsAllowed: options.attempts,
    usage: usageOf(task.attempts),
    codes: task.attempts.at(-1)?.judged?.codes ?? [],
    commit,
    issue,
    pull: pull && { number: pull.number, url: pull.url, branch: pull.branch, head: pull.head, state: pull.state },
  };
}
