import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { addTool } from '../../src/server/mcp/tool.ts';

test("one step of ten minutes does not outlive the client's timeout", async () => {
  const [server, client] = [McpServer, Client].map((End) => new End({ name: 'test', version: '1' }));
  const run = (_, { progress }) => {
    progress('checks');
    return new Promise((resolve) => setTimeout(resolve, 600_000, 'done'));
  };
  addTool(server, 'slow', { description: 'Slow.', input: z.strictObject({}), readOnly: true, run });
  const ends = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(ends[0]), client.connect(ends[1])]);
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const steps = new Set();
  const options = { resetTimeoutOnProgress: true, onprogress: ({ message }) => steps.add(message) };
  const result = client.callTool({ name: 'slow', arguments: {} }, undefined, options);
  await vi.advanceTimersByTimeAsync(601_000);
  expect((await result).content[0].text).toBe('done');
  expect([[...steps], vi.getTimerCount()]).toEqual([['checks'], 0]);
});
