// Runs inside a network namespace of its own: starts a scripted model there, and has Claude Code talk to it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LLMock } from '@copilotkit/aimock';

const [tool, input] = process.argv.slice(2);
const model = new LLMock({ port: 0, host: '127.0.0.1' });
model.on({ predicate: () => true }, ({ tools = [], messages }) => {
  const result = messages.find(({ role }) => role === 'tool');
  if (result) return { content: `The tool said: ${JSON.stringify(result.content)}` };
  if (!tools.some((offered) => offered.function?.name === tool)) return { content: 'There is no such tool.' };
  return { toolCalls: [{ name: tool, arguments: input }] };
});
const env = { ...process.env, ANTHROPIC_BASE_URL: await model.start() };
const claude = spawn('claude', ['-p', 'Use the tool.', '--allowedTools', tool], { env, stdio: ['ignore', 1, 2] });
const [code] = await once(claude, 'exit');
process.exit(code);
