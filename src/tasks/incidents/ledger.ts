import type { Project } from '../../kernel/project.ts';
import type { TaskEvent } from '../events.ts';
import { INCIDENT_CLASSES, type Incident, type IncidentEvent } from './record.ts';

export interface IncidentRow extends Incident {
  /** Its line in the log. */
  seq: number;
  time: string;
  evidencePath?: string;
}

export interface IncidentLedger {
  incidents: IncidentRow[];
  counts: Record<Incident['class'], number>;
  /** Times that a person said yes to a change that needed it. */
  approvals: number;
  /** Verdicts in which `may_edit` waived a rule in advance. */
  overrides: number;
}

export function incidentLedger({ log, store }: Project): IncidentLedger {
  const counts = Object.fromEntries(INCIDENT_CLASSES.map((kind) => [kind, 0])) as IncidentLedger['counts'];
  const ledger: IncidentLedger = { incidents: [], counts, approvals: 0, overrides: 0 };
  for (const event of log.events<IncidentEvent | TaskEvent>(0, ['incident.', 'task.approved', 'task.judged'])) {
    if (event.type === 'task.approved') ledger.approvals++;
    if (event.type === 'task.judged' && store.getJson(event.verdict).waived.length > 0) ledger.overrides++;
    if (event.type !== 'incident.recorded') continue;
    const { seq, time, task, attempt, commit, summary, evidence } = event;
    ledger.incidents.push({
      seq,
      time,
      class: event.class,
      task,
      attempt,
      commit,
      summary,
      evidence,
      evidencePath: evidence && store.pathOf(evidence),
    });
    counts[event.class]++;
  }
  return ledger;
}
