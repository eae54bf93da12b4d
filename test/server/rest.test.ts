import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { dashboardRoutes } from '../../src/server/dashboard/routes.ts';
import { executeInput, inspectInput, validateInput } from '../../src/server/pipelines.ts';
import { blocksIn, runInShell } from '../support/docs.ts';
import { Fleet } from '../support/fleet.ts';
import { Rig, ROOT, until } from '../support/rig.ts';
import { oneNode, serve } from './support.ts';

const openapi = JSON.parse(readFileSync(join(ROOT, 'docs/openapi.json'), 'utf8'));
const ajv = new Ajv2020({ strict: false }).addSchema(openapi, 'openapi');

/** The same call, with each answer held to the published description. */
function described({ call }) {
  return async (path, body, headers) => {
    const answer = await call(path, body, headers);
    const method = body === undefined ? 'get' : 'post';
    const declared = openapi.paths[path][method].responses[answer.status];
    expect(declared, `${path} answered ${answer.status}: ${answer.raw}`).toBeDefined();
    const place = declared.$ref ?? `#/paths/~1${path.slice(1)}/${method}/responses/${answer.status}`;
    const holds = ajv.getSchema(`openapi${place}/content/application~1json/schema`);
    expect(holds(answer.body), JSON.stringify(holds.errors)).toBe(true);
    return answer;
  };
}

test('the routes answer as described, and a run survives a restart', async () => {
  const rig = new Rig();
  const first = await serve(rig);
  const call = described(first);
  expect((await call('/health', undefined, { authorization: null })).body.status).toBe('ok');
  expect((await call('/grammar', undefined, { authorization: null })).body.languages).toContain('PYTHON');
  expect((await call('/openapi.json')).body).toEqual(openapi);
  expect((await call('/validate', { code: oneNode('return 1') })).body).toMatchObject({
    valid: true,
    roots: 1,
    action_nodes: 1,
  });
  for (const route of ['/validate', '/execute']) {
    const invalid = await call(route, { code: oneNode('return $0xNOWHERE') });
    expect([invalid.status, invalid.body.error]).toEqual([400, expect.stringMatching(/^request:5:\d+: .*NOWHERE/)]);
    expect(invalid.body.valid).toBe(route === '/validate' ? false : undefined);
  }

  const failed = await call('/execute', { code: oneNode('return 1 / 0'), safety_level: null });
  expect([failed.status, failed.body.trace[0].status]).toEqual([200, 'EXEC_ERROR']);
  const run = await call('/execute', { code: oneNode('return 2 ** 70') });
  expect(run.raw).toContain('"$0xOUT": 1180591620717411303424');
  expect((await call('/inspect', { execution_id: 'exe_none' })).status).toBe(404);

  const taken = await rig.assay('serve', '--port', new URL(first.url).port);
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining('is in use')]);
  first.child.kill('SIGINT');
  expect((await first.done).code).toBe(0);

  const second = await serve(rig, [], { env: { ASSAY_TOKEN: 'made-up-token' } });
  expect(second.output.stdout).not.toContain('made-up-token');
  expect((await second.call('/inspect', { execution_id: run.body.sys.execution_id })).raw).toBe(run.raw);
  const example = blocksIn('docs/server.md', 'sh').find((block) => block.startsWith('curl'));
  const { stdout } = await runInShell(rig, example, { ASSAY_URL: second.url, ASSAY_TOKEN: 'made-up-token' });
  expect(JSON.parse(stdout).ledger).toEqual({ $0xN: 42 });
});

test('the description names the very fields that the server takes', () => {
  for (const [name, schema] of Object.entries({
    Validate: validateInput,
    Execute: executeInput,
    Inspect: inspectInput,
  })) {
    const [ours, published] = [z.toJSONSchema(schema), openapi.components.schemas[`${name}Request`]];
    expect([Object.keys(published.properties), published.required]).toEqual([
      Object.keys(ours.properties),
      ours.required,
    ]);
  }
});

test('with no token, or a foreign Host or Origin, nothing runs and nothing private is read', async () => {
  const fleet = await Fleet.cheap();
  await fleet.ok('task', 'add', 'a private prompt');
  const server = await serve(fleet, ['--dir', fleet.dir]);
  const { home, projects } = (await server.call('/api/projects')).body;
  const writes = { code: oneNode('open("ran", "w").close(); return 1', { safety: 'l2' }) };
  const inside = dashboardRoutes(undefined).routes.filter(({ method }) => method !== 'ALL');
  const routes = [
    ...['/validate', '/execute', '/inspect'].map((path) => [path, writes]),
    ['/openapi.json'],
    ...inside.map(({ method, path }) => [
      `/api${path
        .replace(':project', home)
        .replace(':task', 't1')
        .replace(/:[^/]+/, '1')}`,
      method === 'POST' ? {} : undefined,
    ]),
  ];
  expect(routes.length).toBeGreaterThan(20);
  const strangers = [
    [401, { authorization: null }],
    [401, { authorization: 'Bearer ' }],
    [401, { authorization: `Bearer ${server.token}x` }],
    [401, { authorization: null, cookie: `token=${server.token}` }],
    [403, { host: 'assay.example.invalid' }],
    [403, { host: 'localhost.example.invalid:3737' }],
    [403, { origin: 'http://example.invalid' }],
    [403, { origin: 'http://127.0.0.1:1' }],
    [403, { origin: 'null' }],
  ];
  for (const [path, body] of routes) {
    for (const [status, headers] of strangers) {
      const answer = await server.call(path, body, headers);
      expect([path, headers, answer.status]).toEqual([path, headers, status]);
      expect(answer.raw).not.toMatch(/private prompt|assay-test/);
      expect(answer.headers['access-control-allow-origin']).toBeUndefined();
    }
  }
  for (const path of ['/', '/health']) expect((await server.call(path, undefined, strangers[4][1])).status).toBe(403);
  const page = await server.call('/', undefined, { authorization: null });
  expect([page.status, page.headers['x-frame-options'], page.raw.includes(server.token)]).toEqual([200, 'DENY', false]);
  expect((await server.call('/api/projects')).body.projects).toEqual(projects);
  expect(existsSync(join(fleet.dir, 'ran'))).toBe(false);

  // The same requests work for the owner, so it was the guards that refused them.
  await server.call('/execute', writes, { origin: server.url });
  expect(existsSync(join(fleet.dir, 'ran'))).toBe(true);
  expect((await server.call(`/api/projects/${home}/tasks/t1`)).raw).toContain('private prompt');
});

test('an oversized or malformed body gets a 4xx, without waiting for the rest of it', async () => {
  const server = await serve(new Rig());
  const call = described(server);
  const complaints = [
    ['', 'not JSON'],
    ['{"code": ', 'not JSON'],
    ['['.repeat(1_000_000), 'not JSON'],
    ['[]', 'must be a JSON object'],
    [Buffer.from([0x7b, 0xff, 0x7d]), 'not UTF-8'],
    [{}, 'code is missing'],
    [{ code: 5 }, 'code must be text'],
    [{ code: 'x', safety_levle: 'l0' }, 'unknown key "safety_levle"'],
    [{ code: 'x', safety_level: 'l9' }, 'safety_level must be'],
  ];
  for (const [body, words] of complaints) {
    const answer = await call('/execute', body);
    expect([answer.status, answer.body.error]).toEqual([400, expect.stringContaining(words)]);
  }

  // Neither body ever ends, so only a server that refuses early can answer.
  for (const headers of [{ 'content-length': String(2 ** 32) }, {}]) {
    const sending = request(`${server.url}/execute`, {
      method: 'POST',
      headers: { ...headers, authorization: `Bearer ${server.token}` },
    });
    sending.on('error', () => {}).write(Buffer.alloc(headers['content-length'] ? 1 : 4 * 2 ** 20 + 1, ' '));
    expect((await once(sending, 'response'))[0].statusCode).toBe(413);
    sending.destroy();
  }
  const socket = connect(new URL(server.url).port, '127.0.0.1');
  socket.write('POST /execute HTTP/1.1\r\nHost: localhost\r\nContent-Length: many\r\n\r\n');
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 400/);
  socket.destroy();
  expect((await call('/health')).status).toBe(200);
  expect(server.output.stderr).toBe('');
});

test("a caller can lower the server's bounds, and never raise them", async () => {
  const rig = new Rig({ 'mine.txt': 'of the folder that it was started in' });
  const { call } = await serve(rig, ['--safety', 'l1', '--env', 'GIVEN'], {
    env: { GIVEN: 'given-secret', OTHER: 'other-secret' },
  });
  const run = async (code, more) => (await call('/execute', { code, ...more })).body;
  const lists = oneNode('import os; return os.listdir(".")', { safety: 'l1' });

  expect((await run(lists)).ledger).toEqual({ $0xOUT: [] });
  expect((await run(lists, { safety_level: 'L0 (Pure)' })).trace[0].status).toBe('BLOCKED');
  const raised = await run(oneNode('return 1', { safety: 'l2' }), { safety_level: 'l4' });
  expect([raised.sys.threshold, raised.trace[0].status]).toEqual(['L1 (Read-Only)', 'BLOCKED']);
  expect((await run(oneNode('return open("x").read()'), { verify_effects: true })).trace[0].status).toBe('BLOCKED');
  expect((await run(oneNode('return $0xS', { context: '$0xS: "ENV:GIVEN"' }))).ledger.$0xOUT).toBe('[redacted]');
  const other = await call('/execute', { code: oneNode('return $0xS', { context: '$0xS: "ENV:OTHER"' }) });
  expect([other.status, other.body.code]).toEqual([400, 'secret-refused']);
});

test('50 calls at once all finish, and no more than the pool run together', async () => {
  const { call } = await serve(new Rig(), ['--max-runs', '3']);
  const answers = await Promise.all(
    Array.from({ length: 50 }, (_, n) => call('/execute', { code: oneNode(`return ${n} * 2`) })),
  );
  expect(answers.map(({ body }) => body.ledger.$0xOUT)).toEqual(answers.map((_, n) => n * 2));
  const spans = answers.map(({ body: { sys } }) => [sys.timestamp_start, sys.timestamp_end]);
  const together = spans.map(([moment]) => spans.filter(([start, end]) => start <= moment && moment < end).length);
  expect(Math.max(...together)).toBe(3);
}, 600_000);

test('past the queue a caller is turned away, and callers who leave free their places', async () => {
  const rig = new Rig();
  const { url, token, call } = await serve(rig, ['--max-runs', '1', '--dir', rig.dir]);
  const leave = new AbortController();
  const body = JSON.stringify({
    code: oneNode('import time; open("started", "a").write("x"); time.sleep(999)', { safety: 'l2' }),
  });
  const start = () =>
    fetch(`${url}/execute`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${token}` },
      signal: leave.signal,
    });
  const first = await Promise.any(Array.from({ length: 130 }, start));
  expect([first.status, (await first.json()).code]).toEqual([429, 'busy']);
  await until(() => existsSync(join(rig.dir, 'started')));
  leave.abort();
  const next = await until(async () => (await call('/execute', { code: oneNode('return 7') })).body.ledger);
  expect(next).toEqual({ $0xOUT: 7 });
});
