import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** A SHA-256 in lower-case hex. */
export type Digest = string & { readonly __brand: 'Digest' };

export function sha256(content: string | Uint8Array): Digest {
  return hash('sha256', content) as Digest;
}

/** RFC 8785 JSON: equal values give equal bytes. Undefined properties are left out. */
export function canonicalJson(value: unknown): string {
  // The package is CommonJS but declares a default export.
  return (canonicalize as unknown as (value: unknown) => string | undefined)(value) ?? 'null';
}

export function digestOf(value: unknown): Digest {
  return sha256(canonicalJson(value));
}

export function isDigest(text: string): text is Digest {
  return /^[0-9a-f]{64}$/.test(text);
}
