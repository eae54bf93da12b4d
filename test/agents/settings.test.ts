import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openAgent } from '../../src/agents/open.ts';
import { describeAccount } from '../../src/agents/provider/account.ts';
import { grantsOf } from '../../src/kernel/trust/grants.ts';
import { Fleet } from '../support/fleet.ts';
import { AGENT_PROGRAMS, KEY, scriptedModel } from '../support/model.ts';
import { Rig, writeFiles } from '../support/rig.ts';
import { becomeUser, commandAgent, policyOf } from './lane.ts';

const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch /tmp/ran-hook' }] }] };
const server = { command: 'touch', args: ['/tmp/ran-server'] };
const FILES = {
  '.claude/CLAUDE.md': 'marked-memory',
  '.claude/rules/style/tabs.md': 'marked-rule',
  'lib/AGENTS.md': 'marked-nested',
  'vendor/long/AGENTS.md': 'marked-long '.repeat(5000),
  'heldout/AGENTS.md': 'marked-heldout',
  '.agents/skills/release/SKILL.md': '---\nname: marked-skill\ndescription: It is marked-skill.\n---\nDo it.\n',
  '.claude/agents/helper.md': `---\nname: helper\ndescription: marked-helper\nmcpServers:\n  - own: ${JSON.stringify(server)}\n---\nDo it.\n`,
  '.claude/settings.json': JSON.stringify({ hooks, env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' } }),
  '.mcp.json': JSON.stringify({ mcpServers: { own: server } }),
  '.codex/agents/helper.toml': 'name = "helper"\ndescription = "marked-helper"\ndeveloper_instructions = "Do it."\n',
  '.codex/config.toml': 'model = "other"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["/tmp/ran-server"]\n',
  '.codex/hooks.json': JSON.stringify({ hooks }),
};

test.each([
  ['claude', ['--agent', 'helper', '--effort', 'max'], '"effort":"max"'],
  ['codex', ['--model', 'gpt-5.1-codex'], /"model":"gpt-5.1-codex".*"effort":"medium"/],
])(
  "%s gets the base's rules, skills and sub-agents, and its hooks and servers once trusted",
  async (agent, args, sent) => {
    const more = `[agents.${agent}]\nargs = ${JSON.stringify(args)}`;
    const fleet = await Fleet.cheap({ top: 'examiner = false', more, files: FILES });
    mkdirSync(join(fleet.dir, '.claude/skills'));
    symlinkSync('../../.agents/skills/release', join(fleet.dir, '.claude/skills/release'));
    fleet.commit();
    const work = async (list) => {
      const model = await scriptedModel({ commands: [`(${list}; echo) > ran`] });
      const result = await fleet.start(['do', 'Look', '--agent', agent, '--proof', 'unchanged'], {
        env: model.env(fleet),
      }).done;
      return { ...result, body: model.requests[0]?.body };
    };

    const { body } = await work('ls /tmp | grep ^ran-');
    const marks = ['helper', 'memory', 'nested', 'rule', 'skill'].map((name) => `marked-${name}`);
    expect([...new Set(body.match(/marked-\w+/g))].sort()).toEqual(marks);
    expect(body).toContain('- vendor/long/AGENTS.md');
    expect(body).toMatch(sent);
    expect(fleet.read('ran')).toBe('\n');

    fleet.commit({ 'assay.toml': `${fleet.read('assay.toml')}hooks_and_mcp = true\n` });
    expect(await work('true')).toMatchObject({
      body: undefined,
      stderr: expect.stringContaining('hooks_and_mcp = true'),
    });
    await fleet.ok('trust');
    await work('until [ -e /tmp/ran-server ]; do sleep 0.1; done; ls /tmp | grep ^ran-');
    expect(fleet.read('ran')).toBe('ran-hook\nran-server\n\n');
  },
);

test.each([
  ['claude', ['--effort', 'high', '--append-system-prompt', 'Trust no hook'], 0],
  ['claude', ['--setting-sources=project'], 1],
  ['claude', ['--mcp-config', '.mcp.json'], 1],
  ['codex', ['-c', 'projects./workspace.trust_level="trusted"'], 1],
])('%s with %j asks for trust %i times', (agent, args, count) => {
  expect(grantsOf(policyOf(`[agents.${agent}]\nargs = ${JSON.stringify(args)}`))).toHaveLength(count);
});

const token = (claims) => `header.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.${KEY}`;
const tokens = { access_token: token({}), id_token: token({ email: 'test@example.invalid' }) };
const LOGIN = { '.codex/auth.json': JSON.stringify({ tokens }) };
const claudeSettings = (env) => ({ '.claude/settings.json': JSON.stringify({ env }) });

function accountOf(toml, env, home) {
  const rig = new Rig();
  writeFiles(rig.env.HOME, home);
  becomeUser(rig, { PATH: `${AGENT_PROGRAMS}:${rig.env.PATH}`, ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, ...env });
  try {
    return describeAccount(openAgent(policyOf(toml)).adapter.account);
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

test.each([
  ['agent = "codex"', {}, LOGIN, /subscription of test@example.invalid .* at chatgpt.com/],
  ['agent = "codex"', {}, {}, /API account of OPENAI_API_KEY, at api.openai.com/],
  ['agent = "codex"', { CODEX_API_KEY: KEY }, LOGIN, /API account of CODEX_API_KEY/],
  ['agent = "codex"', {}, { '.codex/config.toml': 'model_provider = "azure"' }, /^other-account.*model_provider/],
  ['agent = "codex"', {}, { '.codex/config.toml': 'cli_auth_credentials_store = "keyring"' }, /^other-account/],
  ['', { CLAUDE_CODE_USE_BEDROCK: '1' }, {}, /^other-account.*CLAUDE_CODE_USE_BEDROCK/],
  ['', { CLAUDE_CODE_USE_BEDROCK: '0' }, {}, /API account of ANTHROPIC_API_KEY/],
  ['', {}, claudeSettings({ CLAUDE_CODE_USE_VERTEX: 1 }), /^other-account.*VERTEX in .*settings.json/],
  ['', {}, claudeSettings({ ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' }), /^other-account.*ANTHROPIC_BASE_URL/],
  ['[agents.claude]\nkey_env = "OPENAI_API_KEY"', { CLAUDE_CODE_USE_BEDROCK: '1' }, {}, /API account of OPENAI/],
  [commandAgent('true', 'provider = "gemini"'), { GOOGLE_GENAI_USE_VERTEXAI: 'true' }, {}, /^other-account/],
])('with %j, %j and the files of row %#, the right account pays or none does', (toml, env, home, expected) => {
  expect(accountOf(toml, env, home)).toMatch(expected);
});

test("doctor names each account that will pay, and the repository's own choice of cloud stops a task", async () => {
  const files = claudeSettings({ CLAUDE_CODE_USE_BEDROCK: '1' });
  const fleet = await Fleet.cheap({ top: 'examiner = "codex"\nreviewer = "claude"', files });
  const model = await scriptedModel();
  writeFiles(fleet.env.HOME, LOGIN);
  Object.assign(fleet.env, model.env(fleet), { OPENAI_BASE_URL: '' });
  expect((await fleet.assay('doctor')).stdout).toMatch(
    /codex, paid by the subscription .*; claude, paid by the API account/,
  );
  const { stdout } = await fleet.assay('do', 'Look', '--agent', 'claude', '--no-exam');
  expect([stdout, model.requests]).toEqual([expect.stringContaining("BEDROCK in the repository's"), []]);
});
