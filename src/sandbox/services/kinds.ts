import { portOf, type Service, type ServiceKind } from '../../kernel/policy/services.ts';
import { type Login, mysqlSql, postgresSql } from './logins.ts';

interface Kind {
  title: string;
  /** Brought into its sandbox from wherever PATH has them. */
  programs: string[];
  packages: { apt: string; dnf: string };
  /** The variables that its script in assets/ reads. */
  settings(logins: Login[]): Record<string, string>;
  /** For clients that would else look for a socket file. */
  clientEnv?(port: string): Record<string, string>;
}

export const KINDS: Record<ServiceKind, Kind> = {
  postgres: {
    title: 'PostgreSQL',
    programs: ['postgres'],
    packages: { apt: 'postgresql', dnf: 'postgresql-server' },
    settings: (logins) => ({ SERVICE_SQL: postgresSql(logins) }),
    clientEnv: (port) => ({ PGHOST: '127.0.0.1', PGPORT: port }),
  },
  mysql: {
    title: 'MySQL or MariaDB',
    programs: ['mysqld', 'mariadbd', 'mariadb-install-db'],
    packages: { apt: 'mariadb-server', dnf: 'mariadb-server' },
    settings: (logins) => ({ SERVICE_SQL: mysqlSql(logins) }),
    clientEnv: (port) => ({ MYSQL_HOST: '127.0.0.1', MYSQL_TCP_PORT: port }),
  },
  redis: {
    title: 'Redis or Valkey',
    programs: ['redis-server', 'redis-cli', 'valkey-server', 'valkey-cli'],
    packages: { apt: 'redis-server', dnf: 'valkey' },
    settings: (logins) => ({ SERVICE_PASSWORD: logins.find(({ password }) => password)?.password ?? '' }),
  },
};

/** Of two servers of one kind, clients go to the first. */
export function clientEnvOf(services: Service[]): Record<string, string> {
  const each = services.map((service) => service.kind && KINDS[service.kind].clientEnv?.(`${portOf(service)}`));
  return Object.assign({}, ...each.reverse());
}
