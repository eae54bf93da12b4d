import { lookup } from 'node:dns/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../util/errors.ts';
import { type Network, PROXY_URL } from '../grant.ts';
import { type Destination, dial } from './dial.ts';
import { respond, send, without } from './exchange.ts';
import { isPublicAddress, reachOf, splitHost } from './hosts.ts';

const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];
const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';
// Each one takes this process's file descriptors, which the other sandboxes need too.
export const MAX_CONNECTIONS = 512;

class Refused extends Error {}

/** One sandbox's only way out. It listens nowhere: the sandbox's connections are handed to `accept`. */
export class EgressProxy {
  readonly #open = new Set<Duplex>();
  readonly #server = createServer({ requestTimeout: 0 });

  constructor(private readonly network: Network) {
    this.#server.on('request', (request, response) => {
      this.#forward(request, response).catch((error) => {
        if (response.headersSent) response.destroy();
        else response.writeHead(error instanceof Refused ? 403 : 502).end(`Assay: ${messageOf(error)}\n`);
      });
    });
    this.#server.on('connect', (request, client, head) => {
      client.unshift(head);
      this.#tunnel(request.url ?? '', client).catch((error) => {
        client.resume().end(`HTTP/1.1 ${error instanceof Refused ? '403 Forbidden' : '502 Bad Gateway'}\r\n\r\n`);
      });
    });
  }

  accept(client: Duplex): void {
    client.on('error', () => client.destroy()).on('close', () => this.#open.delete(client));
    this.#open.add(client);
    if (this.#open.size > MAX_CONNECTIONS) client.destroy();
    else this.#server.emit('connection', client);
  }

  close(): void {
    for (const client of this.#open) client.destroy();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = request.url ?? '';
    if (target.startsWith('/')) return this.#forwardToProvider(target, request, response);
    const url = new URL(target);
    // A client that ignores NO_PROXY asks the proxy for the proxy's own address.
    if (url.origin === PROXY_URL) return this.#forwardToProvider(url.pathname + url.search, request, response);
    const signal = abortOnClose(response);
    const destination = await this.#permit(destinationOf(url));
    respond(response, await send(request, { url, destination, headers: request.headers, signal }));
  }

  async #forwardToProvider(target: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const signal = abortOnClose(response);
    const { provider } = this.network;
    if (!provider) throw new Refused('This sandbox has no model provider.');
    if (request.method === 'TRACE') throw new Refused('TRACE would show the credential.');
    const base = new URL(provider.upstream.replace(/\/*$/, '/'));
    const url = new URL(base.href + target.slice(1));
    if (!url.href.startsWith(base.href)) throw new Refused("That path is outside the provider's address.");
    const path = url.pathname.slice(base.pathname.length - 1);
    const sendOn = async (body?: Buffer) => {
      const headers = { ...without(request.headers, CREDENTIAL_HEADERS), ...(await provider.headers()) };
      return send(request, { url, destination: destinationOf(url), headers, body, signal });
    };
    const call = { path, method: request.method ?? '', body: request, signal, send: sendOn };
    respond(response, await (provider.exchange?.(call) ?? sendOn()));
  }

  async #tunnel(target: string, client: Duplex): Promise<void> {
    const { name: host, port = 443 } = splitHost(target);
    const signal = abortOnClose(client);
    const upstream = await dial(await this.#permit({ host, port, secure: port !== 80 }), signal);
    client.write(ESTABLISHED);
    // Each direction ends by itself, so that a reply still on its way is delivered whole.
    upstream.on('error', () => client.end()).on('close', () => client.resume());
    client.on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  }

  async #permit(destination: Destination): Promise<Destination> {
    const { host, port } = destination;
    const reach = reachOf(this.network, host, port);
    if (reach === 'any-address') return destination;
    const [first, ...others] = reach === 'none' ? [] : await lookup(host, { all: true });
    if (first && [first, ...others].every(({ address }) => isPublicAddress(address))) {
      return { ...destination, addresses: [first, ...others] };
    }
    this.network.onRefused?.(`${host}:${port}`);
    throw new Refused(`This sandbox may not reach ${host}:${port}.`);
  }
}

function destinationOf(url: URL): Destination {
  if (!/^https?:$/.test(url.protocol)) throw new Refused('Only HTTP and HTTPS are forwarded.');
  const secure = url.protocol === 'https:';
  return { host: splitHost(url.hostname).name, port: Number(url.port) || (secure ? 443 : 80), secure };
}

function abortOnClose(stream: Duplex | ServerResponse): AbortSignal {
  const controller = new AbortController();
  stream.once('close', () => controller.abort());
  return controller.signal;
}
