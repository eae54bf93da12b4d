import { withUnixLineEnds } from '../../util/files.ts';
import { type Digest, sha256 } from '../digest.ts';
import { VERSION } from '../version.ts';
import { type Envelope, invalidReceipt, type Statement, seal } from './envelope.ts';
import type { SigningKey } from './keys.ts';

export const RECEIPT_SUFFIX = '.receipt.json';

export interface FilePredicate {
  path: string;
  /** Counts the signed contents of this path, from 1. */
  version: number;
  assay: string;
  time: string;
}

/** CRLF is folded to LF in text, so that a checkout on Windows verifies too. As for git, text is what holds no NUL. */
export function fileDigest(content: Buffer): Digest {
  return sha256(content.includes(0) ? content : withUnixLineEnds(content));
}

export function signFile(key: SigningKey, path: string, content: Buffer, version: number): Envelope {
  const predicate: FilePredicate = { path, version, assay: VERSION, time: new Date().toISOString() };
  return seal(key, 'file', [{ name: path, digest: { sha256: fileDigest(content) } }], predicate);
}

export function requireFileSubject(statement: Statement, path: string, content: Buffer): void {
  const digest = fileDigest(content);
  if (statement.subject.some((subject) => subject.digest.sha256 === digest)) return;
  throw invalidReceipt('subject-mismatch', `${path} is not the content that was signed.`);
}
