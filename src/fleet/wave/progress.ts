import type { AgentEvent } from '../../agents/agent.ts';
import type { Halt } from '../../agents/oversight/halt.ts';
import type { Pause, PauseEvent } from '../../agents/oversight/pauses.ts';
import type { DayBudget } from '../../agents/oversight/spend.ts';
import type { Logged } from '../../kernel/log/chain.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { TaskEvent } from '../../tasks/events.ts';
import type { Task } from '../../tasks/task.ts';

/** What a wave tells whoever watches it. */
export type WaveProgress =
  | { kind: 'step'; task: string; step: string }
  | { kind: 'agent'; task: string; event: AgentEvent }
  /** From the log, so it covers what other waves do too. */
  | { kind: 'logged'; event: Logged<TaskEvent | PauseEvent> }
  | { kind: 'notice'; text: string };

/** Why a wave ended while tasks were still waiting. */
export type Stop =
  | { cause: 'interrupted' }
  | { cause: 'halted'; halt: Halt }
  | { cause: 'paused'; pauses: Pause[] }
  | ({ cause: 'day-budget' } & DayBudget)
  | { cause: 'error'; reasons: Reason[]; inARow?: number };

export interface WaveResult {
  /** Those that it was asked to work, or that moved while it ran, or that still wait. */
  tasks: Task[];
  stop?: Stop;
}
