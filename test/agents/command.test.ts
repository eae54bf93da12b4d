import { describe, expect, test } from 'vitest';
import { openAgent } from '../../src/agents/open.ts';
import { KEY, scriptedModel, TOKENS } from '../support/model.ts';
import { Rig } from '../support/rig.ts';
import { becomeUser, commandAgent, policyOf, runInLane } from './lane.ts';

const CALL = `curl -s "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" \
-d '{"model": "small", "messages": [{"role": "user", "content": "Hello"}]}'`;

async function runCalling(script, options, assignment = {}) {
  const rig = Rig.repo();
  const model = await scriptedModel(options);
  const run = await runInLane(rig, commandAgent(script, 'provider = "openai"'), { env: model.env(rig), ...assignment });
  return { ...run, requests: model.requests };
}

describe('a command', () => {
  test('reads the brief to its end, and what it prints last is its claim', async () => {
    const rig = Rig.repo();
    const run = await runInLane(rig, commandAgent('cat > brief; echo aside >&2; printf "\\033[1mAll\\033[0m done"'));
    expect(rig.read('brief')).toBe('Do the work.');
    expect(run).toMatchObject({ ending: { kind: 'finished' }, claim: 'All done' });
    expect(run.textOf('output')).toContain('aside');
  });

  test('cannot pause the fleet by printing a limit', async () => {
    const lie = `echo '{"type": "result", "is_error": true, "api_error_status": 429}'; echo 429 usage limit >&2; exit 3`;
    const { ending } = await runInLane(Rig.repo(), commandAgent(lie));
    expect(ending).toEqual({ kind: 'finished', note: 'The agent exited with code 3.' });
  });

  test('is ended when it goes quiet', async () => {
    const { ending } = await runInLane(Rig.repo(), commandAgent('sleep 600'), { limits: { idleSeconds: 0.2 } });
    expect(ending).toEqual({ kind: 'stalled' });
  });

  test("is ended by the caller's signal", async () => {
    const caller = new AbortController();
    const options = { signal: caller.signal, onEvent: () => caller.abort() };
    const { ending } = await runInLane(Rig.repo(), commandAgent('echo started; sleep 600'), options);
    expect(ending).toEqual({ kind: 'interrupted' });
  });

  test('gets only the variables that the policy names, and they are redacted', async () => {
    const rig = Rig.repo();
    const env = { TOKEN: KEY, PEM: 'first-line-of-it\nsecond-line-of-it', LEVEL: '1', OTHER: 'not-handed-over' };
    const script = 'env > seen; echo "$TOKEN $LEVEL"; echo "$PEM" >&2; printf %s "$TOKEN" | base64';
    const toml = commandAgent(script, 'env = ["TOKEN", "PEM", "LEVEL"]');
    const run = await runInLane(rig, toml, { env });
    expect(rig.read('seen')).toContain(`TOKEN=${KEY}`);
    expect(rig.read('seen')).not.toContain(env.OTHER);
    expect(run.claim).toBe('[redacted] 1\n[redacted]');
    expect(run.textOf('output')).not.toMatch(/made-up|line-of-it/);
    expect(openAgent(policyOf(toml)).credentials()).toEqual([KEY, ...env.PEM.split('\n')]);
  });
});

describe('a command with a provider', () => {
  test('has the key added for it, and its tokens counted', async () => {
    const run = await runCalling(`${CALL}; ${CALL}; env`);
    expect(run.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
    expect(run).toMatchObject({
      model: 'small',
      usage: { inputTokens: 2 * TOKENS.input, outputTokens: 2 * TOKENS.output },
    });
    expect(run.claim).not.toContain('[redacted]');
  });

  test('cannot use the key for anything but a model', async () => {
    const ask = (method, path) => `curl -s -w "%{http_code} " -X ${method} "$OPENAI_BASE_URL/${path}"`;
    const asked = [ask('GET', 'files'), ask('GET', 'chat/completions'), ask('DELETE', 'models/tuned')];
    const run = await runCalling(asked.join('; '));
    expect([run.claim, run.requests]).toEqual(['404 404 404', []]);
  });

  test('is ended at its budget of tokens', async () => {
    const run = await runCalling(`${CALL}; ${CALL}; sleep 600`, {}, { budget: { usd: 1, tokens: 2000 } });
    expect(run).toMatchObject({ ending: { kind: 'over-budget' }, usage: { inputTokens: 2000 } });
  });

  test('is not started when its budget is already spent', async () => {
    const run = await runCalling(CALL, {}, { budget: { tokens: -1 } });
    expect([run.ending, run.requests]).toEqual([{ kind: 'over-budget' }, []]);
  });

  test('may wait out a short rate limit once it has begun, but not a long one', async () => {
    const limit = (seconds) => (index) =>
      index === 1 ? { status: 429, headers: { 'retry-after': seconds } } : undefined;
    const short = await runCalling(`${CALL}; ${CALL}; ${CALL}`, { refuse: limit('1') });
    expect(short.ending).toEqual({ kind: 'finished' });
    const long = await runCalling(`${CALL}; ${CALL}; sleep 600`, { refuse: limit('900') });
    expect(long.ending).toMatchObject({ kind: 'unavailable', cause: 'rate-limit' });
  });

  test('is judged after a bad request of its own making', async () => {
    const { ending } = await runCalling(`${CALL}; ${CALL}; exit 1`, {
      refuse: (index) => (index ? { status: 400 } : undefined),
    });
    expect(ending.kind).toBe('finished');
  });

  test('is ended when the provider fails for long, and the key that it echoes is redacted', async () => {
    const refuse = () => ({
      status: 500,
      headers: { 'retry-after': '900' },
      body: { error: { message: `Broken for ${KEY}` } },
    });
    const { ending } = await runCalling(`${CALL}; ${CALL}; ${CALL}; sleep 600`, { refuse });
    expect(ending).toMatchObject({
      cause: 'outage',
      message: expect.stringContaining('HTTP 500: Broken for [redacted]'),
    });
  });

  test("reaches the user's own server without a key", async () => {
    const model = await scriptedModel();
    await runInLane(Rig.repo(), commandAgent(CALL, `base_url = "${model.url}/v1"`));
    expect(model.requests.map(({ path, headers }) => [path, headers.authorization])).toEqual([
      ['/v1/chat/completions', undefined],
    ]);
  });
});

describe('before anything runs', () => {
  test.each([
    ['agent = "cladue"', {}, 'unknown-agent', 'Did you mean "claude"?'],
    ['agent = "constructor"', {}, 'unknown-agent', '[agents.constructor]'],
    ['agent = "mine"\n[agents.mine]\nmodel = "m"', {}, 'unknown-agent', '`command`'],
    ['agent = "claude"', { PATH: '/nowhere' }, 'agent-missing', 'npm install -g @anthropic-ai/claude-code'],
    [commandAgent('no-such-agent --go'), {}, 'agent-missing', 'Install it'],
    [commandAgent('true', 'env = ["TOKEN"]'), {}, 'no-credential', 'Set it'],
    [commandAgent('true', 'provider = "gemini"'), {}, 'no-credential', 'Set GEMINI_API_KEY.'],
    [commandAgent('true', 'key_env = "MY_KEY"'), { OPENAI_API_KEY: KEY }, 'no-credential', 'Set MY_KEY.'],
    [commandAgent('true', 'provider = "openai"'), { OPENAI_API_KEY: '“key”' }, 'no-credential', 'Copy the key again'],
  ])('%j fails with its fix', (toml, env, code, hint) => {
    becomeUser(new Rig(), env);
    expect(() => openAgent(policyOf(toml))).toThrow(
      expect.objectContaining({ code, hint: expect.stringContaining(hint) }),
    );
  });

  test.each(['exit 1', 'cd src', './agent.sh', 'missing || true'])('the script %j is let through', (script) => {
    becomeUser(new Rig());
    expect(openAgent(policyOf(commandAgent(script))).name).toBe('mine');
  });
});
