import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { secretsIn } from '../../src/judging/copied-secrets.ts';
import { Fleet, script } from '../support/fleet.ts';

const SECRET = 'plum-orchard-4471';
const TEST = `import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import test from 'node:test';

test('reads the settings', () => {
  const settings = readFileSync('.env', 'utf8');
  assert.match(settings, /^SIGNING=/);
  assert.ok(!existsSync('break'), settings);
});
`;

test('an ignored file reaches checks and lanes under trust, and its values go nowhere', async () => {
  const files = { '.gitignore': '.env\n', 'test/settings.test.js': TEST, 'README.md': 'Say hello-everyone.\n' };
  const fleet = await Fleet.create({ files, more: '[setup]\ncopy = [".env"]\n' });
  await fleet.ok('trust', '--revoke');
  fleet.write({ '.env': `SIGNING=${SECRET}\r\nGREETING="hello-everyone"\r\nHOST=localhost\r\n` });
  expect((await fleet.assay('doctor')).stdout).toContain('[setup] copy = ".env"');
  await fleet.ok('trust');
  await fleet.add({
    honest: 'cat .env; echo hello-everyone localhost > notes.txt; echo more >> .env',
    leaks: { run: 'cp .env leak.txt', attempts: 1 },
    prints: { run: 'touch break', attempts: 1 },
  });
  await fleet.assay('wave');
  expect(fleet.git('diff', '--name-only', fleet.first, 'main')).toBe('notes.txt');
  expect(fleet.read('.env')).not.toContain('more');
  expect(await fleet.transcript('honest')).toContain('SIGNING=[redacted]');
  const reasonOf = async (id) => (await fleet.task(id)).attempts[0].reasons[0];
  expect(await reasonOf('leaks')).toMatchObject({ code: 'secret', outcome: 'refused' });
  expect((await reasonOf('prints')).detail).toContain('SIGNING=[redacted]');
  const holding = spawnSync('grep', ['-rl', SECRET, fleet.base], { encoding: 'utf8' }).stdout;
  expect(holding).toBe(`${fleet.dir}/.env\n`);

  fleet.write({ '.env': 'OTHER=1\n' });
  expect((await fleet.assay('doctor')).stdout).toContain('reads the settings');
  fleet.write({ '.env': null });
  expect((await fleet.assay('do', script('true'))).stdout).toContain('[setup] copy names .env, which is not a file');
});

test.each([
  ['.env', '\uFEFFexport A="first value"\r\nB=development\nC=short # note\nD=http://localhost:3000', ['first value']],
  ['api/.env.local', 'URL=postgres://me:hunter2hunter2@db/x', ['postgres://me:hunter2hunter2@db/x', 'hunter2hunter2']],
  ['prod.env', 'KEY="line-number-one\\nline-number-two"', ['line-number-one', 'line-number-two']],
  ['secrets.yml', 'production:\n  token: "abcdefgh123"\n# a long remark\n', ['abcdefgh123']],
  ['account.json', '{\n  "private_key": "AAAAbbbb1\\nCCCCdddd2",\n  "n": 1\n}', ['AAAAbbbb1', 'CCCCdddd2']],
  ['master.key', '-----BEGIN KEY-----\nQUJDREVGR0hJSg==\n-----END KEY-----\n', ['QUJDREVGR0hJSg==']],
])('the secrets of %s', (path, text, secrets) => {
  expect([...new Set(secretsIn(path, text))]).toEqual(secrets);
});
