import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

/** A node `0xNAME` that writes `$0xNAME`. `head` replaces its opening, for a §MAP or a §FAIL. */
export function act(name, code, options = {}) {
  const { language = 'PYTHON', safety, intent = name, type = 'JSON', asserts, condition, inputs } = options;
  return [
    options.head ?? `§ACT 0x${name} {`,
    `  ::META { _intent: "${intent}"${safety ? `, _safety: "${safety}"` : ''} }`,
    inputs && `  ::IN { ${inputs} }`,
    condition && `  ::CONDITION { ${condition} }`,
    `  ::EXEC<${language}> {\n${code}\n}`,
    type && `  ::OUT { $0x${name}: Type<${type}> }`,
    asserts && `  ::VALIDATE { ${asserts} }`,
    '}',
  ]
    .filter(Boolean)
    .join('\n');
}

export const js = (name, code, options) => act(name, code, { language: 'JS', ...options });
export const shell = (name, code, options) => act(name, code, { language: 'SHELL', ...options });
/** Its item is $0xX. */
export const map = (name, list, code, options) =>
  act(name, code, { head: `§MAP 0x${name} OVER ${list} AS $0xX {`, type: 'List', ...options });
export const handler = (name, on, code, options) =>
  act(name, code, { head: `§FAIL 0x${name} {${on ? ` ::ON { ${on} }` : ''}`, ...options });
export const root = (...members) => `§ROOT 0xFF {\n${members.join('\n')}\n}\n`;

/** Runs a source through the real command. `node` and `value` are by NAME. */
export async function run(rig, source, args = [], env = {}, file = 'p.ae') {
  rig.write({ [file]: source });
  const result = await rig.start(['pipeline', 'run', file, '--json', ...args], { env }).done;
  const log = JSON.parse(result.stdout || 'null');
  if (!log?.trace) throw new Error(`The pipeline did not run.\n${result.stderr}`);
  const byName = (entries, prefix) => Object.fromEntries(entries.map(([key, item]) => [key.replace(prefix, ''), item]));
  const node = byName(
    log.trace.map((entry) => [entry.node, entry]),
    '0x',
  );
  const status = Object.fromEntries(Object.entries(node).map(([name, entry]) => [name, entry.status]));
  return { ...result, log, node, status, value: byName(Object.entries(log.ledger), '$0x') };
}

/** The number of the line that holds `fragment`. */
export function lineOf(source, fragment) {
  return source.split('\n').findIndex((line) => line.includes(fragment)) + 1;
}

/** A server on loopback that answers "hello", and lists what it was asked. With a key and certificate, it speaks TLS. */
export async function testServer(tls, answer = (_request, response, _body) => response.end('hello')) {
  const requests = [];
  const server = (tls ? https : http)
    .createServer(tls ?? {}, async (request, response) => {
      const body = await text(request);
      requests.push(`${request.method} ${request.url} ${body}`.trim());
      answer(request, response, body);
    })
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { requests, port, host: `127.0.0.1:${port}`, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}` };
}

/** A model on loopback that gives `answers` in turn, and then the last again. A function is given the prompt. */
export async function textModel(...answers) {
  const requests = [];
  const mock = new LLMock({ port: 0, host: '127.0.0.1', logLevel: 'silent' });
  mock.addFixture({
    match: {},
    response(request) {
      requests.push(request.messages.map(({ content }) => content).join('\n'));
      const next = answers[Math.min(requests.length, answers.length) - 1];
      const answer = typeof next === 'function' ? next(requests.at(-1)) : next;
      return typeof answer === 'string' ? { content: answer } : answer;
    },
  });
  await mock.start();
  onTestFinished(() => mock.stop());
  return {
    requests,
    calls: () => mock.getRequests(),
    url: mock.url,
    anthropic: { ANTHROPIC_API_KEY: 'made-up-key-71c0', ANTHROPIC_BASE_URL: mock.url },
    openai: `[model]\nname = "local"\nbase_url = "${mock.url}/v1"\n`,
  };
}

export const fenced = (code) => `Here it is.\n\n\`\`\`python\n${code}\n\`\`\`\n`;

/** The files under a folder that hold any of these texts. */
export function filesHolding(folder, texts) {
  return readdirSync(folder, { recursive: true }).filter((path) => {
    const content = statSync(join(folder, path)).isFile() && readFileSync(join(folder, path), 'latin1');
    return content && texts.some((text) => content.includes(text));
  });
}

/** A key and a certificate for loopback. `env` makes Assay trust it. */
export function loopbackCertificate(rig) {
  const cwd = rig.folder('tls', {});
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key';
  const request = `req -x509 ${key} -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost`;
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const tls = { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
  return { tls, env: { SSL_CERT_FILE: join(cwd, 'cert') } };
}
