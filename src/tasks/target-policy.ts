import { findPolicyAt, type Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import { findTarget } from '../kernel/target.ts';

/** The one in force, whichever branch is checked out. It asks no remote, and grants nothing. */
export async function targetPolicy({ repository }: Project): Promise<Policy | undefined> {
  const target = repository && (await findTarget(repository).catch(() => undefined));
  return repository && target && findPolicyAt(repository, target.tip);
}
