import * as z from 'zod/mini';
import { described } from '../../util/arguments.ts';
import { text, variables } from './values.ts';

/** The servers that Assay knows how to start: each one's usual port, and how an address of it begins. */
export const SERVICE_KINDS = {
  postgres: { port: 5432, scheme: /^(jdbc:)?(postgres(ql)?|postgis|pgsql|ecto)(\+\w+)?:\/\// },
  mysql: { port: 3306, scheme: /^(jdbc:)?(mysql2?|mariadb|trilogy)(\+\w+)?:\/\// },
  redis: { port: 6379, scheme: /^(redis|valkey):\/\// },
};
export type ServiceKind = keyof typeof SERVICE_KINDS;

const service = z
  .strictObject({
    name: described(
      text.check(z.refine((name) => /^[a-z][\w-]{0,62}$/i.test(name), 'must be one word, as a host name is')),
      'A unique name.',
    ),
    kind: described(z.optional(z.enum(Object.keys(SERVICE_KINDS) as [ServiceKind])), '`postgres`, `mysql` or `redis`.'),
    port: described(
      z.optional(z.int().check(z.refine((port) => port >= 1024 && port < 65_536, 'must be from 1024 to 65535'))),
      'With `kind`: the port, if not the usual one.',
    ),
    run: described(z.optional(text), 'In place of `kind`: a shell command that runs a server.'),
    ready: described(z.optional(text), 'With `run`: a shell command that succeeds once the server answers.'),
    env: described(variables, "Environment variables for setup, checks and agents, such as the server's address."),
  })
  .check(
    z.refine(({ kind, run, ready }) => (kind ? !run && !ready : run && ready), 'needs either kind, or run and ready'),
    z.refine(({ kind, port }) => kind || !port, 'takes port only with kind'),
  );

export type Service = z.output<typeof service>;

const isDistinct = (values: unknown[]) => new Set(values).size === values.length;

/** The keys of assay.toml that give checks and lanes their servers. */
export const serviceKeys = {
  service: z._default(
    z.array(service).check(
      z.refine((all) => isDistinct(all.map(({ name }) => name)), 'repeats a name'),
      z.refine((all) => isDistinct(all.flatMap((each) => portOf(each) ?? [])), 'has two servers on one port'),
    ),
    () => [],
  ),
};

/** The value as an address, if it is one of this kind of server. */
export function addressIn(value: string, kind: ServiceKind): URL | undefined {
  const { scheme } = SERVICE_KINDS[kind];
  const plain = value.replace(scheme, 'service://');
  return scheme.test(value) && URL.canParse(plain) ? new URL(plain) : undefined;
}

export function addressesOf({ kind, env }: Pick<Service, 'kind' | 'env'>): URL[] {
  return kind ? Object.values(env).flatMap((value) => addressIn(value, kind) ?? []) : [];
}

export function portOf(service: Pick<Service, 'kind' | 'env' | 'port'>): number | undefined {
  const named = addressesOf(service).find(({ port }) => port)?.port;
  return service.port ?? (named ? Number(named) : service.kind && SERVICE_KINDS[service.kind]?.port);
}
