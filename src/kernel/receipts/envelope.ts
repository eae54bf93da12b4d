import { sign, verify } from 'node:crypto';
import * as z from 'zod/mini';
import { AssayError } from '../../util/errors.ts';
import { canonicalJson } from '../digest.ts';
import type { Keyring } from './keyring.ts';
import type { KeyId, SigningKey } from './keys.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';

/** Each may have to be tried with every key. */
const MOST_SIGNATURES = 64;
/** DSSE allows either alphabet. */
const base64 = z.string().check(z.regex(/^([A-Za-z\d+/]*|[\w-]*)={0,2}$/));

const envelopeSchema = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: base64,
  signatures: z
    .array(z.object({ keyid: z._default(z.string(), ''), sig: base64 }))
    .check(z.minLength(1), z.maxLength(MOST_SIGNATURES)),
});
const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(z.object({ name: z.string(), digest: z.record(z.string(), z.string()) })).check(z.minLength(1)),
  predicateType: z.string(),
  predicate: z.unknown(),
});

/** A DSSE envelope around an in-toto statement. Every receipt is one. */
export interface Envelope {
  payloadType: typeof PAYLOAD_TYPE;
  payload: string;
  signatures: { keyid: string; sig: string }[];
}
export type Statement<P = unknown> = Omit<z.output<typeof statementSchema>, 'predicate'> & { predicate: P };

/** The predicate's type carries its format version. */
export function predicateType(kind: string): string {
  return `urn:assay:${kind}:v1`;
}

export function seal<P>(key: SigningKey, kind: string, subject: Statement['subject'], predicate: P): Envelope {
  const statement: Statement<P> = { _type: STATEMENT_TYPE, subject, predicateType: predicateType(kind), predicate };
  const payload = Buffer.from(canonicalJson(statement));
  const sig = sign(null, preAuthenticationEncoding(payload), key.privateKey).toString('base64');
  return { payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures: [{ keyid: key.id, sig }] };
}

/** A receipt that does not hold. Each way to fail has its own code. */
export function invalidReceipt(code: string, message: string, hint?: string): AssayError {
  return new AssayError(code, message, { hint, exitCode: 1 });
}

export function parseEnvelope(text: string): Envelope {
  return parseAs(envelopeSchema, text, 'The receipt is not a DSSE envelope.');
}

/** What the envelope says, whether or not it is true. */
export function statementIn(envelope: Envelope): Statement {
  const payload = Buffer.from(envelope.payload, 'base64').toString();
  return parseAs(statementSchema, payload, 'The receipt does not hold an in-toto statement.');
}

/** Returns the statement only if a key in the keyring signed these very bytes. */
export function openEnvelope(envelope: Envelope, keyring: Keyring): { statement: Statement; signer: KeyId } {
  const signed = preAuthenticationEncoding(Buffer.from(envelope.payload, 'base64'));
  const named = ({ keyid }: { keyid: string }) => keyring.keys.has(keyid as KeyId);
  for (const signature of envelope.signatures) {
    // A key's id is only a hint: other tools leave it out, or have their own form of it.
    for (const [signer, key] of keyring.keys) {
      if (named(signature) && signer !== signature.keyid) continue;
      if (verify(null, signed, key, Buffer.from(signature.sig, 'base64')))
        return { statement: statementIn(envelope), signer };
    }
  }
  if (envelope.signatures.some(named))
    throw invalidReceipt('bad-signature', 'The signature does not match: the receipt was changed after it was signed.');
  const keyid = envelope.signatures[0]?.keyid;
  const message = keyid
    ? `The receipt was signed by key ${keyid}, which is not in ${keyring.source}.`
    : `No key in ${keyring.source} signed the receipt as it is.`;
  throw invalidReceipt('unknown-key', message, 'If you trust its owner, add their public key to that keyring.');
}

export function requireKind(statement: Statement, kind: string): void {
  if (statement.predicateType === predicateType(kind)) return;
  throw invalidReceipt('wrong-kind', `The receipt is of type ${statement.predicateType}, not ${predicateType(kind)}.`);
}

function preAuthenticationEncoding(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

function parseAs<S extends z.ZodMiniType>(schema: S, text: string, complaint: string): z.output<S> {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw invalidReceipt('malformed-receipt', complaint);
  }
}
