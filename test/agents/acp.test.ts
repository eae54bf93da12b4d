import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Conversation } from '../../src/agents/acp/conversation.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig } from '../support/rig.ts';
import { commandAgent, policyOf, runInLane } from './lane.ts';

test("Gemini CLI's messages, tool calls and their output make a transcript", async () => {
  const rig = Rig.repo();
  const model = await scriptedModel({
    commands: ['echo fixed | tee note'],
    says: 'It is fixed, and that took one command.',
  });
  const settings =
    'kind = "acp"\ncommand = ["gemini"]\nargs = ["--acp"]\nprovider = "gemini"\nmodel = "gemini-2.5-pro"';
  const run = await runInLane(rig, `agent = "mine"\n[agents.mine]\n${settings}`, { env: model.env(rig) });
  expect(run).toMatchObject({ ending: { kind: 'finished' }, claim: 'It is fixed, and that took one command.' });
  const action = run.events.find(({ kind }) => kind === 'action');
  expect(action.text).toMatch(/^Run echo fixed \| tee note/);
  expect(run.events).toContainEqual({ kind: 'output', call: action.call, text: expect.stringContaining('fixed') });
  expect(rig.read('note')).toBe('fixed\n');
  expect(model.requests.at(-1).path).toContain('gemini-2.5-pro');
});

test('a program that does not speak the protocol is an error, not an attempt', async () => {
  const { ending } = await runInLane(Rig.repo(), commandAgent('echo "Unknown option"', 'kind = "acp"'));
  expect(ending).toEqual({ kind: 'error', message: 'The agent did not start: Unknown option' });
  expect(() => policyOf('[agents.mine]\nkind = "acp"')).toThrow('needs the command');
});

function converse() {
  const sent = [];
  const input = { on: () => input, write: (line) => sent.push(JSON.parse(line)), end() {} };
  const conversation = new Conversation('Do it.', undefined);
  conversation.begin(input);
  const hear = (message) => conversation.readLine(JSON.stringify({ jsonrpc: '2.0', ...message }));
  return { sent, hear, reply: (message) => hear({ id: sent.findLast(({ method }) => method).id, ...message }) };
}

test('it logs in by key when asked, gives no file of the machine, and knows a turn that was cut short', () => {
  const { sent, hear, reply } = converse();
  reply({ result: { protocolVersion: 1, authMethods: [{ id: 'browser' }, { id: 'api-key' }] } });
  reply({ error: { code: -32000, message: 'Authentication required' } });
  expect(sent.at(-1)).toMatchObject({ method: 'authenticate', params: { methodId: 'api-key' } });
  reply({ result: {} });
  reply({ result: { sessionId: 's' } });
  hear({ id: 0, method: 'fs/read_text_file', params: { path: '/workspace/note' } });
  expect(sent.at(-1)).toMatchObject({ id: 0, error: { code: -32601 } });
  expect(reply({ result: { stopReason: 'max_tokens' } })).toEqual([
    { kind: 'failed', message: 'it stopped early (max_tokens)' },
  ]);
});

test('nothing that an agent sends makes the client throw', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const stage = fc.constantFrom('tool_call', 'tool_call_update', 'agent_message_chunk');
  const status = fc.constantFrom('completed', 'in_progress', null);
  const update = fc.record({ sessionUpdate: stage, status, kind: fc.constant('execute'), content: any, rawInput: any });
  const method = fc.constantFrom('session/update', 'session/request_permission', 'other', undefined);
  const params = fc.record({ update: fc.oneof(update, any), toolCall: any, options: any });
  const messages = fc.array(fc.record({ id: fc.nat(3), method, params, result: any }));
  const property = fc.property(messages, (all) => {
    const { hear } = converse();
    for (const { text = '' } of all.flatMap(hear)) expect(text).toBeTypeOf('string');
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
