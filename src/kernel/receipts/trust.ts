import { dirname } from 'node:path';
import { AssayError, ignoring } from '../../util/errors.ts';
import type { Project } from '../project.ts';
import { findTarget } from '../target.ts';
import { type Keyring, keyringAt, keyringIn } from './keyring.ts';
import { signingKeyPath } from './keys.ts';

/** The keys to verify with: the folder that the verifier named, else the target branch's. Never the working tree's. */
export async function trustedKeyring(project: Project, folder?: string): Promise<Keyring> {
  if (folder !== undefined) {
    const keyring = keyringIn(folder);
    if (keyring.keys.size === 0) throw new AssayError('no-keys', `${folder} holds no public key (*.pub or *.pem).`);
    return keyring;
  }
  if (!project.repository) return ownKeyring();
  const { branch, tip } = await findTarget(project.repository);
  return keyringAt(project.repository, tip, branch);
}

/** A log is signed by its own user, whose key may not be on the target yet. */
export async function logKeyring(project: Project, folder?: string): Promise<Keyring> {
  if (folder !== undefined) return trustedKeyring(project, folder);
  const own = ownKeyring();
  const trusted = (await trustedKeyring(project).catch(ignoring('no-target'))) ?? own;
  return { source: `${trusted.source} or your own`, keys: new Map([...trusted.keys, ...own.keys]) };
}

/** Outside a repository there is no branch to ask, and a person trusts their own keys, retired ones included. */
function ownKeyring(): Keyring {
  return { ...keyringIn(dirname(signingKeyPath())), source: 'your own keys' };
}
