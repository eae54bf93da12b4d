import { expect, test } from 'vitest';
import { pauseAgent } from '../../src/agents/oversight/pauses.ts';
import { Rig, until } from '../support/rig.ts';
import { act, fenced, root, run, testServer, textModel } from './support.ts';

const BROKEN = root(act('A', 'return 1', { asserts: 'ASSERT $0xA == 2 OR RETRY(1)' }));
const mender = (script, more = '') => ({
  'assay.toml': `[agents.mender]\ncommand = ${JSON.stringify(['sh', '-c', script])}\n${more}`,
});
const repairOf = async (rig, ...flags) => (await run(rig, BROKEN, flags)).node.A.heal_log[0];
const unavailable = (words) => ({ outcome: 'unavailable', reason: expect.stringContaining(words) });
const answer = (code) => ({ content: fenced(code), usage: { input_tokens: 70, output_tokens: 30 } });

test('during a halt no model repairs, writes or audits', async () => {
  const rig = Rig.repo();
  const model = await textModel(fenced('return 2'));
  Object.assign(rig.env, model.anthropic);
  await rig.ok('halt', '--all');
  expect(await repairOf(rig)).toMatchObject(unavailable('HALTED'));
  expect((await rig.json('pipeline', 'gen', 'anything')).error.code).toBe('halted');
  expect((await rig.json('pipeline', 'audit')).report).toContain('There is none. HALTED');
  expect(model.requests).toEqual([]);
});

test('a halt ends an agent that is repairing', async () => {
  const server = await testServer();
  const rig = Rig.repo(mender(`curl -s ${server.url}; sleep 100`, `hosts = ["${server.host}"]\n`));
  const repair = repairOf(rig, '--agent', 'mender');
  await until(() => server.requests.length > 0);
  await rig.ok('halt');
  expect(await repair).toMatchObject(unavailable('HALTED'));
});

test('a paused agent neither repairs nor fills, until it is resumed', async () => {
  const rig = Rig.repo(mender("echo 'return 2' > node.py"));
  await rig.ok('module', 'new', 'm');
  pauseAgent(await rig.project(), 'mender', { kind: 'unavailable', cause: 'usage-limit', message: 'No quota.' });
  expect(await repairOf(rig, '--agent', 'mender')).toMatchObject(unavailable('is paused until'));
  expect((await rig.json('module', 'fill', 'm', '--agent', 'mender')).error.code).toBe('paused');
  await rig.ok('resume');
  expect((await repairOf(rig, '--agent', 'mender')).outcome).toBe('accepted');
});

test("repair, gen and audit spend from the day's budget, and stop once it is gone", async () => {
  const rig = Rig.repo({ 'assay.toml': '[limits]\nday_tokens = 300\n' });
  const model = await textModel(answer('return 2'), answer(BROKEN));
  Object.assign(rig.env, model.anthropic);
  expect((await repairOf(rig)).outcome).toBe('accepted');
  await rig.ok('pipeline', 'gen', 'anything');
  await rig.ok('pipeline', 'audit');
  expect((await rig.json('status')).spentToday).toMatchObject({ tokens: 300, unpricedTokens: 300 });
  expect(await repairOf(rig)).toMatchObject(unavailable('for 24 hours is spent'));
  expect((await rig.json('pipeline', 'gen', 'anything')).error.code).toBe('day-budget');
  expect(model.requests).toHaveLength(3);
});
