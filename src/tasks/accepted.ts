// The tests that fail on the target and that the user has accepted, once for all work. The log keeps them.
import type { Judge } from '../judge/questions.ts';
import type { CommitId } from '../kernel/git/repository.ts';
import { type Project, requireRepository } from '../kernel/project.ts';

/** The latest one holds all that stand. */
interface AcceptedEvent {
  type: 'failures.accepted';
  failures: { label: string; base: CommitId }[];
  /** Absent where Assay only took out those that were mended. */
  by?: string;
}

function standing({ log }: Project): AcceptedEvent['failures'] {
  return log.latest<AcceptedEvent>('failures.accepted')?.failures ?? [];
}

export function acceptedFailures(project: Project): string[] {
  return standing(project).map(({ label }) => label);
}

export function recordAccepted(project: Project, labels: string[], base: CommitId, by: string): void {
  project.log.transaction(() => {
    const known = acceptedFailures(project);
    const added = [...new Set(labels)].filter((label) => !known.includes(label)).map((label) => ({ label, base }));
    if (added.length === 0) return;
    project.log.append<AcceptedEvent>({ type: 'failures.accepted', failures: [...standing(project), ...added], by });
  });
}

/** An acceptance ends once a later commit of the target is seen without that failure, so a new break is asked about. */
export async function forgetMended(project: Project, commit: CommitId, failing: string[]): Promise<void> {
  const mended: string[] = [];
  for (const { label, base } of standing(project).filter((one) => !failing.includes(one.label))) {
    if (!(await requireRepository(project).isAncestor(commit, base))) mended.push(label);
  }
  if (mended.length === 0) return;
  project.log.transaction(() => {
    const failures = standing(project).filter(({ label }) => !mended.includes(label));
    project.log.append<AcceptedEvent>({ type: 'failures.accepted', failures });
  });
}

/** What to hand the judge with work on this base. */
export async function acceptedOn(project: Project, base: CommitId, judge: Judge): Promise<string[]> {
  if (standing(project).length === 0) return [];
  const { reasons, failing } = await judge.ask('baseline', { base });
  if (reasons.length === 0) await forgetMended(project, base, failing);
  return acceptedFailures(project);
}
