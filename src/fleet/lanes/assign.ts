import type { Agent, AgentEvent, AgentRun, Usage } from '../../agents/agent.ts';
import { boundsFor } from '../../agents/bounds.ts';
import { spentDayBudget } from '../../agents/oversight/spend.ts';
import { NO_USAGE, usageSince } from '../../agents/usage.ts';
import { laneSetupFor } from '../../judge/lane-setup.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import type { Mount } from '../../sandbox/grant.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { type Attempt, currentRound, type Task, usageOf } from '../../tasks/task.ts';

/** One attempt at one task, with all that is needed to run and judge it. */
export interface Job {
  task: Task;
  attempt: Attempt;
  policy: TrustedPolicy;
  context: JudgeContext;
  onAgentEvent(event: AgentEvent): void;
}

export interface LaneInput {
  brief: string;
  /** The work comes first. The dependency folders are mounted into it, with their writes in `layers`. */
  mounts: Mount[];
  layers: string;
  onEvent?(event: AgentEvent): void;
}

const DAY_IS_SPENT = Symbol('the day budget is spent');

/** Runs an agent within the task's limits. What it spends is logged as it goes, so a crash hides no cost. */
export async function assign(agent: Agent, job: Job, { brief, mounts, layers, onEvent }: LaneInput): Promise<AgentRun> {
  const { project, sandbox, signal } = job.context;
  const { limits } = job.policy;
  const backlog = new Backlog(project);
  const setup = await laneSetupFor(job.attempt.base, job.context);
  const spent = usageOf(currentRound(backlog.get(job.task.id)));
  const own = new AbortController();
  let logged = NO_USAGE;

  const logUsage = (total: Usage) => {
    const usage = usageSince(total, logged);
    logged = total;
    if (usage.usd || usage.inputTokens || usage.outputTokens || usage.unpricedTokens)
      backlog.record({ type: 'task.spent', task: job.task.id, usage });
  };
  const hear = (event: AgentEvent) => {
    try {
      if (event.kind === 'usage') logUsage(event.usage);
      if (event.kind === 'usage' && spentDayBudget(project, limits)) own.abort(DAY_IS_SPENT);
      onEvent?.(event);
      job.onAgentEvent(event);
    } catch (error) {
      // An agent whose spending cannot be recorded must not go on.
      own.abort(error);
    }
  };

  const run = await agent.run(sandbox, {
    brief,
    mounts: [...mounts, ...setup.mounts(layers)],
    env: setup.env,
    programs: setup.programs,
    ...boundsFor(limits, spent),
    signal: AbortSignal.any([own.signal, ...(signal ? [signal] : [])]),
    onEvent: hear,
  });
  logUsage(run.usage);
  const fault = own.signal.reason;
  if (run.ending.kind !== 'interrupted' || !fault || fault === DAY_IS_SPENT) return run;
  return { ...run, ending: { kind: 'error', message: fault.message } };
}
