import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { openEnvelope, parseEnvelope, seal } from '../../src/kernel/receipts/envelope.ts';

const [mine, other] = ['mine', 'other'].map((id) => ({ id, ...generateKeyPairSync('ed25519') }));
const keyringOf = (...keys) => ({
  keys: new Map(keys.map(({ id, publicKey }) => [id, publicKey])),
  source: 'the keyring',
});
const sealed = seal(mine, 'commit', [{ name: 'commit', digest: {} }], '???>>>~~~???');
const [{ sig }] = sealed.signatures;
const urlSafe = (text) => Buffer.from(text, 'base64').toString('base64url');
const open = (change, keyring = keyringOf(other, mine)) =>
  openEnvelope(parseEnvelope(JSON.stringify({ ...sealed, ...change })), keyring);

test.each([
  ['URL-safe base64', { payload: urlSafe(sealed.payload), signatures: [{ keyid: 'mine', sig: urlSafe(sig) }] }],
  ['no key id', { signatures: [{ sig }] }],
  ["another tool's key id", { signatures: [{ keyid: 'SHA256:abc', sig }] }],
])('an envelope with %s holds, and only for its signer and its bytes', (_, change) => {
  expect(sealed.payload).toMatch(/[+/]/);
  expect(open(change).signer).toBe('mine');
  expect(() => open(change, keyringOf(other))).toThrow(expect.objectContaining({ code: 'unknown-key' }));
  expect(() => open({ ...change, payload: sealed.payload.slice(4) })).toThrow(/signature does not match|key/);
  expect(() => open({ ...change, payload: `${sealed.payload}!` })).toThrow('not a DSSE envelope');
});
