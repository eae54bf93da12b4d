import { openAgent } from '../../agents/open.ts';
import { type Policy, policyAt, workingPolicy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { locatePolicy } from './adopt.ts';

/** Throws what would stop a task at once, so that a command which cannot work adds no task and commits nothing. */
export async function requireReady(project: Project, agent: string | undefined): Promise<void> {
  const policy = await nextPolicy(project);
  openAgent(policy, agent ?? policy.agent);
  await openSandbox(project, policy);
}

/** The policy that the next task would be judged by: the target's, or the working one that the first wave commits. */
export async function nextPolicy(project: Project): Promise<Policy> {
  const { target, isCommitted } = await locatePolicy(project);
  return isCommitted ? policyAt(requireRepository(project), target.tip) : workingPolicy(project.root);
}
