// The variables that a run is given: `NAME` hands over a secret, and `NAME@HOST` only a placeholder for it.
import { sha256 } from '../kernel/digest.ts';
import { AssayError } from '../util/errors.ts';
import { HOST_FORM, HOST_PATTERN } from './limits.ts';

export interface Variable {
  name: string;
  /** The only hosts that its value goes to. With none, the nodes that name it hold the value itself. */
  hosts: string[];
}

export function variablesIn(env: string[] = []): Variable[] {
  const hostsByName = new Map<string, (string | undefined)[]>();
  for (const entry of env) {
    const [name = '', host] = entry.split(/@(.*)/s);
    if (host !== undefined && !(name && HOST_PATTERN.test(host))) {
      throw new AssayError('usage', `In --env NAME@HOST, the host must be ${HOST_FORM}.`);
    }
    hostsByName.set(name, [...(hostsByName.get(name) ?? []), host]);
  }
  return [...hostsByName].map(([name, given]) => {
    const hosts = given.flatMap((host) => host ?? []);
    if (hosts.length === 0 || hosts.length === given.length) return { name, hosts };
    throw new AssayError('usage', `--env gives ${name} both with a host and without one.`);
  });
}

/** It depends on the name alone, so that a new token changes no fingerprint. */
export function placeholderFor(name: string): string {
  return `assay-placeholder-${sha256(name).slice(0, 16)}`;
}
