// A server is made to accept every user, password and database that its variables name.
import { addressesOf, type Service } from '../../kernel/policy/services.ts';
import { remembered } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';

export interface Login {
  user?: string;
  password?: string;
  database?: string;
}

const ENDINGS = { user: /_?USER(NAME)?$/, password: /_?PASS(WORD)?$/, database: /_?(NAME|DB|DATABASE)$/ };

/** Those of its addresses come first. Variables that begin alike, as DB_USER and DB_NAME do, make one. */
export function loginsOf(service: Pick<Service, 'kind' | 'env'>): Login[] {
  const named = new Map<string, Login>();
  for (const [name, value] of Object.entries(service.env)) {
    const [part, ending] = Object.entries(ENDINGS).find(([, ending]) => ending.test(name)) ?? [];
    if (ending && value) remembered(named, name.replace(ending, ''), () => ({}))[part as keyof Login] = value;
  }
  return [...addressesOf(service).map(loginIn), ...named.values()];
}

function loginIn({ username, password, pathname, searchParams }: URL): Login {
  const decoded = (text: string) => orElse(() => decodeURIComponent(text), text) || undefined;
  return {
    user: decoded(username) ?? searchParams.get('user') ?? undefined,
    password: decoded(password) ?? searchParams.get('password') ?? undefined,
    database: decoded(pathname.slice(1)),
  };
}

const distinct = (names: (string | undefined)[], ...builtIn: string[]) =>
  [...new Set(names)].flatMap((name) => (name && !builtIn.includes(name) ? name : []));

/** Any password is accepted. As in the official image, each user has a database of the same name. */
export function postgresSql(logins: Login[]): string {
  const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
  // A client that is given no user takes the sandbox's own.
  const users = distinct(['assay', ...logins.map(({ user }) => user)], 'postgres');
  const databases = distinct(
    logins.map(({ user, database }) => database ?? user),
    ...['postgres', 'template0', 'template1'],
  );
  return [
    ...users.map((user) => `CREATE ROLE ${quoted(user)} SUPERUSER LOGIN;`),
    ...databases.map((database) => `CREATE DATABASE ${quoted(database)};`),
  ].join('\n');
}

/** It runs at each start. Of two passwords for one user, the first holds. Where none is named, root has none. */
export function mysqlSql(logins: Login[]): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const databases = distinct(logins.map(({ database }) => database));
  return [
    ...databases.map((name) => `CREATE DATABASE IF NOT EXISTS \`${name.replaceAll('`', '``')}\`;`),
    ...[...logins.filter(({ user, password }) => user ?? password), {}].flatMap(({ user = 'root', password = '' }) => [
      `CREATE USER IF NOT EXISTS ${quoted(user)}@'%' IDENTIFIED BY ${quoted(password)};`,
      `GRANT ALL ON *.* TO ${quoted(user)}@'%' WITH GRANT OPTION;`,
    ]),
  ].join('\n');
}
