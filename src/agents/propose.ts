import type { AgentEvent, Usage } from './agent.ts';
import type { Assignment, LaneHooks, Oversight, Proposal, ProposeContext } from './assignment.ts';
import { workInLane } from './lane/work.ts';
import { oversee } from './oversight/oversee.ts';
import { pauseAgent } from './oversight/pauses.ts';
import { logSpend, spentDayBudget } from './oversight/spend.ts';
import { NO_USAGE, usageSince } from './usage.ts';

const DAY_IS_SPENT = Symbol('the day budget is spent');
const TASK_IS_SPENT = Symbol("the task's budget is spent");

/** Runs an agent on this machine, under oversight. */
export function propose(assignment: Assignment, context: ProposeContext): Promise<Proposal> {
  return overseeLane(assignment, context, (hooks) => workInLane(assignment, { ...context, ...hooks }));
}

/**
 * Every agent runs under this, on whichever machine `work` takes it to. What it spends is logged as it goes, so that
 * neither a crash nor a halt hides a cost. It rejects during a halt or the agent's pause, and once the day's budget is spent.
 * A later halt, or the signal, makes it reject too, unless the lane has a name: that one's work is returned.
 */
export function overseeLane(
  { agent, lane, limits, charge }: Assignment,
  oversight: Oversight,
  work: (hooks: LaneHooks) => Promise<Proposal>,
): Promise<Proposal> {
  const { project } = oversight;
  const stop = new AbortController();
  let logged = NO_USAGE;
  const logUsage = (total: Usage) => {
    logSpend(project, charge, usageSince(total, logged));
    logged = total;
  };
  const onEvent = (event: AgentEvent) => {
    try {
      if (event.kind === 'usage') logUsage(event.usage);
      if (event.kind === 'usage' && spentDayBudget(project, limits)) stop.abort(DAY_IS_SPENT);
      else if (event.kind === 'usage' && oversight.isBudgetSpent?.()) stop.abort(TASK_IS_SPENT);
      oversight.onEvent?.(event);
    } catch (error) {
      // An agent whose spending cannot be recorded must not go on.
      stop.abort(error);
    }
  };

  return oversee({ project, limits, agent, signal: oversight.signal }, async (signal) => {
    const proposal = await work({ signal: AbortSignal.any([stop.signal, signal]), onEvent });
    const { ending } = proposal;
    // Only a wave would go on trying a login that was rejected.
    if (ending.kind === 'unavailable' && (ending.cause !== 'login' || 'task' in charge))
      pauseAgent(project, agent, ending);
    logUsage(proposal.usage);
    if (!lane) signal.throwIfAborted();
    const fault = stop.signal.reason;
    if (ending.kind !== 'interrupted' || !fault || fault === DAY_IS_SPENT) return proposal;
    return {
      ...proposal,
      ending: fault === TASK_IS_SPENT ? { kind: 'over-budget' } : { kind: 'error', message: fault.message },
    };
  });
}
