import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { scriptedModel } from '../support/model.ts';

const ENDLESS = Array.from({ length: 40 }, (_, index) => `echo ${index} >> broken`);

async function wave(limits, model, tasks) {
  const fleet = await Fleet.cheap({ run: '! test -e broken', top: 'examiner = false', more: `[limits]\n${limits}` });
  const env = (await scriptedModel(model)).env(fleet);
  await fleet.add(
    Object.fromEntries(Object.entries(tasks).map(([id, agent]) => [id, { run: `echo x > ${id}.txt`, agent }])),
  );
  const run = (...args) => fleet.start(['wave', ...args], { env }).done;
  return { fleet, run };
}

test.each([
  ['money', 'task_usd = 0.01', 'claude', 'Its budget of $0.01 is spent.'],
  ['tokens', 'task_tokens = 2000', 'codex', 'Its budget of 2000 tokens is spent.'],
])('a task ends at its budget of %s', async (_, limits, agent, why) => {
  const { fleet, run } = await wave(limits, { commands: ENDLESS }, { t: agent });
  await run();
  expect(await fleet.task('t')).toMatchObject({
    state: 'failed',
    why,
    attempts: [{ ending: { kind: 'over-budget' } }],
  });
});

test("the day's budget cuts a lane short and starts no other", async () => {
  const { fleet, run } = await wave('day_usd = 0.01', { commands: ENDLESS }, { a: 'claude', b: 'claude' });
  expect(await run('--lanes', '1')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('for 24 hours is spent'),
  });
  expect(await fleet.task('a')).toMatchObject({ state: 'queued', attemptsSpent: 0 });
  expect(await fleet.events('task.started')).toHaveLength(1);
  expect((await fleet.json('status')).spentToday.usd).toBeGreaterThanOrEqual(0.01);
});

test("a 429 pauses that agent's lanes once, says until when and spends no attempt, while other agents go on", async () => {
  const refuse = () => ({ status: 429, headers: { 'retry-after': '3600' } });
  const { fleet, run } = await wave('', { refuse }, { a: 'codex', b: 'codex', c: 'puppet' });
  expect(await run()).toMatchObject({ code: 1, stdout: expect.stringMatching(/Agent codex is paused until \d{4}-/) });
  expect(await fleet.states()).toEqual({ a: 'queued', b: 'queued', c: 'landed' });
  expect((await fleet.task('a')).attempts).toEqual([]);
  await run();
  expect(await fleet.events('agent.paused')).toHaveLength(1);
  await fleet.ok('resume');
  expect((await fleet.json('status')).pauses).toEqual([]);
});

test('an agent that only prints about a rate limit pauses nothing', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'echo "429 Too Many Requests: usage limit reached"; echo a > a.txt' });
  await fleet.ok('wave');
  expect(await fleet.events('agent.paused')).toEqual([]);
});
