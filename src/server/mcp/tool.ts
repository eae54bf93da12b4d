import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod/mini';
import { failureOf } from '../failure.ts';

/** Clients give up on a call that says nothing for a while, most after a minute. One step can take far longer. */
const PULSE_MS = 2000;

export interface ToolCall {
  /** Aborts when the client cancels, or goes away. */
  signal: AbortSignal;
  /** Tells a client that asked what the call is at now. */
  progress(message: string): void;
}

export interface Tool<S extends z.ZodMiniObject> {
  description: string;
  input: S;
  readOnly: boolean;
  /** Gives data, or the JSON text of it. */
  run(input: z.output<S>, call: ToolCall): Promise<object | string> | object | string;
}

/** A failure is a result, so that the model reads it and can act on it. */
export function addTool<S extends z.ZodMiniObject>(server: McpServer, name: string, tool: Tool<S>): void {
  const { description, readOnly } = tool;
  const inputSchema: z.ZodMiniObject = tool.input;
  const config = { description, inputSchema, annotations: { readOnlyHint: readOnly } };
  server.registerTool(name, config, async (input, { signal, _meta, sendNotification }): Promise<CallToolResult> => {
    let steps = 0;
    let latest = 'working';
    const pulse = setInterval(() => progress(latest), PULSE_MS);
    const progress = (message: string) => {
      latest = message;
      if (_meta?.progressToken === undefined) return;
      const params = { progressToken: _meta.progressToken, progress: ++steps, message };
      // A client that has gone needs no telling.
      sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    };
    try {
      return resultOf(await tool.run(input as z.output<S>, { signal, progress }));
    } catch (error) {
      return { ...resultOf(failureOf(error)), isError: true };
    } finally {
      clearInterval(pulse);
    }
  });
}

function resultOf(data: object | string): CallToolResult {
  return { content: [{ type: 'text', text: typeof data === 'string' ? data : JSON.stringify(data) }] };
}
