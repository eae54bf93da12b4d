import type { Policy } from '../kernel/policy/policy.ts';
import { DEFAULT_LIMITS } from '../sandbox/grant.ts';
import type { Assignment, Usage } from './agent.ts';
import { NO_USAGE, unpricedIn } from './usage.ts';

/** What the policy's [limits] allow one run of an agent, less what its task has `spent` so far. */
export function boundsFor(limits: Policy['limits'], spent: Usage = NO_USAGE): Pick<Assignment, 'limits' | 'budget'> {
  return {
    limits: {
      ...DEFAULT_LIMITS,
      seconds: limits.minutes * 60,
      idleSeconds: limits.idle_minutes * 60,
      memoryMb: limits.memory_mb,
      diskMb: limits.disk_mb,
    },
    budget: { usd: limits.task_usd - (spent.usd ?? 0), tokens: limits.task_tokens - unpricedIn(spent) },
  };
}
