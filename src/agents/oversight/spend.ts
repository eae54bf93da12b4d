import type { Projection } from '../../kernel/log/log.ts';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { DAY_MS } from '../../util/timers.ts';
import type { Usage } from '../agent.ts';
import { unpricedIn } from '../usage.ts';

export interface Spend {
  usd: number;
  tokens: number;
  /** Those of `tokens` that have no known price, and so are not in `usd`. */
  unpricedTokens: number;
}

/** The day's budget that was reached: `tokens` is set where it was that of tokens with no known price. */
export interface DayBudget {
  usd: number;
  tokens?: number;
}

/** As between the defaults of `task_tokens` and `task_usd`. */
const TOKENS_PER_USD = 2_000_000;
const TOTALS = 'total(usd) AS usd, total(tokens) AS tokens, max(0, total(unpriced)) AS unpricedTokens';

const projection: Projection<{ type: string; usage?: Usage }> = {
  name: 'spend',
  version: 3,
  prefixes: ['task.spent', 'module.spent', 'module.attempted', 'pipeline.spent', 'plan.spent'],
  reset:
    'DROP TABLE IF EXISTS spend; CREATE TABLE spend (minute TEXT PRIMARY KEY, usd REAL, tokens INTEGER, unpriced INTEGER);',
  apply(database, events) {
    for (const { time, usage } of events) {
      // In a log of format 1, a module's attempt may hold its own cost.
      if (!usage) continue;
      const amounts = [usage.usd ?? 0, usage.inputTokens + usage.outputTokens, unpricedIn(usage)];
      const add =
        'ON CONFLICT DO UPDATE SET usd = usd + excluded.usd, tokens = tokens + excluded.tokens, unpriced = unpriced + excluded.unpriced';
      database.run(`INSERT INTO spend VALUES (?, ?, ?, ?) ${add}`, minuteOf(time), ...amounts);
    }
  },
};

/** The event that logs a cost, less the amount. `by` is an agent or a model. */
export type Charge =
  | { type: 'task.spent'; task: string; role?: 'examiner' | 'reviewer' }
  | { type: 'module.spent' | 'pipeline.spent' | 'plan.spent'; by: string };

export function logSpend({ log }: Project, charge: Charge, usage: Usage): void {
  if (usage.usd || usage.inputTokens || usage.outputTokens || usage.unpricedTokens) log.append({ ...charge, usage });
}

/** What agents and models spent in the last 24 hours, so that midnight does not double a night's budget. */
export function spentToday(project: Project): Spend {
  return spentSince(project, Date.now() - DAY_MS);
}

export function spentSince({ log }: Project, sinceMs: number): Spend {
  const sum = `SELECT ${TOTALS} FROM spend WHERE minute >= ?`;
  return log.project(projection).get<Spend>(sum, minuteOf(sinceMs)) ?? { usd: 0, tokens: 0, unpricedTokens: 0 };
}

export function spentDayBudget(
  project: Project,
  { day_usd: usd, day_tokens }: Policy['limits'],
): DayBudget | undefined {
  const spent = spentToday(project);
  const tokens = day_tokens ?? Math.ceil(usd * TOKENS_PER_USD);
  if (spent.usd >= usd) return { usd };
  return spent.unpricedTokens >= tokens ? { usd, tokens } : undefined;
}

export function describeDayBudget({ usd, tokens }: DayBudget): string {
  const [amount, key] = tokens ? [`${tokens} unpriced tokens`, 'day_tokens'] : [`$${usd.toFixed(2)}`, 'day_usd'];
  return `The budget of ${amount} for 24 hours is spent. Wait, or raise ${key} under [limits].`;
}

/** For each hour, in UTC, in which anything was spent. */
export function spentByHour({ log }: Project, sinceMs: number): ({ hour: string } & Spend)[] {
  const columns = `substr(minute, 1, 13) || ':00:00Z' AS hour, ${TOTALS}`;
  const query = `SELECT ${columns} FROM spend WHERE minute >= ? GROUP BY hour ORDER BY hour`;
  return log.project(projection).all(query, minuteOf(sinceMs));
}

function minuteOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 16);
}
