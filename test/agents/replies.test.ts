import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pricesInLogs, readClaudeLine } from '../../src/agents/claude/events.ts';
import { readCodexLine } from '../../src/agents/codex/events.ts';
import { readAnswer } from '../../src/agents/provider/answers.ts';
import { failureInStream, refusalIn } from '../../src/agents/provider/replies.ts';
import { eventStream } from '../support/model.ts';

const cached = { input_tokens: 5, cache_creation_input_tokens: 20, cache_read_input_tokens: 100, output_tokens: 1 };

test.each([
  [
    eventStream(
      { type: 'message_start', message: { usage: cached } },
      { type: 'message_delta', usage: { output_tokens: 9 } },
    ).body,
  ],
  [JSON.stringify({ usage: { ...cached, output_tokens: 9 } })],
  [eventStream({ type: 'response.completed', response: { usage: { input_tokens: 125, output_tokens: 9 } } }).body],
  [
    'data: {"usage": null}\r\n\r\ndata: {"usage": {"prompt_tokens": 125, "completion_tokens": 9}}\r\n\r\ndata: [DONE]\r\n',
  ],
  [JSON.stringify([{ usageMetadata: { promptTokenCount: 125, candidatesTokenCount: 4, thoughtsTokenCount: 5 } }])],
])('each API has its tokens counted once, cached ones included (%#)', (body) => {
  expect(readAnswer(body)).toMatchObject({ inputTokens: 125, outputTokens: 9 });
});

test.each([
  [401, {}, {}, { cause: 'login' }],
  [400, {}, { error: { details: [{ reason: 'API_KEY_INVALID' }] } }, { cause: 'login' }],
  [402, {}, {}, { cause: 'usage-limit' }],
  [429, {}, { error: { code: 'insufficient_quota' } }, { cause: 'usage-limit' }],
  [429, {}, {}, { cause: 'rate-limit' }],
  [429, { 'retry-after': '90' }, {}, { cause: 'rate-limit', until: '1970-01-01T00:01:30.000Z' }],
  [429, { 'retry-after': '1e300' }, {}, { cause: 'rate-limit' }],
  [429, {}, { error: { details: [{ retryDelay: '7s' }] } }, { cause: 'rate-limit', until: '1970-01-01T00:00:07.000Z' }],
  [400, {}, { error: { message: '429: rate limit, usage limit, invalid key' } }, undefined],
  [400, {}, { error: { message: 'You have reached your specified API usage limits.' } }, { cause: 'usage-limit' }],
  [400, {}, { error: { code: 'billing_hard_limit_reached' } }, { cause: 'usage-limit' }],
  [429, {}, { error: { code: 'project_spend_limit_exceeded' } }, { cause: 'usage-limit' }],
  [429, {}, { error: { details: { error_code: 'enforced_spend_limit_reached' } } }, { cause: 'usage-limit' }],
  [529, {}, {}, { cause: 'outage' }],
  [503, { 'retry-after': '2' }, {}, { cause: 'outage', until: '1970-01-01T00:00:02.000Z' }],
  [501, {}, {}, undefined],
])('HTTP %i %j %j', (status, headers, body, expected) => {
  expect(refusalIn({ status, headers, body: JSON.stringify(body) }, 0)).toEqual(expected);
});

test.each([
  [{ type: 'error', error: { type: 'overloaded_error' } }, 503],
  [{ type: 'response.failed', response: { error: { code: 'rate_limit_exceeded' } } }, 429],
  [{ type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } }, 400],
  [{ type: 'message_stop' }, undefined],
])('a stream that ends in %j', (last, status) => {
  expect(failureInStream(eventStream({ type: 'ping' }, last).body)?.status).toBe(status);
});

test('no reader throws, whatever it is given', () => {
  const type = fc.constantFrom('system', 'assistant', 'user', 'result', 'item.started', 'item.completed', 'error');
  const any = fc.jsonValue({ maxDepth: 2 });
  const event = fc.record({ type, message: fc.record({ content: any }), item: any, usage: any, error: any });
  const lines = fc.oneof(fc.string(), fc.json(), event.map(JSON.stringify));
  const property = fc.property(lines, (body) => {
    for (const read of [readClaudeLine, readCodexLine, failureInStream, pricesInLogs]) read(body);
    refusalIn({ status: 429, headers: {}, body });
    expect(readAnswer(body).inputTokens).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
