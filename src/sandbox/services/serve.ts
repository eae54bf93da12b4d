import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Service } from '../../kernel/policy/services.ts';
import { withScratch } from '../../kernel/scratch.ts';
import type { Grant } from '../grant.ts';
import { hostsFile } from '../host-names.ts';
import type { Sandbox } from '../sandbox.ts';
import { type Instance, type ServiceContext, startInstance } from './instance.ts';
import { clientEnvOf } from './kinds.ts';

export interface Served {
  /** What it starts reaches the services on its loopback, also by their names, and shares nothing else with them. */
  sandbox: Sandbox;
  /** Shuts them down, and writes their data to this folder. */
  save(data: string): Promise<void>;
}

export const archiveOf = (data: string, { name }: Service) => join(data, `${name}.tar`);

/** Starts each service, in order, from its archive in `data`. Only one with its own `run` gets the place's grant. */
export function serve<T>(
  services: Service[],
  data: string,
  place: ServiceContext,
  body: (served: Served) => Promise<T>,
) {
  return withScratch('services', async (folder): Promise<T> => {
    const { sandbox } = place;
    const hosts = join(folder, 'hosts');
    writeFileSync(hosts, hostsFile(services.map(({ name }) => name)));
    chmodSync(hosts, 0o644);
    const loopback = await sandbox.openLoopback();
    const joined = <G extends Partial<Grant>>(grant: G) => ({
      ...grant,
      mounts: [...(grant.mounts ?? []), { access: 'read', source: hosts, target: '/etc/hosts' } as const],
      loopback: loopback.id,
    });
    const started = new Map<Service, Instance>();
    try {
      for (const service of services) {
        const grant = joined((service.run && place.grant) || {});
        started.set(service, await startInstance(service, archiveOf(data, service), { ...place, grant }));
      }
      const start: Sandbox['start'] = (command, grant, options) =>
        sandbox.start(command, joined({ ...grant, env: { ...clientEnvOf(services), ...grant.env } }), options);
      const save = async (to: string) => {
        for (const [service, instance] of [...started].reverse()) await instance.save(archiveOf(to, service));
      };
      return await body({ sandbox: { ...sandbox, start }, save });
    } finally {
      await Promise.all([...started.values()].map((instance) => instance.end())).finally(loopback.close);
    }
  });
}
