import { transcriptAt } from '../../agents/lane/transcript.ts';
import type { Logged } from '../../kernel/log/chain.ts';
import type { Project } from '../../kernel/project.ts';
import { type IncidentLedger, incidentLedger } from '../../tasks/incidents/ledger.ts';
import type { IncidentEvent } from '../../tasks/incidents/record.ts';
import { AssayError } from '../../util/errors.ts';

const PAGE = 50;

export interface LogPage {
  head: number;
  /** Newest first. */
  events: Logged[];
}

/** A page that ends at line `to`, or at the head. */
export function logPage({ log }: Project, to = Infinity): LogPage {
  const head = log.head().seq;
  const last = Math.min(head, to);
  const events: Logged[] = [];
  for (const event of log.events(Math.max(0, last - PAGE))) {
    if (event.seq > last) break;
    events.unshift(event);
  }
  return { head, events };
}

export interface IncidentPage extends IncidentLedger {
  total: number;
}

/** Newest first. */
export function incidentPage(project: Project, last = PAGE): IncidentPage {
  const ledger = incidentLedger(project);
  return { ...ledger, incidents: ledger.incidents.slice(-last).reverse(), total: ledger.incidents.length };
}

export function incidentEvidence({ log, store }: Project, seq: number): { text: string } {
  const [incident] = log.events<IncidentEvent>(seq - 1, ['incident.recorded']);
  if (incident?.seq !== seq || !incident.evidence || !store.has(incident.evidence)) {
    throw new AssayError('no-such-evidence', `There is no evidence for line ${seq}. \`assay gc\` may have cleared it.`);
  }
  const isTranscript = incident.class === 'stall';
  return { text: String(isTranscript ? transcriptAt(store.pathOf(incident.evidence)) : store.get(incident.evidence)) };
}
