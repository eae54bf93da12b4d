import { createPublicKey, type KeyObject } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AssayError, orElse } from '../../util/errors.ts';
import { decodeText, writeAtomically } from '../../util/files.ts';
import type { BlobId, CommitId, Repository } from '../git/repository.ts';
import { splitRecords } from '../git/run.ts';
import { withContents } from '../git/trees.ts';
import { KEYRING_FOLDER } from '../policy/policy.ts';
import { type KeyId, keyIdOf, type SigningKey } from './keys.ts';

/** The public keys that a verifier trusts, and where they came from. */
export interface Keyring {
  source: string;
  keys: Map<KeyId, KeyObject>;
}

const isKeyFile = (name: string) => /\.(pub|pem)$/.test(name);

export function keyringIn(folder: string): Keyring {
  const names = existsSync(folder) ? readdirSync(folder).filter(isKeyFile) : [];
  const keys = names.map((name) => publicKeyIn(join(folder, name), readFileSync(join(folder, name))));
  return keyringOf(folder, keys);
}

export async function keyringAt(repository: Repository, commit: CommitId, label: string): Promise<Keyring> {
  const listing = await repository.git(['ls-tree', '-z', '--full-tree', commit, `${KEYRING_FOLDER}/`]);
  const files = splitRecords(listing)
    .map((record) => /^\d+ blob (\w+)\t(.*)$/s.exec(record) ?? [])
    .flatMap(([, id, path = '']) => (isKeyFile(path) ? { id: id as BlobId, path } : []));
  const read = await withContents(repository, files);
  const keys = read.map(({ path, content }) => publicKeyIn(`${label}:${path}`, content));
  return keyringOf(`${label}:${KEYRING_FOLDER}`, keys);
}

export function publicKeyPath(key: SigningKey): string {
  return `${KEYRING_FOLDER}/${key.id}.pub`;
}

/** Puts the key's public half in the checkout. Returns false if the keyring there had it already. */
export function publishKey(root: string, key: SigningKey): boolean {
  if (keyringIn(join(root, KEYRING_FOLDER)).keys.has(key.id)) return false;
  writeAtomically(join(root, publicKeyPath(key)), key.publicPem);
  return true;
}

function publicKeyIn(name: string, content: Buffer): KeyObject {
  const pem = decodeText(content, name);
  const key = orElse(() => createPublicKey(pem));
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new AssayError('bad-key', `${name} is not an Ed25519 public key in PEM form.`);
}

function keyringOf(source: string, keys: KeyObject[]): Keyring {
  return { source, keys: new Map(keys.map((key) => [keyIdOf(key), key])) };
}
