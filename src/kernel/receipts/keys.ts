import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AssayError, errorCode } from '../../util/errors.ts';
import { readIfPresent, writeAtomically } from '../../util/files.ts';
import { shellWord } from '../../util/shell.ts';
import { sha256 } from '../digest.ts';
import { homePath } from '../home.ts';

/** The first 16 hex digits of the SHA-256 of the public key's DER form. */
export type KeyId = string & { readonly __brand: 'KeyId' };

export interface SigningKey {
  id: KeyId;
  privateKey: KeyObject;
  publicPem: string;
}

export function keyIdOf(publicKey: KeyObject): KeyId {
  return sha256(publicKey.export({ type: 'spki', format: 'der' })).slice(0, 16) as KeyId;
}

export function signingKeyPath(): string {
  return homePath('config', 'keys', 'signing.pem');
}

export function findSigningKey(): SigningKey | undefined {
  const path = signingKeyPath();
  const pem = readIfPresent(path);
  if (!pem) return undefined;
  if (statSync(path).mode & 0o077) {
    throw new AssayError('key-exposed', `Other users can read your signing key ${path}.`, {
      hint: `Run: chmod 600 ${shellWord(path)}`,
    });
  }
  try {
    const privateKey = createPrivateKey(pem);
    const publicKey = createPublicKey(privateKey);
    const publicPem = publicKey.export({ type: 'spki', format: 'pem' }).toString();
    return { id: keyIdOf(publicKey), privateKey, publicPem };
  } catch (cause) {
    throw new AssayError('bad-key', `${path} is not a private key.`, {
      hint: 'Restore it, or move it away and run `assay key new`.',
      cause,
    });
  }
}

/** The user's key, made on first use. Two commands at once end up with the same one. */
export function signingKey(): SigningKey {
  const found = findSigningKey();
  if (found) return found;
  const path = signingKeyPath();
  const draft = `${path}.${randomUUID()}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, privatePem(generateKeyPairSync('ed25519').privateKey), { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return signingKey();
}

/** Signs with a new key from now on. The old one is kept beside it, under its id. */
export function replaceSigningKey(): SigningKey {
  const old = findSigningKey();
  if (old) {
    writeAtomically(homePath('config', 'keys', `retired-${old.id}.pem`), privatePem(old.privateKey), 0o600);
    rmSync(signingKeyPath());
  }
  return signingKey();
}

function privatePem(key: KeyObject): string {
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}
