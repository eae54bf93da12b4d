import type { Policy } from '../kernel/policy/policy.ts';
import { DEFAULT_LIMITS } from '../sandbox/grant.ts';
import type { Assignment, Usage } from './agent.ts';

/** What the policy's [limits] allow one run of an agent, less what its task has `spent` so far. */
export function boundsFor(limits: Policy['limits'], spent?: Usage): Pick<Assignment, 'limits' | 'budget'> {
  const { usd = 0, inputTokens = 0, outputTokens = 0 } = spent ?? {};
  return {
    limits: {
      ...DEFAULT_LIMITS,
      seconds: limits.minutes * 60,
      idleSeconds: limits.idle_minutes * 60,
      memoryMb: limits.memory_mb,
    },
    budget: { usd: limits.task_usd - usd, tokens: limits.task_tokens - inputTokens - outputTokens },
  };
}
