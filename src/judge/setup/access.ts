import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Registries } from '../../languages/shared/registries.ts';
import { type Mount, type Network, SANDBOX_HOME } from '../../sandbox/grant.ts';
import type { Base } from '../run/base.ts';

/** What a sandbox is given to install packages. Setup and lanes get the same, so a lane's lock file holds in setup. */
export interface RegistryAccess {
  /** Makes `home` the sandbox's home folder, with the package managers' settings in it. */
  mounts(home: string): Mount[];
  env: Record<string, string>;
  network: Pick<Network, 'hosts' | 'logins' | 'authorities'>;
}

export async function registryAccess({ context, commit, policy: { setup } }: Base): Promise<RegistryAccess> {
  return accessTo(await context.registriesFor(commit), setup.hosts);
}

export function accessTo(registries: Registries, moreHosts: string[] = []): RegistryAccess {
  return {
    mounts(home) {
      mkdirSync(home, { recursive: true });
      for (const [name, text] of Object.entries(registries.home)) {
        mkdirSync(dirname(join(home, name)), { recursive: true });
        writeFileSync(join(home, name), text);
      }
      return [{ access: 'write', source: home, target: SANDBOX_HOME }, ...registries.mounts];
    },
    env: registries.env,
    network: {
      hosts: [...registries.hosts, ...moreHosts],
      logins: [...registries.logins].map(([prefix, authorization]) => ({ prefix, authorization })),
      authorities: registries.authorities,
    },
  };
}
