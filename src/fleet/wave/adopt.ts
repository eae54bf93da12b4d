import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { PullQueue } from '../../github/queue.ts';
import type { Repository } from '../../kernel/git/repository.ts';
import { findPolicyAt, KEYRING_FOLDER, POLICY_FILE } from '../../kernel/policy/policy.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { keyringAt, publishKey } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { findTarget, type Target } from '../../kernel/target.ts';
import { chooseTarget } from '../../kernel/target-name.ts';
import { type TrustedPolicy, trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { AssayError } from '../../util/errors.ts';
import { withLock } from '../../util/locks.ts';

/**
 * Policy counts only once it is on the target. The first wave after `init` puts it there, and touches nothing else.
 * Returns the target's name, its pull-request queue if it has one, and what the user should know.
 */
export function adoptPolicy(project: Project): Promise<{ branch: string; pulls?: PullQueue; notices: string[] }> {
  const repository = requireRepository(project);
  return withLock(project.lockPath('branch'), async () => {
    const { target, isCommitted, pulls } = await locatePolicy(project);
    const { branch } = target;
    if (isCommitted) return { branch, pulls, notices: await driftNotices(repository, target) };
    if ((await repository.currentBranch()) !== branch) {
      throw new AssayError('no-policy', `${branch} has no ${POLICY_FILE}.`, {
        hint: `Commit it and ${KEYRING_FOLDER} to ${branch}.`,
      });
    }
    publishKey(project.root, signingKey());
    const paths = ['--', POLICY_FILE, KEYRING_FOLDER];
    await repository.git(['add', '--force', ...paths]);
    await repository.git(['commit', '--quiet', '--only', '-m', "Add Assay's policy and key", ...paths], {
      env: await repository.identity(),
      interactive: true,
    });
    chooseTarget(repository, branch);
    return {
      branch,
      pulls: (await locatePolicy(project)).pulls,
      notices: [
        `Committed ${POLICY_FILE} and ${KEYRING_FOLDER} to ${branch}, since work is judged by the policy on that branch.`,
      ],
    };
  });
}

/** Throws unless the target or the working tree has a policy, and it is trusted. In `pr` mode it fetches the target, and needs a token. */
export async function locatePolicy(
  project: Project,
): Promise<{ target: Target; policy: TrustedPolicy; isCommitted: boolean; pulls?: PullQueue }> {
  const repository = requireRepository(project);
  const notSetUp = new AssayError('no-policy', `This repository has no ${POLICY_FILE}.`, { hint: 'Run `assay init`.' });
  const isWritten = existsSync(join(project.root, POLICY_FILE));
  const target = await findTarget(repository).catch((error) => {
    throw isWritten ? error : notSetUp;
  });
  if (target.remote) {
    // It is this clone's copy that names the remote.
    await trustedPolicyAt(project, target.localTip);
    const pulls = await (await import('../../github/queue.ts')).PullQueue.open(project, target.remote, target.branch);
    const fetched = await findTarget(repository, target.branch);
    return { target: fetched, policy: await trustedPolicyAt(project, fetched.tip), isCommitted: true, pulls };
  }
  const committed = await findPolicyAt(repository, target.tip);
  if (!committed && !isWritten) throw notSetUp;
  const policy = await trustedPolicyAt(project, target.tip, committed ?? workingPolicy(project.root));
  return { target, policy, isCommitted: committed !== undefined };
}

async function driftNotices(repository: Repository, target: Target): Promise<string[]> {
  const { tip, remote } = target;
  const branch = remote ? `${remote}/${target.branch}` : target.branch;
  const [keyring, diff] = await Promise.all([
    keyringAt(repository, tip, branch),
    repository.git(['--no-optional-locks', 'diff', '--quiet', tip, '--', POLICY_FILE], { allow: [1] }),
  ]);
  return [
    ...(diff.code === 0
      ? []
      : [
          `Your ${POLICY_FILE} differs from the one on ${branch}, which is the one in force. Commit it there to use it.`,
        ]),
    ...(keyring.keys.has(signingKey().id)
      ? []
      : [
          `Your receipts will not verify until your key is on ${branch}: run \`assay init\`, and commit ${KEYRING_FOLDER}.`,
        ]),
  ];
}
