import type { Usage } from '../agents/agent.ts';
import type { Projection } from '../kernel/log/log.ts';
import type { Project } from '../kernel/project.ts';
import { DAY_MS } from '../kernel/timers.ts';

export interface Spend {
  usd: number;
  tokens: number;
}

const projection: Projection<{ type: string; usage: Usage }> = {
  name: 'spend',
  version: 1,
  prefixes: ['task.spent', 'module.attempted'],
  reset: 'DROP TABLE IF EXISTS spend; CREATE TABLE spend (minute TEXT PRIMARY KEY, usd REAL, tokens INTEGER);',
  apply(database, { time, usage: { usd = 0, inputTokens, outputTokens } }) {
    const add = 'ON CONFLICT DO UPDATE SET usd = usd + excluded.usd, tokens = tokens + excluded.tokens';
    database.run(`INSERT INTO spend VALUES (?, ?, ?) ${add}`, minuteOf(time), usd, inputTokens + outputTokens);
  },
};

/** What agents spent on tasks and modules in the last 24 hours, so that midnight does not double a night's budget. */
export function spentToday({ log }: Project): Spend {
  const sum = 'SELECT total(usd) AS usd, total(tokens) AS tokens FROM spend WHERE minute >= ?';
  return log.project(projection).get<Spend>(sum, minuteOf(Date.now() - DAY_MS)) ?? { usd: 0, tokens: 0 };
}

/** For each hour, in UTC, in which anything was spent. */
export function spentByHour({ log }: Project, sinceMs: number): ({ hour: string } & Spend)[] {
  const columns = "substr(minute, 1, 13) || ':00:00Z' AS hour, total(usd) AS usd, total(tokens) AS tokens";
  const query = `SELECT ${columns} FROM spend WHERE minute >= ? GROUP BY hour ORDER BY hour`;
  return log.project(projection).all(query, minuteOf(sinceMs));
}

function minuteOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 16);
}
