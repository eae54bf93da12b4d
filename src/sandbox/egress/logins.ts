// The user's logins to their registries. A sandbox may read packages with one, and can neither see it nor publish.
import type { Network } from '../grant.ts';
import { authority } from './dial.ts';

/** Some registries keep their files beside the index, on the same host. */
const PACKAGE_FILE = /(\.tgz|\.whl|\.crate|\/\d[^/]*\/download|-\d[^/]*\.tar\.gz)(\.metadata)?$/;
/** An npm registry's pages about the account, and whatever a server might read as a way out of the prefix. */
const OFF_LIMITS = /^(-\/(?!npm\/v1\/(keys|attestations))|auth\b)|\.\.(;|%2f|%5c)|%2e%2e/i;

export function hasLogin({ logins = [] }: Network, host: string, port: number): boolean {
  const origins = ['http', 'https'].map((scheme) => new URL(`${scheme}://${authority(host, port)}`).origin);
  return logins.some(({ prefix }) => origins.includes(new URL(prefix).origin));
}

/** The Authorization header for this request, if it gets one. */
export function loginFor({ logins = [] }: Network, method: string | undefined, url: URL): string | undefined {
  if (method !== 'GET' && method !== 'HEAD') return undefined;
  const longestFirst = logins.toSorted((a, b) => b.prefix.length - a.prefix.length);
  const own = longestFirst.find(({ prefix }) => url.href.startsWith(prefix));
  const beside = longestFirst.find(
    ({ prefix }) => prefix.startsWith(`${url.origin}/`) && PACKAGE_FILE.test(url.pathname),
  );
  const rest = own ? url.href.slice(own.prefix.length) : url.pathname;
  return OFF_LIMITS.test(rest) ? undefined : (own ?? beside)?.authorization;
}
