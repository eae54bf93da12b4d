import { openAgent } from '../../agents/open.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import type { Project } from '../../kernel/project.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { locatePolicy } from './adopt.ts';

/** Throws what would stop a task at once, so that a command which cannot work adds no task and commits nothing. */
export async function requireReady(project: Project, agent: string | undefined): Promise<void> {
  // It may not be the one in force, but a person who has just mistyped it wants to know before they pay.
  workingPolicy(project.root);
  const policy = await nextPolicy(project);
  openAgent(policy, agent ?? policy.agent);
  await openSandbox(project, policy);
}

/** The policy that the next task would be judged by: the target's, or the working one that the first wave commits. */
export async function nextPolicy(project: Project): Promise<TrustedPolicy> {
  return (await locatePolicy(project)).policy;
}
