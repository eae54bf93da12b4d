import type { Verdict } from '../../judge/verdict.ts';
import { digestOf } from '../../kernel/digest.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { forAgent, type Outcome } from '../../kernel/reason.ts';
import { recordVerdictIncidents } from '../incidents/record.ts';
import { Backlog } from '../tasks/backlog.ts';
import { currentRound, outOfAttempts, type Task, usageOf } from '../tasks/task.ts';

/** Logs a verdict, and in the same step what follows from it. */
export function conclude(
  project: Project,
  policy: Policy,
  id: string,
  verdict: Verdict,
  outcome: Exclude<Outcome, 'error'>,
): void {
  const backlog = new Backlog(project);
  const stored = project.store.putJson(verdict);
  const codes = [...new Set(forAgent(verdict.reasons).map(({ code }) => code))];
  const fingerprint = digestOf(
    verdict.reasons.map(({ code, where, message }) => [code, where?.file, where?.test, message].join('\0')).sort(),
  );
  project.log.transaction(() => {
    const task = backlog.record({ type: 'task.judged', task: id, outcome, verdict: stored, codes, fingerprint });
    recordVerdictIncidents(project, task, verdict, stored);
    const why = outcome === 'refused' && whyToStop(task, policy);
    if (why) backlog.recordIf('queued', { type: 'task.failed', task: id, why });
  });
}

function whyToStop(task: Task, policy: Policy): string | undefined {
  const [last, before] = currentRound(task)
    .filter(({ judged }) => judged)
    .reverse();
  if (last?.lane?.gaveUp) return 'The agent gave up.';
  const spent = outOfAttempts(task);
  if (spent) return spent;
  if (last && last.judged?.fingerprint === before?.judged?.fingerprint)
    return 'It was refused twice for the same reasons.';
  return overBudget(task, policy);
}

export function overBudget(task: Task, { limits }: Policy): string | undefined {
  const { usd, inputTokens, outputTokens } = usageOf(currentRound(task));
  if (usd !== undefined) return usd >= limits.task_usd ? `Its budget of $${limits.task_usd} is spent.` : undefined;
  return inputTokens + outputTokens >= limits.task_tokens
    ? `Its budget of ${limits.task_tokens} tokens is spent.`
    : undefined;
}
