import type { AgentEnding } from '../../agents/agent.ts';
import { unpricedIn } from '../../agents/usage.ts';
import type { Verdict } from '../../judge/verdict.ts';
import { digestOf } from '../../kernel/digest.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { approval, forAgent, type Outcome, type Reason } from '../../kernel/reason.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { recordVerdictIncidents } from '../../tasks/incidents/record.ts';
import { currentRound, outOfAttempts, type Task, usageOf } from '../../tasks/task.ts';

/** Logs a verdict, and in the same step what follows from it. */
export function conclude(
  project: Project,
  policy: Policy,
  id: string,
  judged: Verdict,
  judgedAs: Exclude<Outcome, 'error'>,
): void {
  const backlog = new Backlog(project);
  const doubt = judgedAs !== 'refused' && whyUnfinished(backlog.get(id).attempts.at(-1)?.lane?.ending);
  const outcome = doubt ? 'needs-approval' : judgedAs;
  const verdict: Verdict = doubt ? { ...judged, outcome, reasons: [...judged.reasons, unfinished(doubt)] } : judged;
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

function whyUnfinished(ending: AgentEnding | undefined): string | undefined {
  if (ending?.kind === 'stalled') return 'The agent was ended for being idle.';
  if (ending?.kind === 'over-budget') return 'The agent was ended at its budget.';
  return ending?.kind === 'finished' && ending.unfinished ? ending.note : undefined;
}

/** Half of a task can pass every check, and only a person can tell. */
function unfinished(detail: string): Reason {
  return approval('lane-cut-short', 'The agent did not get to the end, so its work may be half done.', { detail });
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
  const usage = usageOf(currentRound(task));
  if ((usage.usd ?? 0) >= limits.task_usd) return `Its budget of $${limits.task_usd} is spent.`;
  return unpricedIn(usage) >= limits.task_tokens ? `Its budget of ${limits.task_tokens} tokens is spent.` : undefined;
}
