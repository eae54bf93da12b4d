import { AssayError } from '../../util/errors.ts';
import type { CommitId } from '../git/repository.ts';
import { type Policy, policyAt } from '../policy/policy.ts';
import { type Project, requireRepository } from '../project.ts';
import { describeGrants, type Granted, grantsOf } from './grants.ts';
import { unaccepted } from './record.ts';
import { grantsInForce, grantsOn } from './sources.ts';

/** A policy whose grants the user has accepted. Whatever hands one out takes this type, and only this file makes it. */
export type TrustedPolicy = Policy & { readonly __brand: 'TrustedPolicy' };

export function trusted(project: Project, policy: Policy): TrustedPolicy {
  const grants = grantsOf(policy);
  if (unaccepted(project, grants).length > 0) throw untrusted(project, grants, 'assay trust');
  return policy as TrustedPolicy;
}

/** The policy for work that starts from this commit. The commit's setup files count as a part of it. */
export async function trustedPolicyAt(project: Project, base: CommitId, given?: Policy): Promise<TrustedPolicy> {
  const repository = requireRepository(project);
  const policy = given ?? (await policyAt(repository, base));
  const grants = await grantsOn(repository, base, policy);
  if (unaccepted(project, grants).length === 0) return policy as TrustedPolicy;
  const covers = (set: Granted[]) => grants.every(({ setting }) => set.some((each) => each.setting === setting));
  const isInForce = (await grantsInForce(project).catch(() => [])).some(covers);
  throw untrusted(project, grants, isInForce ? 'assay trust' : `assay trust ${base.slice(0, 12)}`);
}

/** All of it is in the message, since a task's state and the watchdog's report show no hint. */
function untrusted(project: Project, grants: Granted[], command: string): AssayError {
  const fresh = unaccepted(project, grants);
  const known = grants.filter((each) => !fresh.includes(each));
  const lines = [
    'This project asks for things of yours that you have not accepted:',
    describeGrants(fresh),
    ...(known.length > 0 ? ['They would apply beside these:', describeGrants(known)] : []),
    `To accept them, run \`${command}\`. In CI, pass --trust.`,
  ];
  return new AssayError('untrusted', lines.join('\n'));
}
