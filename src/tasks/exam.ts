// Whether a task is examined, by whom, and what stands in where no exam could be kept.
import { nativeKindOf } from '../kernel/policy/agents.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Task } from './task.ts';

const MOST_EXAMINATIONS = 2;

/** A plain command is not asked unless it is named: it may be a script that can only do the one job. */
export function examinerOf({ options, tests, heldout }: Task, policy: Policy): string | undefined {
  const own = options.agent ?? policy.agent;
  if (options.exam !== undefined) return options.exam ? policy.examiner || own : undefined;
  if (tests || heldout || options.stages || policy.examiner === false) return undefined;
  const { command, kind, provider } = (Object.hasOwn(policy.agents, own) && policy.agents[own]) || {};
  const hasModel = kind || provider || nativeKindOf(own, { command });
  return policy.examiner ?? (hasModel ? own : undefined);
}

export function wantsExam(task: Task, policy: Policy): boolean {
  return examinerOf(task, policy) !== undefined && !task.exam && !hasNoExam(task);
}

/** It was asked for as often as it may be. */
export function hasNoExam({ exam, examinations = [] }: Task): boolean {
  return !exam && examinations.length >= MOST_EXAMINATIONS;
}
