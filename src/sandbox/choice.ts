// Which kind of sandbox a policy comes to on this machine, as far as that can be told without starting one.
import type { Policy } from '../kernel/policy/policy.ts';
import { findBubblewrap } from '../util/programs.ts';

export type SandboxChoice = Pick<Policy, 'sandbox' | 'image'>;

export const OWN_IMAGE_PREFIX = 'assay-';

export function needsContainer({ sandbox }: SandboxChoice): boolean {
  return sandbox === 'auto' ? !findBubblewrap() : sandbox !== 'bubblewrap';
}

/** With an image, `auto` also takes a container where bubblewrap is there and cannot start. */
export function mayUseContainer(policy: SandboxChoice): boolean {
  return needsContainer(policy) || (policy.sandbox === 'auto' && policy.image !== undefined);
}

/** The one that `init` builds, where the policy names none. So one policy serves a team on Linux and on Macs. */
export function ownImage(project: { id: string }): string {
  return OWN_IMAGE_PREFIX + project.id;
}
