import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { AssayError } from '../../util/errors.ts';
import type { Agent, AgentRun, Assignment, Usage } from '../agent.ts';
import type { Oversight } from '../oversight.ts';
import { NO_USAGE, usageSince } from '../usage.ts';
import { haltError, haltSignal } from './halt.ts';
import { activePauses, pauseAgent } from './pauses.ts';
import { describeDayBudget, spentDayBudget } from './spend.ts';

const DAY_IS_SPENT = Symbol('the day budget is spent');

export function oversee(project: Project, limits: Policy['limits'], work: 'module' | 'pipeline'): Oversight {
  const obstacle = (agent?: string) => haltError(project) ?? pauseError(project, agent) ?? budgetError(project, limits);

  function record(by: string, usage: Usage): void {
    if (usage.usd || usage.inputTokens || usage.outputTokens || usage.unpricedTokens)
      project.log.append({ type: `${work}.spent`, by, usage });
  }

  async function untilHalted<T>(
    agent: string | undefined,
    given: AbortSignal | undefined,
    body: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const error = obstacle(agent);
    if (error) throw error;
    const ended = new AbortController();
    const halted = haltSignal(project, ended.signal);
    const result = await body(given ? AbortSignal.any([halted, given]) : halted).finally(() => ended.abort());
    halted.throwIfAborted();
    return result;
  }

  /** What it spends is logged as it goes, so that neither a crash nor a halt hides a cost. */
  async function run(agent: Agent, sandbox: Sandbox, assignment: Assignment, signal: AbortSignal): Promise<AgentRun> {
    const own = new AbortController();
    let logged = NO_USAGE;
    const note = (total: Usage) => {
      record(agent.name, usageSince(total, logged));
      logged = total;
    };
    const result = await agent.run(sandbox, {
      ...assignment,
      signal: AbortSignal.any([signal, own.signal]),
      onEvent(event) {
        try {
          if (event.kind === 'usage') note(event.usage);
          if (event.kind === 'usage' && spentDayBudget(project, limits)) own.abort(DAY_IS_SPENT);
          assignment.onEvent?.(event);
        } catch (error) {
          // An agent whose spending cannot be recorded must not go on.
          own.abort(error);
        }
      },
    });
    note(result.usage);
    if (own.signal.reason !== DAY_IS_SPENT) own.signal.throwIfAborted();
    const { ending } = result;
    if (ending.kind === 'unavailable' && ending.cause !== 'login') pauseAgent(project, agent.name, ending);
    return result;
  }

  return {
    obstacle,
    agent: (agent) => ({
      ...agent,
      run: (sandbox, assignment) =>
        untilHalted(agent.name, assignment.signal, (signal) => run(agent, sandbox, assignment, signal)),
    }),
    model: ({ name, ask }) => ({
      name,
      ask: (question) =>
        untilHalted(undefined, question.signal, (signal) =>
          ask({ ...question, signal, onUsage: (usage) => record(name, usage) }),
        ),
    }),
  };
}

/** A rejected login does not count: as with a new wave, whoever runs the command may well have mended it. */
function pauseError(project: Project, agent: string | undefined): AssayError | undefined {
  const pause = activePauses(project).find((one) => one.agent === agent && one.cause !== 'login');
  const details = { hint: 'Wait, or run `assay resume`.', exitCode: 1 } as const;
  return (
    pause && new AssayError('paused', `The agent "${agent}" is paused until ${pause.until}. ${pause.message}`, details)
  );
}

function budgetError(project: Project, limits: Policy['limits']): AssayError | undefined {
  const budget = spentDayBudget(project, limits);
  return budget && new AssayError('day-budget', describeDayBudget(budget), { exitCode: 1 });
}
