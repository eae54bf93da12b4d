export const HOSTNAME = 'sandbox';

/** A sandbox's /etc/hosts, in which these names too lead to its loopback. */
export function hostsFile(names: string[]): string {
  return `127.0.0.1 ${['localhost', HOSTNAME, ...names].join(' ')}\n::1 localhost ip6-localhost\n`;
}
