// One server of each kind that a project uses, with the variables that lead to it.
import { posix } from 'node:path';
import { addressesOf, addressIn, SERVICE_KINDS, type ServiceKind } from '../../../kernel/policy/services.ts';
import { loginsOf } from '../../../sandbox/services/logins.ts';
import type { Container } from './compose.ts';
import { expanded, usable, type Variables } from './variables.ts';

export interface Server {
  name: string;
  kind: ServiceKind;
  /** Only where neither the kind nor an address says it. */
  port?: number;
  env: Variables;
  scripts: string[];
}

const SIGNS: Record<ServiceKind, { image: RegExp; variable: RegExp; address: string }> = {
  postgres: {
    image: /^(postgres(ql)?|postgis|pgvector|timescaledb(-ha)?)$/,
    variable: /^(TEST_)?(POSTGRES|PG)/,
    address: 'DATABASE_URL',
  },
  mysql: {
    image: /^(mysql(-server)?|mariadb|percona(-server)?)$/,
    variable: /^(TEST_)?(MYSQL|MARIADB)_/,
    address: 'DATABASE_URL',
  },
  redis: { image: /^(redis(-stack(-server)?)?|valkey)$/, variable: /^(TEST_)?REDIS_/, address: 'REDIS_URL' },
};
const KINDS = Object.keys(SIGNS) as ServiceKind[];
const ANY_DATABASE = /^(TEST_)?(DB|DATABASE)_/;
const LOCAL = '127.0.0.1';

export function kindOf({ image }: Container): ServiceKind | undefined {
  return KINDS.find((kind) => SIGNS[kind].image.test(posix.basename(expanded(image, {})).replace(/[:@].*/, '')));
}

/** An address on this machine shows that a server is used, even where no container is named. */
export function findServers(
  containers: Container[],
  variables: Variables,
  isRead: (name: string) => boolean,
): Server[] {
  const addressed = (kind: ServiceKind) => addressesOf({ kind, env: variables });
  const isLocal = ({ hostname }: URL) => /^(localhost|127\.0\.0\.1)$/.test(hostname);
  const kinds = KINDS.filter(
    (kind) => containers.some((each) => kindOf(each) === kind) || addressed(kind).some(isLocal),
  );
  const databases = kinds.filter((kind) => kind !== 'redis');
  const main = databases.find((kind) => addressed(kind).length > 0) ?? databases[0];
  return kinds.map((kind) => {
    const isOwn = ([name, value]: [string, string]) =>
      value.includes('://')
        ? addressIn(value, kind)
        : SIGNS[kind].variable.test(name) || (kind === main && ANY_DATABASE.test(name));
    const own = containers.filter((each) => kindOf(each) === kind);
    const env = Object.entries({ ...usable(own[0]?.env ?? {}, variables), ...variables }).filter(isOwn);
    const server = serverOf(kind, own, Object.fromEntries(env), variables);
    const { address } = SIGNS[kind];
    const isWanted = (kind === main || kind === 'redis') && !variables[address] && addressed(kind).length === 0;
    if (isWanted && isRead(address)) server.env[address] = addressOf(server);
    // The tests' own default would name a database that is not there.
    if (kind === 'postgres' && isRead('PGDATABASE')) server.env.PGDATABASE ??= loginOf(server).database;
    return server;
  });
}

function serverOf(kind: ServiceKind, containers: Container[], env: Variables, known: Variables): Server {
  const [container] = containers;
  const usual = SERVICE_KINDS[kind].port;
  const [address] = addressesOf({ kind, env });
  const published = new RegExp(`(\\d+):${usual}\\b`).exec(expanded(container?.ports.join(' ') ?? '', known))?.[1];
  const named = address ? address.port : (Object.entries(env).find(([name]) => /PORT$/.test(name))?.[1] ?? published);
  const port = Number(named) >= 1024 && Number(named) < 65_536 ? Number(named) : usual;
  const local = (name: string, value: string) => {
    if (addressIn(value, kind)) return value.replace(/(?<=:\/\/(?:[^/]*@)?)[^/@?]*(?=[/?]|$)/, `${LOCAL}:${port}`);
    return /HOST(NAME)?$/.test(name) ? LOCAL : /PORT$/.test(name) ? `${port}` : value;
  };
  return {
    name: container && /^[a-z][\w-]{0,62}$/i.test(container.name) ? container.name : kind,
    kind,
    port: address || port === usual ? undefined : port,
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, local(name, value)])),
    scripts: container?.scripts ?? [],
  };
}

/** A server is given each database that one of its variables names. */
export function nameDatabases(server: Server, names: string[]): void {
  const known = loginsOf(server).map(({ database }) => database);
  for (const name of names) if (!known.includes(name)) server.env[`${name.toUpperCase()}_DB`] ??= name;
}

export function loginOf(server: Server) {
  const logins = loginsOf(server);
  const builtIn = { postgres: 'postgres', mysql: 'root', redis: '' }[server.kind];
  const { user = builtIn, password = '' } =
    logins.find(({ user }) => user) ?? logins.find(({ password }) => password) ?? {};
  const database = logins.find(({ database }) => database)?.database ?? (server.kind === 'postgres' ? user : '');
  return { user, password, database };
}

function addressOf(server: Server): string {
  const { user, password, database } = loginOf(server);
  const address = new URL(`${server.kind}://${LOCAL}:${server.port ?? SERVICE_KINDS[server.kind].port}/${database}`);
  return String(Object.assign(address, { username: user, password }));
}
