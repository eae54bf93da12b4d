import type { Projection } from '../../kernel/log/log.ts';
import type { Project } from '../../kernel/project.ts';
import type { AgentEnding } from '../agent.ts';

type Unavailable = Extract<AgentEnding, { kind: 'unavailable' }>;

export interface Pause {
  agent: string;
  cause: Unavailable['cause'];
  message: string;
  until: string;
}

export type PauseEvent =
  ({ type: 'agent.paused' } & Pause) | { type: 'agent.resumed'; agent: string } | { type: 'fleet.resumed' };

/** Where the provider does not say when to come back. */
const DEFAULT_MINUTES: Record<Pause['cause'], number> = { outage: 1, 'rate-limit': 1, 'usage-limit': 60, login: 60 };

const projection: Projection<PauseEvent> = {
  name: 'pauses',
  version: 1,
  prefixes: ['agent.', 'fleet.resumed'],
  reset:
    'DROP TABLE IF EXISTS pauses; CREATE TABLE pauses (agent TEXT PRIMARY KEY, cause TEXT, message TEXT, until TEXT);',
  apply(database, events) {
    for (const event of events) {
      if (event.type === 'fleet.resumed') database.run('DELETE FROM pauses');
      else if (event.type === 'agent.resumed') database.run('DELETE FROM pauses WHERE agent = ?', event.agent);
      else
        database.run('REPLACE INTO pauses VALUES (?, ?, ?, ?)', event.agent, event.cause, event.message, event.until);
    }
  },
};

export function activePauses({ log }: Project): Pause[] {
  return log.project(projection).all<Pause>('SELECT * FROM pauses WHERE until > ?', new Date().toISOString());
}

/** Many lanes may hit one limit together. It is logged once. */
export function pauseAgent(project: Project, agent: string, { cause, message, until }: Unavailable): void {
  const given = Math.max(Date.parse(until ?? ''), Date.now() + 1000);
  const end = new Date(given || Date.now() + DEFAULT_MINUTES[cause] * 60_000).toISOString();
  project.log.transaction(() => {
    if (activePauses(project).some((pause) => pause.agent === agent)) return;
    project.log.append<PauseEvent>({ type: 'agent.paused', agent, cause, message, until: end });
  });
}

export function endPause({ log }: Project, agent: string): void {
  log.append<PauseEvent>({ type: 'agent.resumed', agent });
}

/** A person who starts a wave may well have mended the login. */
export function forgetRejectedLogins(project: Project): void {
  for (const { agent, cause } of activePauses(project)) {
    if (cause === 'login') endPause(project, agent);
  }
}
