import { AssayError } from '../kernel/errors.ts';
import { homeFolders } from '../kernel/home.ts';
import type { Policy } from '../kernel/policy/policy.ts';
import type { Project } from '../kernel/project.ts';
import { openBubblewrap } from './bubblewrap/bubblewrap.ts';
import type { Sandbox } from './sandbox.ts';

/** The sandbox that the policy asks for. Where none can start, this or `start` throws the fix: nothing falls back to the host. */
export async function openSandbox(project: Project, policy: Pick<Policy, 'sandbox' | 'image'>): Promise<Sandbox> {
  const secluded = [project.root, project.repository?.gitDir ?? project.stateDir, ...homeFolders()];
  if (policy.sandbox === 'docker' || policy.sandbox === 'podman') {
    throw new AssayError('no-sandbox', `This version cannot run ${policy.sandbox}.`, { hint: 'Set sandbox = "auto".' });
  }
  return openBubblewrap(secluded);
}
