import { lookup } from 'node:dns/promises';
import {
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type ServerResponse,
} from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { connect, type LookupFunction } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../kernel/errors.ts';
import type { Network } from '../grant.ts';
import { isPublicAddress, reachOf, splitHost } from './hosts.ts';

const HOP_HEADERS = ['host', 'connection', 'keep-alive', 'proxy-authorization', 'proxy-connection', 'upgrade'];
const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];

class Refused extends Error {}

/** One sandbox's only way out. It listens nowhere: the sandbox's connections are handed to `accept`. */
export class EgressProxy {
  readonly #network: Network;
  readonly #open = new Set<Duplex>();
  readonly #server = createServer({ requestTimeout: 0 });

  constructor(network: Network) {
    this.#network = network;
    this.#server.on('request', (request, response) => {
      this.#forward(request, response).catch((error) => fail(response, error));
    });
    this.#server.on('connect', (request, client, head) => {
      this.#tunnel(request.url ?? '', client, head).catch((error) => {
        client.end(`HTTP/1.1 ${error instanceof Refused ? '403 Forbidden' : '502 Bad Gateway'}\r\n\r\n`);
      });
    });
  }

  accept(client: Duplex): void {
    this.#open.add(client);
    client.on('error', () => client.destroy()).on('close', () => this.#open.delete(client));
    this.#server.emit('connection', client);
  }

  close(): void {
    for (const client of this.#open) client.destroy();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = request.url ?? '';
    if (target.startsWith('/')) return this.#forwardToProvider(request, response);
    const url = new URL(target);
    const { name } = splitHost(url.hostname);
    const options = { lookup: await this.#resolve(name, Number(url.port) || (url.protocol === 'https:' ? 443 : 80)) };
    relay(url, { ...options, headers: without(request.headers, HOP_HEADERS) }, request, response);
  }

  async #forwardToProvider(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { provider } = this.#network;
    if (!provider) throw new Refused('This sandbox has no model provider.');
    const base = new URL(provider.upstream.replace(/\/*$/, '/'));
    const url = new URL(base.href + request.url?.slice(1));
    if (!url.href.startsWith(base.href)) throw new Refused("That path is outside the provider's address.");
    const path = url.pathname.slice(base.pathname.length - 1);
    const status = await provider.intercept?.(path, request);
    if (status !== undefined) return void response.writeHead(status).end();
    const headers = {
      ...without(request.headers, [...HOP_HEADERS, ...CREDENTIAL_HEADERS]),
      ...(await provider.headers()),
    };
    relay(url, { headers }, request, response, (body) => {
      provider.onResponse?.(body?.statusCode ?? 502, body?.headers ?? {}, { path, body });
    });
  }

  async #tunnel(target: string, client: Duplex, head: Buffer): Promise<void> {
    const { name, port = 443 } = splitHost(target);
    const upstream = connect({ host: name, port, lookup: await this.#resolve(name, port) });
    client.on('close', () => upstream.destroy());
    await new Promise((resolve, reject) => upstream.on('connect', resolve).on('error', reject));
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    upstream.write(head);
    pipeline(client, upstream, client, () => upstream.destroy());
  }

  /** The addresses that were checked are the ones connected to, so a second DNS answer cannot swap them. */
  async #resolve(host: string, port: number): Promise<LookupFunction> {
    const reach = reachOf(this.#network, host, port);
    const addresses = reach === 'none' ? [] : await lookup(host, { all: true });
    const [first] = addresses;
    if (!first || (reach === 'public-address' && !addresses.every(({ address }) => isPublicAddress(address)))) {
      this.#network.onRefused?.(`${host}:${port}`);
      throw new Refused(`This sandbox may not reach ${host}:${port}.`);
    }
    return (_, options, done) => (options.all ? done(null, addresses) : done(null, first.address, first.family));
  }
}

function relay(
  url: URL,
  options: RequestOptions,
  request: IncomingMessage,
  response: ServerResponse,
  onReply?: (reply?: IncomingMessage) => void,
): void {
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const outgoing = send(url, { ...options, method: request.method, agent: false }, (reply) => {
    onReply?.(reply);
    response.writeHead(reply.statusCode ?? 502, without(reply.headers, HOP_HEADERS));
    pipeline(reply, response, () => outgoing.destroy());
  });
  outgoing.on('error', (error) => {
    if (!response.destroyed && !response.headersSent) onReply?.();
    fail(response, error);
  });
  response.on('close', () => outgoing.destroy());
  request.pipe(outgoing);
}

function fail(response: ServerResponse, error: unknown): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(error instanceof Refused ? 403 : 502).end(`Assay: ${messageOf(error)}\n`);
}

function without(headers: IncomingMessage['headers'], names: string[]): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}
