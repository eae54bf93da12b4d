import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { HostSecret, Network } from '../grant.ts';

export const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;
const NOT_PUBLIC = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  // Azure serves a machine's own settings here.
  '168.63.129.16/32',
  ...['::/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48', '2001::/32', '2002::/16'],
  ...['fc00::/7', 'fe80::/9', 'ff00::/8'],
];

/** This machine's own addresses are never public: a connection to one does not pass its firewall. */
export function isPublicAddress(address: string, own: string[] = ownAddresses()): boolean {
  const closed = new BlockList();
  for (const [start = '', bits] of NOT_PUBLIC.map((range) => range.split('/'))) {
    closed.addSubnet(start, Number(bits), familyOf(start));
  }
  for (const each of own) closed.addAddress(each, familyOf(each));
  return !closed.check(address, familyOf(address));
}

/** Decided on the name alone, so that a refused name is never even looked up. */
export function reachOf(network: Network, host: string, port: number): 'any-address' | 'public-address' | 'none' {
  // Another program on the way could read `a.example#.b.example` as another host than this one does.
  if (!/^[\w.-]+$/.test(host) && !isIPv6(host)) return 'none';
  const matches = (pattern: string) => hostMatches(pattern, host, port);
  if (network.hosts?.some(matches)) return 'any-address';
  return network.publicHosts?.some(matches) ? 'public-address' : 'none';
}

export function secretsFor({ secrets = [] }: Network, host: string, port: number): HostSecret[] {
  return secrets.filter((secret) => hostMatches(secret.host, host, port));
}

/** A secret travels unencrypted only on this machine, or to a port that the user named and that TLS does not use. */
export function staysPrivate({ host }: HostSecret, destination: { host: string; secure: boolean }): boolean {
  return destination.secure || LOOPBACK.test(destination.host) || (splitHost(host).port ?? 443) !== 443;
}

export function splitHost(pattern: string): { name: string; port?: number } {
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  return { name: name.replace(/^\[|\]$/g, '').toLowerCase(), port: port ? Number(port) : undefined };
}

function hostMatches(pattern: string, host: string, port: number): boolean {
  const allowed = splitHost(pattern);
  if (allowed.port !== undefined && allowed.port !== port) return false;
  if (allowed.name === '*') return true;
  return allowed.name.startsWith('*.') ? host.endsWith(allowed.name.slice(1)) : host === allowed.name;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
}
