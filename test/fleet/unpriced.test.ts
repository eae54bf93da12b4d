import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { eventStream, scriptedModel } from '../support/model.ts';

const CALL = `curl -s --noproxy '*' -H content-type:application/json -d '{"model":"own","max_tokens":1,"messages":[{"role":"user","content":"Hi"}]}' "$ANTHROPIC_BASE_URL/v1/messages"`;
const CALLER = `[agents.caller]\nprovider = "anthropic"\ncommand = ${JSON.stringify(['sh', '-c', `${CALL}; ${CALL}; echo $$ > $(date +%N)`])}`;

async function fleetWith(more, script = {}) {
  const fleet = await Fleet.cheap({ top: 'examiner = false', more });
  const model = await scriptedModel(script);
  const wave = (env = {}) => fleet.start(['wave', '--lanes', '1'], { env: { ...model.env(fleet), ...env } }).done;
  return { fleet, model, wave };
}

test('tokens with no price are not shown as free, and the day has a budget of them', async () => {
  const { fleet, wave } = await fleetWith(`${CALLER}\n[limits]\nday_usd = 0.0015`);
  await fleet.add(Object.fromEntries(['a', 'b', 'c'].map((id) => [id, { run: ':', agent: 'caller' }])));
  expect((await wave()).stdout).toContain('3000 unpriced tokens for 24 hours is spent');
  expect(await fleet.states()).toEqual({ a: 'landed', b: 'queued', c: 'queued' });
  expect((await fleet.json('status')).spentToday).toEqual({ usd: 0, tokens: 3300, unpricedTokens: 3300 });
  expect((await fleet.ok('status')).stdout).toContain('Spent in 24 hours: 3,300 unpriced tokens.');
});

test("calls from Claude Code's lane that it did not price are shown beside those that it did", async () => {
  const { fleet, wave } = await fleetWith('[agents.claude]\nmodel = "claude-sonnet-4-5"', {
    commands: [`${CALL}; echo a > a.txt`],
  });
  await fleet.add({ t: { run: ':', agent: 'claude' } });
  expect((await wave()).stdout).toMatch(/landed as \w+, \$0\.01 \+ 1,100 unpriced tokens/);
  expect((await fleet.task('t')).usage).toMatchObject({ inputTokens: 3000, unpricedTokens: 1100 });
  expect((await fleet.json('status')).spentToday).toMatchObject({ tokens: 3300, unpricedTokens: 1100 });
});

test('Claude Code gives a price to a model that it does not know, so no token budget ends it', async () => {
  const { fleet, wave } = await fleetWith('[agents.claude]\nmodel = "made-up"\n[limits]\ntask_tokens = 3000', {
    commands: ['true', 'true', 'true', 'echo a > a.txt'],
  });
  await fleet.add({ t: { run: ':', agent: 'claude' } });
  await wave();
  expect(await fleet.task('t')).toMatchObject({ state: 'landed', usage: { inputTokens: 5000, unpricedTokens: 0 } });
});

test('an answer that gives no count is not free either', async () => {
  const { fleet, wave } = await fleetWith(CALLER, { refuse: () => eventStream({ type: 'a' }, { type: 'b' }) });
  await fleet.add({ t: { run: ':', agent: 'caller' } });
  await wave();
  expect((await fleet.task('t')).usage).toEqual({ inputTokens: 38, outputTokens: 4, unpricedTokens: 42 });
});

test('an agent that should give prices and gives none is ended at the token budget', async () => {
  const { fleet, model, wave } = await fleetWith('[limits]\ntask_tokens = 3000');
  const bin = fleet.folder('programs', { claude: `#!/bin/sh\nfor i in $(seq 30); do ${CALL}; done` });
  chmodSync(join(bin, 'claude'), 0o755);
  await fleet.add({ t: { run: ':', agent: 'claude' } });
  expect((await wave({ PATH: `${bin}:${fleet.env.PATH}` })).stdout).not.toContain('$0.00');
  expect(await fleet.task('t')).toMatchObject({ state: 'failed', why: 'Its budget of 3000 tokens is spent.' });
  expect(model.requests).toHaveLength(3);
});
