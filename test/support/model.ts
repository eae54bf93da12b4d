import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';
import { ROOT } from './rig.ts';

/** The project's own Claude Code, Codex, Gemini CLI and opencode. */
export const AGENT_PROGRAMS = join(ROOT, 'test/tools/agents/node_modules/.bin');
export const KEY = 'made-up-key-5f1c9a7e03b2d846';
/** What each answer is billed as. */
export const TOKENS = { input: 1000, output: 100 };

// Each agent's tool for shell commands, with its arguments.
const SHELL_TOOLS = {
  Bash: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd, yield_time_ms: 30_000 }),
  run_shell_command: (command) => ({ command }),
  bash: (command) => ({ command, description: 'Do the work' }),
};
const usage = {
  input_tokens: TOKENS.input,
  output_tokens: TOKENS.output,
  prompt_tokens: TOKENS.input,
  completion_tokens: TOKENS.output,
  promptTokenCount: TOKENS.input,
  candidatesTokenCount: TOKENS.output,
};

/** Decided by what a request holds, not by its order, since agents make side requests. */
function answer({ tools = [], messages }, commands, says) {
  const name = tools.map((tool) => tool.function?.name).find((name) => name in SHELL_TOOLS);
  const command = commands[messages.filter(({ role }) => role === 'tool').length];
  if (!name || !command) return { content: says, usage };
  return { toolCalls: [{ name, arguments: JSON.stringify(SHELL_TOOLS[name](command)) }], usage };
}

/** Codex's newest models call tools from a script, in a form that aimock does not know. */
function answerInCode({ input, model }, commands, says) {
  const cmd = commands[input.filter(({ type }) => type === 'custom_tool_call_output').length];
  const script = `text(await tools.exec_command(${JSON.stringify(SHELL_TOOLS.exec_command(cmd))}))`;
  const item = cmd
    ? { type: 'custom_tool_call', call_id: `call_${input.length}`, name: 'exec', input: script }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: says }] };
  const total = { ...usage, total_tokens: TOKENS.input + TOKENS.output };
  return eventStream(
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `response_${input.length}`, model, usage: total } },
  );
}

export function eventStream(...events) {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body };
}

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A model on loopback that speaks the Anthropic, OpenAI and Gemini APIs. It has the agent run each of `commands`, then `says`.
 * `commands` may be a function of the messages so far.
 * `refuse(index)` may return {status, headers, body} for a request. `requests` fills with {path, headers, body}.
 * `env(rig)` is what a user of it has: the agents on PATH, every provider's address moved here, and a made-up key.
 */
export async function scriptedModel({ commands = [], says = 'Done.', refuse = () => undefined } = {}) {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  const commandsFor = (request) => (Array.isArray(commands) ? commands : commands(request.messages));
  mock.on({ predicate: () => true }, (request) => answer(request, commandsFor(request), says));
  const inner = await mock.start();
  onTestFinished(() => mock.stop());
  const requests = [];
  const url = await listen(async (request, response) => {
    const { url: path, method, headers } = request;
    const body = await buffer(request);
    const reply =
      refuse(requests.push({ path, headers, body: body.toString() }) - 1) ??
      (body.includes('"additional_tools"') && answerInCode(JSON.parse(body), commands, says));
    if (reply) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body ?? {}));
      return;
    }
    forward(inner + path, { method, headers, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    })
      .on('error', () => response.destroy())
      .end(body);
  });
  const addresses = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, GOOGLE_GEMINI_BASE_URL: url };
  const keys = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY };
  return {
    url,
    requests,
    env: (rig, credentials = keys) => ({ PATH: `${AGENT_PROGRAMS}:${rig.env.PATH}`, ...addresses, ...credentials }),
  };
}
