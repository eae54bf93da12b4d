import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Duplex } from 'node:stream';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { messageOf } from '../../util/errors.ts';
import { type Network, PROXY_URL } from '../grant.ts';
import { authority, type Destination, dial } from './dial.ts';
import { respond, send, without } from './exchange.ts';
import { isPublicAddress, reachOf, secretsFor, splitHost, staysPrivate } from './hosts.ts';
import { hasLogin, loginFor } from './logins.ts';

const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];
const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';
const TLS_HANDSHAKE = 0x16;
// Each one takes this process's file descriptors, which the other sandboxes need too.
export const MAX_CONNECTIONS = 512;

class Refused extends Error {}

/** One sandbox's only way out. It listens nowhere: the sandbox's connections are handed to `accept`. */
export class EgressProxy {
  readonly #open = new Set<Duplex>();
  /** The tunnels that the proxy reads itself, each with the origin that it was asked for. */
  readonly #origins = new WeakMap<Duplex, string>();
  #authorities: SecureContext | undefined;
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
    const origin = this.#origins.get(request.socket) ?? '';
    if (origin && !request.url?.startsWith('/')) throw new Refused('A request in a tunnel names only its path.');
    const target = origin + request.url;
    if (target.startsWith('/')) return this.#forwardToProvider(target, request, response);
    const url = new URL(target);
    // A client that ignores NO_PROXY asks the proxy for the proxy's own address.
    if (url.origin === PROXY_URL) return this.#forwardToProvider(url.pathname + url.search, request, response);
    const signal = abortOnClose(response);
    const destination = await this.#permit(destinationOf(url));
    const secureContext = destination.secure ? this.#trusted() : undefined;
    const authorization = loginFor(this.network, request.method, url);
    const headers = { ...request.headers, ...(authorization && { authorization }) };
    const outgoing = { url, destination, headers, signal, secureContext };
    const secrets = secretsFor(this.network, destination.host, destination.port);
    if (secrets.length === 0 && !authorization) return respond(response, await send(request, outgoing));
    if (!secrets.every((secret) => staysPrivate(secret, destination))) {
      throw new Refused(
        `${destination.host} has a secret, so it is reached only over HTTPS, unless its port is named.`,
      );
    }
    return (await import('./swap.ts')).sendSwapped(request, response, outgoing, secrets, authorization);
  }

  #trusted(): SecureContext | undefined {
    const { authorities } = this.network;
    if (authorities) this.#authorities ??= createSecureContext({ ca: authorities });
    return this.#authorities;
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
    const destination = await this.#permit({ host, port, secure: port !== 80 });
    if (this.#readsTunnelTo(destination)) return this.#readTunnel(client, destination, signal);
    const upstream = await dial(destination, signal);
    client.write(ESTABLISHED);
    // Each direction ends by itself, so that a reply still on its way is delivered whole.
    upstream.on('error', () => client.end()).on('close', () => client.resume());
    client.on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  }

  #readsTunnelTo({ host, port }: Destination): boolean {
    return secretsFor(this.network, host, port).length > 0 || hasLogin(this.network, host, port);
  }

  /** Answers in the host's name, so that each request in the tunnel is forwarded like a plain one. */
  async #readTunnel(client: Duplex, { host, port }: Destination, signal: AbortSignal): Promise<void> {
    const secureContext = await (await import('./authority.ts')).contextFor(host);
    client.write(ESTABLISHED);
    // Some clients tunnel plain HTTP too.
    await once(client, 'readable', { signal });
    const first: Buffer | null = client.read();
    if (!first) return void client.destroy();
    client.unshift(first);
    const secure = first[0] === TLS_HANDSHAKE;
    // Given a socket, Node would read past the bytes that were put back.
    const stream = Duplex.from({ readable: client, writable: client });
    const inner = secure ? new TLSSocket(stream, { isServer: true, secureContext }) : stream;
    inner.on('error', () => client.destroy());
    this.#origins.set(inner, `${secure ? 'https' : 'http'}://${authority(host, port)}`);
    this.#server.emit('connection', inner);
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
