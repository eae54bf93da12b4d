import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { pipeline } from 'node:stream';
import { connect as connectSecurely, type SecureContext } from 'node:tls';
import type { ProviderReply } from '../grant.ts';
import { type Destination, dial } from './dial.ts';

export const HOP_HEADERS = ['host', 'connection', 'keep-alive', 'proxy-authorization', 'proxy-connection', 'upgrade'];

export interface Outgoing {
  url: URL;
  destination: Destination;
  headers: OutgoingHttpHeaders;
  /** In place of the request's own, which has been read. */
  body?: Buffer;
  signal: AbortSignal;
  /** The authorities that the host is checked against, where they are not Node's. */
  secureContext?: SecureContext;
}

export async function send(
  request: IncomingMessage,
  { url, destination, headers, signal, body, secureContext }: Outgoing,
): Promise<IncomingMessage> {
  const { host, secure } = destination;
  const plain = await dial(destination, signal);
  const servername = isIP(host) ? '' : host;
  const socket = secure ? connectSecurely({ socket: plain, host, servername, secureContext }) : plain;
  const outgoing = httpRequest({
    method: request.method,
    path: url.pathname + url.search,
    headers: { ...without(headers, HOP_HEADERS), host: url.host },
    createConnection: () => socket,
    signal,
  });
  if (body) outgoing.end(body);
  else request.pipe(outgoing);
  return new Promise((resolve, reject) => {
    outgoing.on('response', resolve).on('error', reject);
    outgoing.on('close', () => reject(new Error('The connection closed with no reply.')));
  });
}

export function respond(response: ServerResponse, reply: ProviderReply): void {
  response.writeHead(reply.statusCode ?? 502, without(reply.headers, HOP_HEADERS));
  pipeline(reply, response, () => {});
}

export function without(headers: OutgoingHttpHeaders, names: string[]): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}
