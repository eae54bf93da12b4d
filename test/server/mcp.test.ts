import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { addFunction, Fleet, script, source, testOf } from '../support/fleet.ts';
import { AGENT_PROGRAMS, KEY } from '../support/model.ts';
import { ASSAY, Rig, ROOT } from '../support/rig.ts';
import { oneNode } from './support.ts';

/** The SDK's own client. It reports any line on stdout that is not protocol, and that fails the test. */
async function connect(rig) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ASSAY, 'mcp'], cwd: rig.dir, env: rig.env }),
  );
  onTestFinished(async () => {
    await client.close();
    expect(errors).toEqual([]);
  });
  const raw = (name, input = {}, options = {}) =>
    client.callTool({ name, arguments: input }, undefined, { timeout: 170_000, ...options });
  return { client, raw, call: async (...args) => JSON.parse((await raw(...args)).content[0].text) };
}

test("the SDK's client checks, runs, inspects and audits a pipeline", async () => {
  const { client, call, raw } = await connect(new Rig());
  const { tools } = await client.listTools();
  const listed = tools.map(({ name }) => name);
  expect(tools.find(({ name }) => name === 'aether_execute').inputSchema.properties.code.description).toContain(
    'pipeline',
  );
  const documented = readFileSync(join(ROOT, 'docs/server.md'), 'utf8');
  expect(listed.toSorted()).toEqual([...new Set(documented.match(/\b(assay|aether)_[a-z_]+/g))].sort());
  expect(JSON.parse((await client.readResource({ uri: 'assay://grammar' })).contents[0].text).types).toContain('List');
  expect((await client.readResource({ uri: 'assay://guide' })).contents[0].text).toContain('std.proc.transform');

  expect(await call('aether_validate', { code: oneNode('return 1') })).toMatchObject({ valid: true, action_nodes: 1 });
  expect(await call('aether_validate', { code: 'nonsense' })).toMatchObject({ valid: false, code: 'invalid-pipeline' });
  const log = await call('aether_execute', { code: oneNode('print("not protocol"); return 6 * 7') });
  expect([log.ledger, log.trace[0].printed.trim()]).toEqual([{ $0xOUT: 42 }, 'not protocol']);
  expect(await call('aether_inspect', { execution_id: log.sys.execution_id })).toEqual(log);
  for (const execution_log of [log, JSON.stringify(log)]) {
    expect((await call('aether_audit', { execution_log })).report).toContain('1 completed');
  }
  expect(
    (await call('aether_execute', { code: oneNode('return 1', { safety: 'l4' }), safety_level: 'l4' })).trace[0].status,
  ).toBe('BLOCKED');
  const outside = await raw('assay_status');
  expect([outside.isError, JSON.parse(outside.content[0].text).code]).toEqual([true, 'no-repository']);
});

test('an agent works with tasks and receipts, sees no held-out detail, and cannot weaken its judge', async () => {
  const hidden = (name, input, expected) => testOf(name, input, expected).replace(`${name} of`, 'HIDDEN_TITLE');
  const fleet = await Fleet.create({ files: { 'heldout/hidden_file.test.js': hidden('same', 77123, 77123) } });
  const heldout = fleet.folder('held', { 'test/hidden_file2.test.js': hidden('twice', 5, 77124) });
  await fleet.assay('do', script(addFunction('twice')), '--heldout', heldout, '--attempts', '1');
  const SECRETS = /HIDDEN_TITLE|hidden_file|7712[34]|"heldout":\{/;
  expect(JSON.stringify(await fleet.task('t1'))).toContain('HIDDEN_TITLE');
  const { call, raw } = await connect(fleet);

  const shown = await call('assay_show_task', { id: 't1' });
  expect(shown.attempts[0].reasons.map(({ code }) => code)).toEqual(['heldout-failed']);
  expect(await call('assay_add_task', { prompt: 'Another', owns: ['src/**'] })).toMatchObject({
    id: 't2',
    state: 'queued',
  });
  for (const more of [
    { may_edit: ['**'] },
    { mayEdit: ['**'] },
    { proof: 'unchanged' },
    { tests: heldout },
    { heldout },
  ]) {
    const { isError, content } = await raw('assay_add_task', { prompt: 'Weaker', ...more });
    expect([isError, content[0].text]).toEqual([true, expect.stringContaining(Object.keys(more)[0])]);
  }
  const [listed, status] = [await call('assay_list_tasks'), await call('assay_status')];
  expect(listed.tasks.map(({ id }) => id)).toEqual(['t2', 't1']);
  expect(status).toMatchObject({ counts: { failed: 1, queued: 1 }, spentToday: { usd: 0 } });

  fleet.git('switch', '-q', '-c', 'work');
  fleet.commit({ 'src/same.js': source('same', 'Math.min(n, 9)') });
  expect(await call('assay_verify_receipt')).toMatchObject({ valid: false, code: 'no-receipt' });
  expect((await raw('assay_judge_commit', { base: 'HEAD^' })).isError).toBe(true);
  const steps = [];
  const refused = await call('assay_judge_commit', {}, { onprogress: ({ message }) => steps.push(message) });
  expect([refused.verdict, refused.reasons.map(({ code }) => code)]).toEqual(['refused', ['heldout-failed']]);
  expect(steps).toContain('checks');
  const unverified = await call('assay_verify_receipt');
  expect(unverified).toMatchObject({ valid: false, code: 'not-admitted' });
  expect(JSON.stringify([shown, listed, status, refused, unverified, steps])).not.toMatch(SECRETS);

  fleet.commit({ 'src/same.js': source('same', 'n + 0') });
  expect((await call('assay_judge_commit')).verdict).toBe('admitted');
  const verified = await call('assay_verify_receipt', { revision: 'work' });
  expect(verified).toMatchObject({ valid: true, predicate: { verdict: 'admitted' } });
  expect(verified.predicate).not.toHaveProperty('heldout');
});

test('an agent builds modules, and learns only that held-out cases failed', async () => {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/modules'), rig.dir, { recursive: true });
  const { call } = await connect(rig);
  expect((await call('assay_build_modules', { names: ['bump'] })).modules).toMatchObject([{ verdict: 'admitted' }]);
  const cases = 'heldout/bump/conformance.json';
  rig.write({ [cases]: rig.read(cases).replace(/("expect":[^}]*?")\d+\.\d+\.\d+/, '$177.12.3') });
  const built = await call('assay_build_modules', { names: ['bump'] });
  expect(built.modules[0].reasons.map(({ code }) => code)).toEqual(['heldout-failed']);
  expect(JSON.stringify(built)).not.toContain('77.12.3');
});

test('nothing but protocol reaches stdout, and the server ends with its input', async () => {
  const messages = [
    {
      id: 1,
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 't', version: '1' } },
    },
    { method: 'notifications/initialized' },
    {
      id: 2,
      method: 'tools/call',
      params: { name: 'aether_execute', arguments: { code: oneNode('print("noise"); raise Exception("loud")') } },
    },
    { id: 3, method: 'tools/call', params: { name: 'assay_approve_task', arguments: {} } },
  ];
  const input = `not json\n${messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\n')}\n`;
  const { code, stdout } = await new Rig().start(['mcp'], { input, env: { ASSAY_DEBUG: '1' } }).done;
  const replies = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSONRPCMessageSchema.parse(JSON.parse(line)));
  expect([code, replies.map(({ id }) => id).sort()]).toEqual([0, [1, 2, 3]]);
});

test('the lines in the docs add Assay to Claude Code and Codex, and the real Claude Code calls a tool', async () => {
  const rig = Rig.repo();
  const lines = blocksIn('docs/server.md', 'sh').find((block) => block.startsWith('claude'));
  const call = `node ${join(import.meta.dirname, 'claude-driver.mjs')} mcp__assay__assay_add_task '{"prompt": "Sent by Claude Code"}'`;
  rig.folder('scripts', { 'run.sh': `${lines}\ncodex mcp get assay\n${call}` });
  // The namespace has no network but its own loopback, where the model is.
  const { code, stdout, stderr } = await runInShell(
    rig,
    `bwrap --unshare-net --die-with-parent --dev-bind / / bash -e ${rig.base}/scripts/run.sh`,
    {
      PATH: `${rig.base}/bin:${AGENT_PROGRAMS}:${rig.env.PATH}`,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // Else on a slow machine its first turn would begin without the tools.
      MCP_CONNECTION_NONBLOCKING: '0',
      MCP_CONNECT_TIMEOUT_MS: '170000',
      MCP_TIMEOUT: '170000',
    },
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/command: assay\s+args: mcp/);
  expect(stdout).toMatch(/The tool said: .*queued/);
  expect((await rig.json('task', 'list')).tasks).toMatchObject([{ title: 'Sent by Claude Code' }]);
});
