import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect, isIP, isIPv6, type LookupFunction, type Socket } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { LOOPBACK } from './hosts.ts';

export interface Destination {
  host: string;
  port: number;
  /** Whether it will carry TLS, which is what HTTPS_PROXY is for. */
  secure: boolean;
  /** Where they were checked, only these are connected to, so a second DNS answer cannot swap them. */
  addresses?: [LookupAddress, ...LookupAddress[]];
}

/** Connects directly, or through the user's own HTTPS_PROXY. */
export async function dial({ host, port, secure, addresses }: Destination, signal: AbortSignal): Promise<Socket> {
  // Node would connect all the same, and that socket would keep the process alive.
  signal.throwIfAborted();
  const proxy = secure && !LOOPBACK.test(host) && getProxyForUrl(`https://${authority(host, port)}`);
  if (proxy) return tunnelThrough(new URL(proxy), authority(addresses?.[0].address ?? host, port), signal);
  const lookup: LookupFunction | undefined =
    addresses &&
    ((_, options, done) =>
      options.all ? done(null, addresses) : done(null, addresses[0].address, addresses[0].family));
  const socket = connect({ host, port, lookup, signal, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

async function tunnelThrough(proxy: URL, target: string, signal: AbortSignal): Promise<Socket> {
  if (!/^https?:$/.test(proxy.protocol)) throw new Error(`Your proxy is ${proxy.protocol}//, and only HTTP ones work.`);
  const login = proxy.username && Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = { host: target, ...(login && { 'proxy-authorization': `Basic ${login.toString('base64')}` }) };
  const send = proxy.protocol === 'https:' ? httpsRequest : httpRequest;
  const servername = isIP(proxy.hostname) ? '' : proxy.hostname;
  const request = send(proxy.origin, { method: 'CONNECT', path: target, headers, servername, signal, agent: false });
  const [reply, socket, head] = (await once(request.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
  if (reply.statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy at ${proxy.host} answered ${reply.statusCode} for ${target}.`);
  }
  socket.unshift(head);
  return socket;
}

export function authority(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
