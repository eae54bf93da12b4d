// Runs inside a network namespace of its own: starts a scripted model there, and has Claude Code talk to it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LLMock } from '@copilotkit/aimock';

const [tool, input] = process.argv.slice(2);
const model = new LLMock({ port: 0, host: '127.0.0.1' });
model.on({ predicate: () => true }, ({ tools = [], messages }) => {
  const offered = tools.map((one) => one.function?.name);
  const called = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
  const result = messages.findLast(({ role }) => role === 'tool');
  if (called.includes(tool)) return { content: `The tool said: ${JSON.stringify(result.content)}` };
  // It holds an MCP server's tools back until the model has searched for them.
  if (offered.includes('ToolSearch') && !called.includes('ToolSearch')) {
    return {
      toolCalls: [{ name: 'ToolSearch', arguments: JSON.stringify({ query: `select:${tool}`, max_results: 1 }) }],
    };
  }
  return offered.length > 0 ? { toolCalls: [{ name: tool, arguments: input }] } : { content: 'Done.' };
});
const env = { ...process.env, ANTHROPIC_BASE_URL: await model.start() };
const claude = spawn('claude', ['-p', 'Use the tool.', '--allowedTools', tool], { env, stdio: ['ignore', 1, 2] });
const [code] = await once(claude, 'exit');
process.exit(code);
