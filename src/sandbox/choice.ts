// Which kind of sandbox a policy comes to on this machine, as far as that can be told without starting one.
import type { Policy } from '../kernel/policy/policy.ts';
import { findBubblewrap, findProgram } from '../util/programs.ts';

export type SandboxChoice = Pick<Policy, 'sandbox' | 'image'>;

const ENGINES = ['podman', 'docker'] as const;
export type EngineName = (typeof ENGINES)[number];

export const OWN_IMAGE_PREFIX = 'assay-';

export function installedEngines(): EngineName[] {
  return ENGINES.filter((engine) => findProgram(engine));
}

export function needsContainer({ sandbox }: SandboxChoice): boolean {
  if (sandbox !== 'auto') return sandbox !== 'bubblewrap';
  return process.platform !== 'linux' || (!findBubblewrap() && installedEngines().length > 0);
}

/** With an image, `auto` also takes a container where bubblewrap is there and cannot start. */
export function mayUseContainer(policy: SandboxChoice): boolean {
  return needsContainer(policy) || (policy.sandbox === 'auto' && policy.image !== undefined);
}

/** The one that `init` builds, where the policy names none. So one policy serves a team on Linux and on Macs. */
export function ownImage(project: { id: string }): string {
  return OWN_IMAGE_PREFIX + project.id;
}
