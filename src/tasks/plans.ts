// The plans that a person has neither accepted nor discarded. Each is a backlog file, which they may edit.

import { basename, join, resolve } from 'node:path';
import type { Digest } from '../kernel/digest.ts';
import type { Projection } from '../kernel/log/log.ts';
import type { Project } from '../kernel/project.ts';

export interface OpenPlan {
  id: string;
  goal: string;
  /** The branch that its planner read, and that its tasks land on. */
  onto?: string;
  time: string;
}

export type PlanEvent =
  | ({ type: 'plan.made'; plan: Digest; transcript?: Digest } & Omit<OpenPlan, 'time'>)
  | { type: 'plan.accepted' | 'plan.discarded'; id: string };

const projection: Projection<PlanEvent> = {
  name: 'plans',
  version: 1,
  prefixes: ['plan.made', 'plan.accepted', 'plan.discarded'],
  reset: 'DROP TABLE IF EXISTS plans; CREATE TABLE plans (id TEXT, plan TEXT);',
  apply(database, events) {
    for (const event of events) {
      if (event.type !== 'plan.made') database.run('DELETE FROM plans WHERE id = ?', event.id);
      else {
        const { id, goal, onto, time } = event;
        database.run('INSERT INTO plans VALUES (?, ?)', id, JSON.stringify({ id, goal, onto, time }));
      }
    }
  },
};

/** Oldest first. */
export function openPlans({ log }: Project): OpenPlan[] {
  const rows = log.project(projection).all<{ plan: string }>('SELECT plan FROM plans ORDER BY rowid');
  return rows.map(({ plan }) => JSON.parse(plan));
}

export function plansFolder(project: Project): string {
  return join(project.stateDir, 'plans');
}

export function planFile(project: Project, id: string): string {
  return join(plansFolder(project), `${id}.toml`);
}

/** To import a plan's file is to accept the plan. */
export function acceptIfPlan(project: Project, file: string): void {
  const id = basename(file, '.toml');
  if (resolve(file) === planFile(project, id)) project.log.append<PlanEvent>({ type: 'plan.accepted', id });
}
