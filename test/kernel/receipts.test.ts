import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signCommit } from '../../src/kernel/receipts/commit.ts';
import { Fleet, policy } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

/** A landed task, and a stranger with a clone of it and no key of their own. */
async function landedAndCloned() {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'echo a > a.txt' });
  await fleet.ok('wave');
  const stranger = new Rig();
  stranger.git('clone', '-q', fleet.dir, '.');
  stranger.git('fetch', '-q', 'origin', 'refs/notes/assay:refs/notes/assay');
  return { fleet, stranger, envelope: JSON.parse(stranger.git('notes', '--ref=assay', 'show', 'HEAD')) };
}

const failure = async (rig, ...args) => {
  const { code, stdout } = await rig.assay('receipt', 'verify', ...args, '--json');
  return [code, JSON.parse(stdout).error?.code];
};

test('a receipt verifies in another clone, and with openssl alone', async () => {
  const { stranger, envelope } = await landedAndCloned();
  expect((await stranger.ok('receipt', 'verify', 'HEAD')).stdout).toMatch(
    /^Valid: commit \w{8}, signed by key \w{16} from main:\.assay\/keys/,
  );
  expect((await stranger.ok('receipt', 'show', 'HEAD')).stdout).toMatch(/held-out +none/);

  const payload = Buffer.from(envelope.payload, 'base64');
  const signed = Buffer.concat([Buffer.from(`DSSEv1 28 application/vnd.in-toto+json ${payload.length} `), payload]);
  const cwd = stranger.folder('openssl', { signed, sig: Buffer.from(envelope.signatures[0].sig, 'base64') });
  const key = join(stranger.dir, `.assay/keys/${envelope.signatures[0].keyid}.pub`);
  const args = ['pkeyutl', '-verify', '-pubin', '-inkey', key, '-rawin', '-in', 'signed', '-sigfile', 'sig'];
  expect(execFileSync('openssl', args, { cwd, encoding: 'utf8' })).toContain('Signature Verified Successfully');
  expect(JSON.parse(payload)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [
      { digest: { gitCommit: stranger.git('rev-parse', 'HEAD'), gitTree: stranger.git('rev-parse', 'HEAD^{tree}') } },
    ],
  });
});

test('a changed tree, a changed payload, an unknown key and no receipt each fail in their own way', async () => {
  const { stranger, envelope } = await landedAndCloned();
  const attach = (receipt) => stranger.git('notes', '--ref=assay', 'add', '-f', '-m', JSON.stringify(receipt), 'HEAD');

  const other = new Rig();
  await other.ok('key', 'new');
  expect(await failure(stranger, 'HEAD', '--keyring', join(other.env.ASSAY_HOME, 'config/keys'))).toEqual([
    1,
    'unknown-key',
  ]);

  attach({
    ...envelope,
    payload: Buffer.from(
      Buffer.from(envelope.payload, 'base64').toString().replace('"task":"t"', '"task":"u"'),
    ).toString('base64'),
  });
  expect(await failure(stranger, 'HEAD')).toEqual([1, 'bad-signature']);
  attach({ not: 'an envelope' });
  expect(await failure(stranger, 'HEAD')).toEqual([1, 'malformed-receipt']);

  stranger.commit({ 'a.txt': 'changed' });
  expect(await failure(stranger, 'HEAD')).toEqual([1, 'no-receipt']);
  attach(envelope);
  expect(await failure(stranger, 'HEAD')).toEqual([1, 'tree-mismatch']);
});

test('a branch cannot bring its own key, nor name itself as the target', async () => {
  const { fleet, stranger } = await landedAndCloned();
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  stranger.git('switch', '-q', '-c', 'mine');
  await stranger.ok('key', 'new');
  const commit = stranger.commit({ 'assay.toml': policy({ top: 'target = "mine"' }) });
  await signCommit(await stranger.project(), commit, predicate);
  expect(await failure(stranger, 'HEAD')).toEqual([1, 'unknown-key']);
  await stranger.ok('receipt', 'verify', 'HEAD', '--keyring', '.assay/keys');
});

test.each([
  ['check-missing', { checks: [] }],
  ['policy-mismatch', { policy: '0'.repeat(64) }],
  ['not-admitted', { verdict: 'refused' }],
])('a genuine signature does not save a receipt with %s', async (code, change) => {
  const { fleet } = await landedAndCloned();
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  await signCommit(await fleet.project(), fleet.commit({ 'b.txt': 'b' }), { ...predicate, ...change });
  expect(await failure(fleet, 'HEAD')).toEqual([1, code]);
});

test('a signed file verifies with either line end, and not once it is changed or moved', async () => {
  const fleet = await Fleet.cheap({ files: { 'report.md': 'one\ntwo\n' } });
  expect(await fleet.json('receipt', 'sign', 'report.md')).toMatchObject({ path: 'report.md', version: 1 });
  await fleet.write({ 'report.md': 'one\r\ntwo\r\n' }).ok('receipt', 'verify', 'report.md.receipt.json');

  fleet.write({ 'copy.md': 'one\ntwo\n', 'copy.md.receipt.json': fleet.read('report.md.receipt.json') });
  expect(await failure(fleet, 'copy.md')).toEqual([1, 'path-mismatch']);
  await fleet.ok('receipt', 'verify', 'report.md.receipt.json', '--subject', 'copy.md');

  fleet.write({ 'report.md': 'one\nthree\n' });
  expect(await failure(fleet, 'report.md')).toEqual([1, 'subject-mismatch']);
  expect((await fleet.json('receipt', 'sign', 'report.md')).version).toBe(2);
});

test('keys are private, and a new one keeps the old', async () => {
  const fleet = await Fleet.cheap();
  const { id } = await fleet.json('key', 'new');
  const folder = join(fleet.env.ASSAY_HOME, 'config/keys');
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600, 0o600]);
  expect((await fleet.json('key', 'list')).keys).toMatchObject([
    { id, yours: true, inKeyring: true },
    { yours: false, inKeyring: true },
  ]);
});
