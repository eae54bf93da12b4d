// What doctor asks of the machine and of the user's own set-up.

import { join } from 'node:path';
import type { Adapter } from '../../agents/adapter.ts';
import { openAgent } from '../../agents/open.ts';
import { describeAccount } from '../../agents/provider/account.ts';
import { runGit } from '../../kernel/git/run.ts';
import { KEYRING_FOLDER, type Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { keyringIn } from '../../kernel/receipts/keyring.ts';
import { findSigningKey } from '../../kernel/receipts/keys.ts';
import type { TrustedPolicy } from '../../kernel/trust/trusted.ts';
import { DEFAULT_LIMITS } from '../../sandbox/grant.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { describeEnding, runToEnd, type Sandbox, succeeded } from '../../sandbox/sandbox.ts';
import { type DoctorNote, type DoctorResult, failed, ok, warning } from './finding.ts';

const OLDEST_GIT = '2.32';
const BARE_GRANT = { mounts: [], cwd: '/tmp', env: {}, limits: { ...DEFAULT_LIMITS, seconds: 120 } };

export async function examineGit(): Promise<DoctorNote> {
  const version = /\d+(\.\d+)+/.exec((await runGit('/', ['--version'])).text)?.[0] ?? '';
  const isRecent = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0;
  return isRecent ? ok(version) : failed(`git ${version} is too old.`, `Install git ${OLDEST_GIT} or newer.`);
}

export function examineKey({ root, repository }: Project): DoctorNote {
  const key = findSigningKey();
  if (!key) return warning('You have no signing key yet.', 'Run `assay init`.');
  if (!repository || keyringIn(join(root, KEYRING_FOLDER)).keys.has(key.id)) return ok(key.id);
  return warning(`Your key is not in ${KEYRING_FOLDER}, so your receipts would not verify.`, 'Run `assay init`.');
}

export async function examineSandbox(
  project: Project,
  policy: Policy | undefined,
  signal?: AbortSignal,
): Promise<DoctorResult<Sandbox>> {
  const sandbox = await openSandbox(project, policy ?? { sandbox: 'auto' });
  // With a network, as a lane has, so that the proxy's part is tried too.
  const { ending, stderr } = await runToEnd(sandbox, ['true'], { ...BARE_GRANT, network: {} }, { signal });
  const { kind, version } = sandbox.identity;
  return succeeded(ending)
    ? { ...ok(`${kind} ${version}`), value: sandbox }
    : failed(`A trial command ${describeEnding(ending)}.`, stderr.trim());
}

export async function examineAgent(
  policy: TrustedPolicy,
  sandbox?: Sandbox,
  signal?: AbortSignal,
): Promise<DoctorNote> {
  const { name, adapter } = openAgent(policy);
  const { versionCommand } = adapter;
  const others = [...new Set([policy.examiner, policy.reviewer])].flatMap((other) =>
    other && other !== name ? openAgent(policy, other) : [],
  );
  const payer = ({ account }: Adapter) => (account ? `, ${describeAccount(account)}` : '');
  const accounts = [payer(adapter), ...others.map((other) => other.name + payer(other.adapter))].join('; ');
  const using = adapter.account ? `${accounts} (not tried, since that would call the provider)` : accounts;
  if (!sandbox || !versionCommand) return ok(name + using);
  const { ending, stdout, stderr } = await runToEnd(sandbox, versionCommand, BARE_GRANT, { signal });
  if (succeeded(ending)) return ok(`${name} ${/\d\S+/.exec(stdout)?.[0] ?? ''}${using}`);
  return failed(`In a sandbox, \`${versionCommand.join(' ')}\` ${describeEnding(ending)}.`, stderr.trim());
}
