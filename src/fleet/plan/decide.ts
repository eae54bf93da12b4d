// A person reads a plan, edits it, and accepts or discards it.

import { type Digest, sha256 } from '../../kernel/digest.ts';
import type { Project } from '../../kernel/project.ts';
import { type NewTask, requireAddable } from '../../tasks/add.ts';
import { type Imported, importFile, readBacklogFile } from '../../tasks/import.ts';
import { type OpenPlan, openPlans, type PlanEvent, planFile } from '../../tasks/plans.ts';
import { AssayError } from '../../util/errors.ts';
import { readIfPresent, writeAtomically } from '../../util/files.ts';
import { withLock } from '../../util/locks.ts';

export interface PlanView extends OpenPlan {
  text: string;
  digest: Digest;
  /** What accepting it would add. */
  planned: NewTask[];
  /** Why it cannot be accepted as it is. */
  fault?: string;
}

export function viewPlan(project: Project, plan: OpenPlan): PlanView {
  const content = readIfPresent(planFile(project, plan.id)) ?? Buffer.alloc(0);
  return { ...plan, text: String(content), digest: sha256(content), ...check(project, plan.id, content) };
}

/** An invalid edit changes nothing. */
export function editPlan(project: Project, id: string, text: string): PlanView {
  const plan = requireOpen(project, id);
  const { fault } = check(project, id, Buffer.from(text));
  if (fault) throw new AssayError('bad-file', fault);
  writeAtomically(planFile(project, id), text);
  return viewPlan(project, plan);
}

/** With `seen`, only if the plan still has that digest. */
export function acceptPlan(project: Project, id: string, seen?: string): Promise<Imported> {
  return withLock(project.lockPath('import'), () => {
    const { digest, onto } = viewPlan(project, requireOpen(project, id));
    if (seen !== undefined && seen !== digest)
      throw new AssayError('wrong-state', 'The plan was edited after you read it.', { hint: 'Read it again.' });
    return importFile(project, planFile(project, id), { onto });
  });
}

export function discardPlan(project: Project, id: string): void {
  project.log.append<PlanEvent>({ type: 'plan.discarded', id: requireOpen(project, id).id });
}

function requireOpen(project: Project, id: string): OpenPlan {
  const plan = openPlans(project).find((open) => open.id === id);
  if (!plan) throw new AssayError('unknown-plan', `No plan ${id} waits. It may have been accepted or discarded.`);
  return plan;
}

function check(project: Project, id: string, content: Buffer): Pick<PlanView, 'planned' | 'fault'> {
  const file = planFile(project, id);
  try {
    return { planned: requireAddable(project, readBacklogFile(file, content)) };
  } catch (error) {
    if (!(error instanceof AssayError)) throw error;
    const { at, message, hint } = error;
    const parts = [at?.line && `Line ${at.line}:`, message.replace(file, 'The plan'), hint];
    return { planned: [], fault: parts.filter(Boolean).join(' ') };
  }
}
