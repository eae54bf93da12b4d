// Whether this worker may do a job, and if not, what a person must do about it.
import { openAgent } from '../../agents/open.ts';
import { policyAt } from '../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { type Keyring, keyringAt, publicKeyPath } from '../../kernel/receipts/keyring.ts';
import type { SigningKey } from '../../kernel/receipts/keys.ts';
import { trustedPolicyAt } from '../../kernel/trust/trusted.ts';
import { openSandbox } from '../../sandbox/open.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { AssayError } from '../../util/errors.ts';
import { Recent } from '../../util/recent.ts';
import { shellWord } from '../../util/shell.ts';
import type { Request } from '../protocol.ts';

const keyrings = new Recent<Keyring>(16);
const sandboxes = new Recent<Sandbox>(16);

/** The wave would refuse a reply from a key that it does not know, so nothing is run or paid for. */
export async function requireFit(mirror: Project, { policyFrom, job }: Request, key: SigningKey) {
  const repository = requireRepository(mirror);
  const { keys } = await keyrings.get(policyFrom, () => keyringAt(repository, policyFrom, policyFrom));
  if (!keys.has(key.id))
    throw new AssayError(
      'not-enrolled',
      `Its key ${key.id} is not in the keyring of commit ${policyFrom.slice(0, 8)}.`,
      {
        hint: `To enrol it, commit this to the target as ${publicKeyPath(key)}:\n${key.publicPem.trim()}`,
      },
    );
  const policy = await trustedPolicyAt(mirror, job.base, await policyAt(repository, policyFrom));
  if (job.kind === 'lane') openAgent(policy, job.assignment.agent);
  const kind = JSON.stringify([mirror.id, policy.sandbox, policy.image]);
  return { policy, sandbox: await sandboxes.get(kind, () => openSandbox(mirror, policy)) };
}

/** Rewords the errors that tell a person to do something in a checkout, which a worker does not have. */
export function inMirror<T>({ root }: Project, { policyFrom }: Request, job: () => Promise<T>): Promise<T> {
  return job().catch((error) => {
    if (!(error instanceof AssayError)) throw error;
    const { code, message } = error;
    if (code === 'bad-copy')
      throw new AssayError(code, message, { hint: `Put the file in ${root}, on the worker's machine.` });
    if (code !== 'untrusted') throw error;
    const command = `assay -C ${shellWord(root)} trust ${policyFrom.slice(0, 12)}`;
    const how = `To accept them, run \`${command}\` on the worker's machine, or start the worker with --trust.`;
    throw new AssayError(code, `${message.slice(0, message.lastIndexOf('\n'))}\n${how}`);
  });
}
