import { openAgent } from '../../agents/open.ts';
import { policyAt, workingPolicy } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { locatePolicy } from './adopt.ts';

/** Throws what would stop a task at once, so that a command which cannot work adds no task and commits nothing. */
export async function requireReady(project: Project, agent: string | undefined): Promise<void> {
  const { target, isCommitted } = await locatePolicy(project);
  const policy = isCommitted ? await policyAt(requireRepository(project), target.tip) : workingPolicy(project.root);
  openAgent(policy, agent ?? policy.agent);
  await openSandbox(project, policy);
}
