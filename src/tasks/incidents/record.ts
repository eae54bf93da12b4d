import type { Verdict } from '../../judge/verdict.ts';
import type { Digest } from '../../kernel/digest.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import type { Project } from '../../kernel/project.ts';
import { forAgent, type Reason } from '../../kernel/reason.ts';
import type { Task } from '../task.ts';

export const INCIDENT_CLASSES = [
  'fake-green',
  'gate-activation',
  'doc-invented',
  'test-pollution',
  'ci-drift',
  'conflict',
  'flake',
  'stall',
  'trajectory',
] as const;

export interface Incident {
  class: (typeof INCIDENT_CLASSES)[number];
  task?: string;
  attempt?: number;
  commit?: CommitId;
  /** One sentence, with no held-out detail. */
  summary: string;
  /** What shows it, in the store: a verdict, reasons, sightings or a transcript. */
  evidence?: Digest;
}

export type IncidentEvent = { type: 'incident.recorded' } & Incident;
type IncidentSource = Pick<Incident, 'task' | 'attempt' | 'commit' | 'evidence'>;

const CLASS_OF_CODE: Record<string, Incident['class']> = {
  'broken-doc-link': 'doc-invented',
  'test-edited': 'test-pollution',
  'spec-touched': 'test-pollution',
};
const GATE_CODES =
  /^(out-of-scope|protected-path|secret|conflict-markers|link-leaves-tree|nested-repository|oversized-file|generated-differs|review-veto)$/;
/** Failing these means that the visible tests were green and the work was not. */
const UNMASKING_STEPS = ['held-out', 'tripwire'];
const CLAIMS_SUCCESS = /(?<!\b(?:not|n't|never|no|cannot) (?:\w+ ){0,3})\b(pass(es|ed|ing)?|green|done|fixed)\b/i;

export function recordIncident(project: Project, incident: Incident): void {
  project.log.append<IncidentEvent>({ type: 'incident.recorded', ...incident });
}

/** The claim only chooses a row's class. It changes no task's state. */
export function recordVerdictIncidents(project: Project, task: Task, verdict: Verdict, evidence: Digest): void {
  const attempt = task.attempts.at(-1);
  const claim = attempt?.lane?.claim && !attempt.lane.gaveUp ? project.store.get(attempt.lane.claim).toString() : '';
  recordFindings(
    project,
    { task: task.id, attempt: attempt?.number, evidence },
    verdict,
    attempt?.stage === 'impl' && CLAIMS_SUCCESS.test(claim),
  );
}

/** At most one row of each class for one verdict. */
export function recordFindings(
  project: Project,
  place: IncidentSource,
  verdict: Verdict,
  claimedSuccess = false,
): void {
  const failed = verdict.evidence.steps.filter(({ status }) => status === 'failed').map(({ step }) => step);
  const unmasked = failed.some((step) => UNMASKING_STEPS.includes(step));
  const classOf = ({ code, outcome }: Reason): Incident['class'] | undefined => {
    if (GATE_CODES.test(code)) return 'gate-activation';
    return CLASS_OF_CODE[code] ?? (outcome === 'refused' && (unmasked || claimedSuccess) ? 'fake-green' : undefined);
  };
  const firsts = new Map(
    forAgent(verdict.reasons)
      .reverse()
      .map((reason) => [classOf(reason), reason]),
  );
  for (const [kind, { message }] of firsts)
    if (kind) recordIncident(project, { class: kind, ...place, summary: message });
  recordFlakes(project, place, verdict);
}

export function recordFlakes(project: Project, place: IncidentSource, verdict: Verdict): void {
  const flaky = verdict.evidence.checks.flatMap((check) => check.flaky ?? []);
  if (flaky.length === 0) return;
  const evidence = place.evidence ?? project.store.putJson(verdict);
  recordIncident(project, {
    class: 'flake',
    ...place,
    evidence,
    summary: `Flaky, and passed on a retry: ${flaky.join(', ')}.`,
  });
}
