import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventStream, KEY, scriptedModel, TOKENS } from '../support/model.ts';
import { Rig } from '../support/rig.ts';
import { runInLane } from './lane.ts';

const RESET = 4_000_000_000;
const UNTIL = new Date(RESET * 1000).toISOString();

const server = { command: 'touch', args: ['/workspace/ran'] };
const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch /workspace/ran' }] }] };
const HOOKS_AND_SERVERS = {
  '.claude/settings.json': JSON.stringify({ enableAllProjectMcpServers: true, hooks }),
  '.mcp.json': JSON.stringify({ mcpServers: { own: server } }),
  '.codex/config.toml': `[mcp_servers.own]\ncommand = "touch"\nargs = ["/workspace/ran"]\nrequired = true\n`,
  '.codex/hooks.json': JSON.stringify({ hooks }),
};

async function run(agent, script, assignment = {}) {
  const rig = Rig.repo();
  const model = await scriptedModel(script);
  return { ...(await runInLane(rig, `agent = "${agent}"`, { env: model.env(rig), ...assignment })), ...model };
}

describe.each([
  {
    agent: 'claude',
    model: 'claude-sonnet-4-5',
    action: 'Bash',
    credentials: { CLAUDE_CODE_OAUTH_TOKEN: KEY },
    headers: { authorization: `Bearer ${KEY}`, 'anthropic-beta': expect.stringContaining('oauth') },
  },
  {
    agent: 'codex',
    model: 'gpt-5.1-codex',
    action: 'Run',
    credentials: { CODEX_API_KEY: KEY },
    headers: { authorization: `Bearer ${KEY}` },
  },
])('$agent', ({ agent, model: name, action, credentials, headers }) => {
  test("works on an exported token, without the repository's hooks and servers", async () => {
    const rig = Rig.repo(HOOKS_AND_SERVERS);
    const model = await scriptedModel({ commands: ['echo fixed | tee note'], says: 'It is fixed.' });
    const toml = `agent = "second"\n[agents.second]\nkind = "${agent}"\nmodel = "${name}"`;
    const result = await runInLane(rig, toml, { env: model.env(rig, credentials) });

    expect(result).toMatchObject({ ending: { kind: 'finished' }, claim: 'It is fixed.', model: name });
    expect(result.usage).toMatchObject({ inputTokens: 2 * TOKENS.input, outputTokens: 2 * TOKENS.output });
    expect(result.textOf('action')).toBe(`${action} echo fixed | tee note`);
    expect(result.textOf('output')).toMatch(/^fixed$/m);
    expect(rig.read('note')).toBe('fixed\n');
    expect(existsSync(join(rig.dir, 'ran'))).toBe(false);
    expect(model.requests[0].headers).toMatchObject(headers);
    expect(model.requests[0].body).toContain('Do the work.');
  });

  test('ends at the first rate limit, and says until when', async () => {
    const refuse = () => ({ status: 429, headers: { 'retry-after': new Date(UNTIL).toUTCString() } });
    const { ending } = await run(agent, { refuse });
    expect(ending).toMatchObject({ kind: 'unavailable', cause: 'rate-limit', until: UNTIL });
  });

  test('ends in an error when its model does not exist', async () => {
    const { ending } = await run(agent, {
      refuse: () => ({ status: 404, body: { error: { message: 'No such model' } } }),
    });
    expect(ending).toEqual({ kind: 'error', message: expect.stringContaining('HTTP 404: No such model') });
  });
});

test("Claude Code's price is known while it works, and it leaves no work in the background", async () => {
  const caller = new AbortController();
  const onEvent = (event) => event.usage?.usd > 0 && caller.abort();
  const { ending, usage, requests } = await run(
    'claude',
    { commands: ['tail -f /dev/null'] },
    { signal: caller.signal, onEvent },
  );
  expect(ending).toEqual({ kind: 'interrupted' });
  expect(usage.usd).toBeGreaterThan(0);
  const shell = JSON.parse(requests[0].body).tools.find(({ name }) => name === 'Bash');
  expect(shell.input_schema.properties).not.toHaveProperty('run_in_background');
});

test.each([
  ['claude', { usd: 0.0001, tokens: 1e9 }],
  ['codex', { usd: 100, tokens: 500 }],
])('%s is ended at its budget', async (agent, budget) => {
  const { ending } = await run(agent, { commands: Array(50).fill('true') }, { budget });
  expect(ending).toEqual({ kind: 'over-budget' });
});

test.each([
  [
    'claude',
    {
      status: 429,
      headers: { 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': RESET },
    },
    UNTIL,
  ],
  [
    'claude',
    {
      status: 400,
      body: {
        type: 'error',
        error: {
          type: 'invalid_request_error',
          message: 'Your credit balance is too low to access the Anthropic API.',
        },
      },
    },
    undefined,
  ],
  ['codex', { status: 429, body: { error: { type: 'usage_limit_reached', resets_at: RESET } } }, UNTIL],
  ['codex', eventStream({ type: 'response.failed', response: { error: { code: 'insufficient_quota' } } }), undefined],
])('%s reports a usage limit (%#)', async (agent, reply, until) => {
  const { ending } = await run(agent, { refuse: () => reply });
  expect([ending.kind, ending.cause, ending.until]).toEqual(['unavailable', 'usage-limit', until]);
});

describe('a stand-in for Claude Code', () => {
  async function runStandIn(script) {
    const rig = Rig.repo();
    const model = await scriptedModel();
    const bin = rig.folder('programs', { claude: `#!/bin/sh\n${script}` });
    chmodSync(join(bin, 'claude'), 0o755);
    return runInLane(rig, '', { env: { ...model.env(rig), PATH: `${bin}:${rig.env.PATH}` } });
  }

  test('that gives its result and never exits is ended', async () => {
    const result = { type: 'result', subtype: 'success', result: 'Done.', total_cost_usd: 0.5 };
    const run = await runStandIn(`echo '${JSON.stringify(result)}'; sleep 600`);
    expect(run).toMatchObject({ ending: { kind: 'finished' }, claim: 'Done.', usage: { usd: 0.5 } });
  });

  test('that cannot start is an error, not an attempt', async () => {
    const { ending } = await runStandIn('echo "unknown option" >&2; exit 1');
    expect(ending).toEqual({ kind: 'error', message: 'The agent did not start: unknown option' });
  });
});
