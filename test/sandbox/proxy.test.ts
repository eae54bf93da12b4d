import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { isPublicAddress, reachOf } from '../../src/sandbox/egress/hosts.ts';
import { EgressProxy, MAX_CONNECTIONS } from '../../src/sandbox/egress/proxy.ts';
import { PROXY_URL } from '../../src/sandbox/grant.ts';
import { Rig } from '../support/rig.ts';
import { listen, serve } from './support.ts';

const KEY = () => ({ 'x-api-key': 'made-up' });

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** Returns a function that sends the proxy one request, as bytes, and gives all that comes back. */
async function proxyFor(network) {
  const proxy = new EgressProxy(network);
  onTestFinished(() => proxy.close());
  const port = (await listen(createServer((client) => proxy.accept(client)))).split(':')[1];
  return (line, rest = '') => {
    const client = connect(port, '127.0.0.1');
    client.write(`${line} HTTP/1.0\r\n\r\n${rest}`);
    return text(client);
  };
}

test.each([
  ['api.example', 443, ['api.example'], true],
  ['api.example', 443, ['API.Example'], true],
  ['api.example', 22, ['api.example:443'], false],
  ['a.b.example', 443, ['*.example'], true],
  ['example', 443, ['*.example'], false],
  ['badexample', 443, ['*.example'], false],
  ['api.example.other', 443, ['api.example'], false],
  ['other#.example', 443, ['*.example'], false],
  ['', 443, ['*'], false],
  ['::1', 80, ['[::1]:80'], true],
])('%s:%d against %j', (host, port, hosts, allowed) => {
  expect(reachOf({ hosts }, host, port)).toBe(allowed ? 'any-address' : 'none');
  expect(reachOf({ publicHosts: hosts }, host, port)).toBe(allowed ? 'public-address' : 'none');
});

test('private addresses are not public, however they are spelled', () => {
  const v4 = '0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.1.1 224.0.0.1 255.255.255.255';
  const v6 = ':: ::1 fd00::1 fe80::1 fec0::1 ff02::1 ::ffff:a01:203 64:ff9b::a01:203 2002:a01:203:: 2001::1';
  const all = [...v4.split(' ').flatMap((address) => [address, `::ffff:${address}`]), ...v6.split(' ')];
  expect(all.filter((address) => isPublicAddress(address, []))).toEqual([]);
  expect(['172.32.0.1', '203.0.114.1', '2a00::1'].map((each) => isPublicAddress(each, []))).toEqual([true, true, true]);
});

test("this machine's own public address is not public", () => {
  expect(isPublicAddress('203.0.114.1', ['203.0.114.1'])).toBe(false);
  expect(isPublicAddress('::ffff:203.0.114.1', ['203.0.114.1'])).toBe(false);
});

test('"any public host" does not reach loopback by any name', async () => {
  const reached = [];
  const port = (await serve((request, reply) => reply.end(`${reached.push(request.url)}`))).split(':')[1];
  const ask = await proxyFor({ publicHosts: ['*'] });
  for (const host of ['localhost', '127.0.0.1', '127.1', '2130706433', '[::ffff:127.0.0.1]']) {
    expect(await ask(`GET http://${host}:${port}/`)).toMatch(/^HTTP\/1.1 403/);
    expect(await ask(`CONNECT ${host}:${port}`, 'GET / HTTP/1.0\r\n\r\n')).toMatch(/^HTTP\/1.1 403/);
  }
  expect(reached).toEqual([]);
});

test("the credential goes only to the provider's own paths", async () => {
  const [model, other] = [await serve(), await serve()];
  const ask = await proxyFor({ hosts: [other], provider: { upstream: `http://${model}/api`, headers: KEY } });
  expect(await ask('GET /v1?a=1')).toMatch(/\n\/api\/v1\?a=1 made-up$/);
  expect(await ask(`GET ${PROXY_URL}/v1`)).toMatch(/\n\/api\/v1 made-up$/);
  expect(await ask(`GET //${other}/`)).toMatch(/\n\/api\/\/127/);
  expect(await ask(`GET http://${other}/a`)).toMatch(/\n\/a undefined$/);
  for (const line of ['GET /../admin', 'GET /%2e%2e/admin', 'TRACE /v1', `GET http://${model}/api/v1`]) {
    expect(await ask(line)).toMatch(/^HTTP\/1.1 403/);
  }
});

test.each([
  ['a status that is not one', 'HTTP/1.1 099 Odd\r\n\r\n'],
  ['no HTTP', 'nonsense\r\n'],
  ['an upgrade that nobody asked for', 'HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n'],
  ['nothing', ''],
])('a host that replies with %s is a 502', async (_, reply) => {
  const host = await listen(createServer((client) => client.once('data', () => client.end(reply))));
  expect(await (await proxyFor({ hosts: [host] }))(`GET http://${host}/`)).toMatch(/^HTTP\/1.1 502/);
});

test('a request that the sandbox gives up on is closed at the provider', async () => {
  const server = createHttpServer();
  const provider = { upstream: `http://${await listen(server)}`, headers: KEY };
  const proxy = new EgressProxy({ provider });
  const port = (await listen(createServer((client) => proxy.accept(client)))).split(':')[1];
  connect(port, '127.0.0.1').resume().write('GET / HTTP/1.0\r\n\r\n');
  const [, reply] = await once(server, 'request');
  proxy.close();
  await once(reply, 'close');
  expect(reply.writableEnded).toBe(false);
});

test('one sandbox holds only so many connections', () => {
  const proxy = new EgressProxy({});
  const clients = Array.from({ length: MAX_CONNECTIONS + 2 }, () => new PassThrough());
  for (const client of clients) proxy.accept(client);
  expect(clients.filter((client) => client.destroyed)).toHaveLength(2);
  proxy.close();
});

describe("the user's own HTTPS_PROXY", () => {
  /** It sends every tunnel to `destination`, so no name is ever looked up. */
  async function useProxy(destination, status = 200) {
    const seen = [];
    const server = createHttpServer().on('connect', (request, client) => {
      seen.push(`${request.url} ${atob(request.headers['proxy-authorization'].slice(6))}`);
      client.on('error', () => {}).write(`HTTP/1.1 ${status} Answer\r\n\r\n`);
      if (status === 200)
        client.pipe(connect(destination.split(':')[1], '127.0.0.1').on('error', () => {})).pipe(client);
    });
    vi.stubEnv('HTTPS_PROXY', `http://me:p%40ss@${await listen(server)}`);
    return seen;
  }

  test('carries tunnels, but not to loopback or to a refused host', async () => {
    const host = await serve();
    const seen = await useProxy(host);
    const ask = await proxyFor({ hosts: ['registry.invalid', host] });
    expect(await ask('CONNECT registry.invalid:443', 'GET /far HTTP/1.0\r\n\r\n')).toMatch(/\/far undefined$/);
    expect(await ask(`CONNECT ${host}`, 'GET /near HTTP/1.0\r\n\r\n')).toMatch(/\/near undefined$/);
    expect(await ask('CONNECT other.invalid:443')).toMatch(/^HTTP\/1.1 403/);
    expect(seen).toEqual(['registry.invalid:443 me:p@ss']);
  });

  test('carries the provider, whose certificate is checked', async () => {
    const pem = join(new Rig().base, 'own.pem');
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=model.invalid'.split(' ');
    execFileSync('openssl', [...request, '-keyout', pem, '-out', `${pem}.crt`], { stdio: 'ignore' });
    const server = createHttpsServer({ key: readFileSync(pem), cert: readFileSync(`${pem}.crt`) }, (request, reply) =>
      reply.end(`${request.socket.servername} ${request.headers.host} ${request.headers['x-api-key']}`),
    );
    await useProxy(await listen(server));
    const ask = await proxyFor({ provider: { upstream: 'https://model.invalid', headers: KEY } });
    expect(await ask('GET /v1')).toMatch(/^HTTP\/1.1 502.*self-signed/s);
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    expect(await ask('GET /v1')).toMatch(/model.invalid model.invalid made-up$/);
  });

  test('is never gone round when it is of a kind that cannot be used', async () => {
    vi.stubEnv('HTTPS_PROXY', `socks5://${await serve()}`);
    const ask = await proxyFor({ provider: { upstream: 'https://model.invalid', headers: KEY } });
    expect(await ask('GET /v1')).toMatch(/502.*Your proxy is socks5:/s);
  });

  test('is named when it refuses, without its password', async () => {
    await useProxy('', 407);
    const ask = await proxyFor({ provider: { upstream: 'https://model.invalid', headers: KEY } });
    expect(await ask('GET /v1')).toMatch(/Assay: The proxy at 127.0.0.1:\d+ answered 407 for model.invalid:443.\n$/);
  });
});
