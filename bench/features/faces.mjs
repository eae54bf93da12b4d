// Usage: faces.mjs FACE NAME [FILE]. Makes one call of the library, of REST or of MCP, with the JSON in FILE.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const BUNDLE = join(import.meta.dirname, '../../dist/bundle');
const [face, name, file] = process.argv.slice(2);
const input = file && JSON.parse(readFileSync(file, 'utf8'));

/** `ask` gets the server, and a function that reads its next line. */
async function withServer(args, ask) {
  const env = { ...process.env, ASSAY_TOKEN: 'bench' };
  const server = spawn(process.execPath, [join(BUNDLE, 'assay.js'), ...args], {
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  try {
    return await ask(server, async () => (await lines.next()).value);
  } finally {
    await Promise.all([once(server, 'exit'), server.kill()]);
  }
}

const FACES = {
  async library() {
    const { runPipeline, liveModule } = await import(join(BUNDLE, 'index.js'));
    if (name === 'runPipeline') return (await runPipeline(input.code, { inputs: input.inputs })).json;
    return JSON.stringify(await liveModule(name).call('of', input));
  },
  REST: () =>
    withServer(['serve', '--port', '0'], async (_, next) => {
      const [url] = /http:\S+/.exec(await next());
      const headers = { authorization: 'Bearer bench' };
      const { home } = await (await fetch(`${url}/api/projects`, { headers })).json();
      const request = { headers, ...(input && { method: 'POST', body: JSON.stringify(input) }) };
      return (await fetch(url + name.replace('HOME', home), request)).text();
    }),
  MCP: () =>
    withServer(['mcp'], async (server, next) => {
      const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
      const clientInfo = { name: 'bench', version: '1' };
      send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
      await next();
      send({ method: 'notifications/initialized' });
      send({ id: 2, method: 'tools/call', params: { name, arguments: input ?? {} } });
      const { result, error } = JSON.parse(await next());
      return result && !result.isError ? result.content[0].text : JSON.stringify({ error: error ?? result });
    }),
};

const answer = await FACES[face]();
const { error, sys } = JSON.parse(answer);
if (error || (sys && sys.global_status !== 'SUCCESS')) throw new Error(answer.slice(0, 2000));
