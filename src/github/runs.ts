// A commit keeps every run that it ever had, also those that were cancelled or run again. These tell which still count.

type Concluded = { conclusion: string | null };
export type CheckRun = Concluded & { name: string };
type WorkflowRun = Concluded & { id: number; workflow_id: number; event: string };

const isCancelled = ({ conclusion }: Concluded) => conclusion === 'cancelled' || conclusion === 'stale';
const didWork = (run: Concluded) => !isCancelled(run) && run.conclusion !== 'skipped';

/** Two workflows may each have a job of one name, so only a run of the same workflow takes another's place. */
export function isReplaced(run: WorkflowRun, all: WorkflowRun[]): boolean {
  const isLater = (other: WorkflowRun) => other.id > run.id && other.event === run.event;
  return all.some(
    (other) => other.workflow_id === run.workflow_id && didWork(other) && (isCancelled(run) || isLater(other)),
  );
}

/** A cancelled check says nothing, where one of its name was not cancelled. */
export function withoutCancelled(runs: CheckRun[]): CheckRun[] {
  const worked = new Set(runs.filter(didWork).map(({ name }) => name));
  return runs.filter((run) => !isCancelled(run) || !worked.has(run.name));
}
