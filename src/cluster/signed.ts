// A reply counts only where a trusted key signed it, for the very request that was sent.
import type { Digest } from '../kernel/digest.ts';
import { openEnvelope, parseEnvelope, requireKind, seal } from '../kernel/receipts/envelope.ts';
import type { Keyring } from '../kernel/receipts/keyring.ts';
import type { KeyId, SigningKey } from '../kernel/receipts/keys.ts';
import { AssayError } from '../util/errors.ts';

const KIND = 'reply';

export function sealReply(key: SigningKey, request: Digest, reply: unknown): string {
  return JSON.stringify(seal(key, KIND, [{ name: 'request', digest: { sha256: request } }], reply));
}

/** A request names its base, its trees, its tests and its prompt by digest, so its own digest stands for them all. */
export function openReply<Reply>(text: string, request: Digest, keyring: Keyring): { reply: Reply; signer: KeyId } {
  try {
    const { statement, signer } = openEnvelope(parseEnvelope(text), keyring);
    requireKind(statement, KIND);
    if (statement.subject[0]?.digest.sha256 === request) return { reply: statement.predicate as Reply, signer };
    throw new AssayError('wrong-reply', `Key ${signer} signed it for other work than this wave asked about.`);
  } catch (cause) {
    if (!(cause instanceof AssayError)) throw cause;
    const message = `A worker's reply was refused. ${cause.message.replace(/\breceipt\b/, 'reply')}`;
    throw new AssayError(cause.code, message, { hint: cause.hint, cause });
  }
}
