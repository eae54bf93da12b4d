import { type Network, PROXY_HOST, PROXY_URL } from '../grant.ts';
import { splitHost } from './hosts.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** Points programs at the proxy. Loopback means the sandbox's own, unless the grant names the host's. */
export function proxyVariables(network: Network): Record<string, string> {
  const named = (network.hosts ?? []).map((pattern) => splitHost(pattern).name);
  const direct = [PROXY_HOST, ...LOOPBACK.filter((name) => !named.includes(name))].join(',');
  return {
    ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, PROXY_URL])),
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
