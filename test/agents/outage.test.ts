import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Retries } from '../../src/agents/provider/retries.ts';
import { dial } from '../../src/sandbox/egress/dial.ts';
import { act, root, run } from '../pipeline/support.ts';
import { Fleet } from '../support/fleet.ts';
import { FULL } from '../support/full.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig } from '../support/rig.ts';
import { commandAgent, runInLane } from './lane.ts';

const CALL = 'curl -sN -d "{}" "$OPENAI_BASE_URL/chat/completions"';
const OVERLOADED = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
const FIVE_MINUTES = 300;

/** How many tries fit into so many seconds, when the provider names no time. */
function triesIn(seconds) {
  const retries = new Retries();
  let tries = 1;
  while (retries.nextWait(undefined, seconds)) tries++;
  return tries;
}

/** Runs a script against a provider that answers its nth call with `handle(response, n)`. */
async function runAgainst(handle, script, limits) {
  let calls = 0;
  const server = createServer((request, response) => request.resume().on('end', () => handle(response, calls++)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const toml = commandAgent(script, `base_url = "http://127.0.0.1:${server.address().port}"`);
  return runInLane(Rig.repo(), toml, { limits });
}

// TESTS=full takes the real five minutes. Otherwise as many calls fail, each with leave to try again at once.
test('a provider that fails for five minutes costs no attempt and no finished work', { timeout: 600_000 }, async () => {
  let failures = 0;
  let began = 0;
  const refuse = (index) => {
    if (index === 0) return undefined;
    began ||= Date.now();
    if (FULL ? Date.now() - began > FIVE_MINUTES * 1000 : failures > triesIn(FIVE_MINUTES)) return undefined;
    return { status: [529, 500, 429][failures++ % 3], headers: FULL ? {} : { 'retry-after': '0' }, body: OVERLOADED };
  };
  const fleet = await Fleet.cheap({
    top: 'examiner = false',
    more: FULL ? '[limits]\nminutes = 2\nidle_minutes = 1' : '',
  });
  const model = await scriptedModel({ commands: ['echo before >> note', 'echo after >> note'], refuse });
  Object.assign(fleet.env, model.env(fleet));
  const { stderr } = await fleet.ok(
    'do',
    'Write a note',
    '--agent',
    'claude',
    '--proof',
    'unchanged',
    '--attempts',
    '1',
  );
  expect(stderr).toContain('(HTTP 529: Overloaded). Assay waits, and tries again.');
  expect(stderr).not.toContain('Warning');
  expect(failures).toBeGreaterThan(10);
  expect(fleet.git('show', 'main:note')).toBe('before\nafter');
  expect(await fleet.task('t1')).toMatchObject({ state: 'landed', attemptsSpent: 0, attempts: [{ number: 1 }] });
});

test('waits double up to half a minute, and end at their limit', () => {
  const retries = new Retries();
  const waits = Array.from({ length: 8 }, () => retries.nextWait(undefined, 600));
  for (const [at, most] of [1, 2, 4, 8, 16, 30, 30, 30].entries())
    expect(Math.abs(waits[at] / most - 0.875)).toBeLessThanOrEqual(0.125);
  expect(retries.nextWait(new Date(Date.now() + 700_000).toISOString(), 600)).toBeUndefined();
  expect(triesIn(600)).toBeLessThan(35);
});

test('a dropped connection and a bare 429 are waited out, unseen by the agent', async () => {
  const replies = [(one) => one.end('first '), (one) => one.destroy(), (one) => one.writeHead(429).end('limit')];
  const run = await runAgainst(
    (response, at) => (replies[at] ?? ((one) => one.end('second')))(response),
    `${CALL}; ${CALL}`,
  );
  expect(run).toMatchObject({ ending: { kind: 'finished' }, claim: 'first second' });
});

test.each([
  ['breaks off', (response) => response.write('data: {}\n\n', () => response.socket.end()), {}, 'connection failed'],
  ['never comes', () => {}, { idleSeconds: 2 }, 'fell silent'],
])("an answer that %s is the provider's fault", async (_, handle, limits, words) => {
  const { ending } = await runAgainst(handle, CALL, limits);
  expect(ending).toMatchObject({ kind: 'unavailable', cause: 'outage', message: expect.stringContaining(words) });
});

test('neither a long streamed answer nor a wait for the provider is idle time', async () => {
  const handle = (response, at) => {
    if (at === 0) return response.writeHead(503, { 'retry-after': '3' }).end();
    let left = 30;
    const timer = setInterval(() => (left-- > 0 ? response.write('data: {}\n\n') : response.end()), 100);
    response.on('close', () => clearInterval(timer));
  };
  expect((await runAgainst(handle, `${CALL} > /dev/null`, { idleSeconds: 2 })).ending).toEqual({ kind: 'finished' });
});

test('`do` says that the agent stalled', async () => {
  const fleet = await Fleet.cheap({ more: '[limits]\nidle_minutes = 0.005' });
  const { stdout, stderr } = await fleet.assay('do', 'Wait\nRUN: sleep 600', '--attempts', '1');
  for (const text of [stdout, stderr]) expect(text).toContain('The agent stalled');
});

test("a plain model's failure is tried again, and its rate limit starts a pause", async () => {
  const refuse = (index) => ({
    status: index ? 429 : 529,
    headers: { 'retry-after': index ? '900' : '0' },
    body: OVERLOADED,
  });
  const model = await scriptedModel({ refuse });
  const rig = Rig.repo();
  Object.assign(rig.env, model.env(rig));
  expect((await rig.json('pipeline', 'gen', 'anything')).error.message).toContain('answered 429');
  const { node } = await run(rig, root(act('A', 'return 1', { asserts: 'ASSERT $0xA == 2 OR RETRY(1)' })));
  expect(node.A.heal_log[0].reason).toContain('is paused until');
  expect(model.requests).toHaveLength(2);
});

test('a spending cap in the middle of a task spends no attempt, and the work goes on from where it was', async () => {
  const message = 'You have reached your specified workspace API usage limits.';
  const cap = { status: 400, body: { error: { type: 'invalid_request_error', message } } };
  const model = await scriptedModel({ refuse: (index) => (index === 1 ? cap : undefined) });
  const ask = `curl -sf -o /dev/null --json '{"model": "m", "messages": []}' "$OPENAI_BASE_URL/chat/completions"`;
  const more = `[agents.mine]\nprovider = "openai"\ncommand = ${JSON.stringify(['sh', '-c', `${ask}; echo step >> note; ${ask}`])}`;
  const fleet = await Fleet.cheap({ top: 'examiner = false', more });
  Object.assign(fleet.env, model.env(fleet));
  const { stdout } = await fleet.assay('do', 'Note', '--agent', 'mine', '--proof', 'unchanged', '--attempts', '1');
  expect(stdout).toContain('has reached its usage limit');
  await fleet.ok('resume');
  await fleet.ok('wave');
  expect(fleet.read('note')).toBe('step\nstep\n');
});

test('a cached token counts as a tenth toward a budget of tokens', async () => {
  const usage = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 900 }, completion_tokens: 10 };
  const run = await runAgainst((response) => response.end(JSON.stringify({ usage })), `${CALL}; ${CALL}`);
  expect(run.usage).toEqual({ inputTokens: 2000, outputTokens: 20, unpricedTokens: 2 * (100 + 90 + 10) });
});

test('a call that its agent gave up during a wait opens no connection', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const destination = { host: '127.0.0.1', port: server.address().port, secure: false };
  const first = once(server, 'connection');
  await expect(dial(destination, AbortSignal.abort())).rejects.toThrow();
  const { localPort } = await dial(destination, new AbortController().signal);
  expect((await first)[0].remotePort).toBe(localPort);
});
