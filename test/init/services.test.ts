import { expect, test } from 'vitest';
import { browsersInImage } from '../../src/languages/javascript/playwright.ts';
import { initProject } from '../../src/repo/init/init.ts';
import { scanSecrets } from '../../src/rules/gates/secrets.ts';
import { Rig } from '../support/rig.ts';
import { filesIn, policyFor } from './support.ts';

const node = (scripts = {}) => ({ 'package.json': { scripts: { test: 'node --test', ...scripts } } });

test("CI's services, variables and migration step outweigh a Compose file", async () => {
  const { service, setup } = await policyFor({
    ...node({ migrate: 'node other.js' }),
    'compose.yaml': 'services:\n  old:\n    image: mysql:8\n',
    '.env.example': 'PAGE_SIZE=20\nNODE_ENV=development\nAPI_KEY=your-key\nEMPTY=\nPATH=/bin\nDB_NAME=dev\n',
    '.env.test': '\uFEFFDB_NAME=shop_test\r\nTITLE="A $PAGE_SIZE # b"\r\n',
    '.github/workflows/ci.yml': `
jobs:
  test:
    env: { TOKEN: "\${{ secrets.TOKEN }}" }
    services:
      db: { image: "postgis/postgis:16-3.4", env: { POSTGRES_PASSWORD: pw }, ports: ["5432/tcp"] }
      cache: { image: "redis:7-alpine", ports: ["6380:6379"] }
      search: { image: "elasticsearch:8" }
    steps:
      - run: npm ci && npm run db:up -- --migrations ./sql
      - run: npm test
        env:
          DATABASE_URL: postgresql+psycopg://postgres:pw@localhost:\${{ job.services.db.ports[5432] }}/ci?sslmode=disable
`,
  });
  const DATABASE_URL = 'postgresql+psycopg://postgres:pw@127.0.0.1:5432/ci?sslmode=disable';
  expect(service).toEqual([
    { name: 'db', kind: 'postgres', env: { POSTGRES_PASSWORD: 'pw', DB_NAME: 'shop_test', DATABASE_URL } },
    { name: 'cache', kind: 'redis', port: 6380, env: {} },
  ]);
  expect(setup.seed).toBe('npm run db:up -- --migrations ./sql');
  expect(setup.env).toEqual({ PATH: expect.any(String), PAGE_SIZE: '20', TITLE: 'A 20 # b', ...service[0].env });
});

test("a Compose file gives the test database, the application's addresses and the first SQL", async () => {
  const { service, setup, checks } = await policyFor({
    ...node({ pretest: 'docker compose up -d --wait' }),
    'src/db.js': 'process.env.DATABASE_URL',
    'sql/1 tables.sql': '',
    'docker-compose.prod.yml': 'services:\n  big:\n    image: postgres\n',
    'docker-compose.yml': `
services:
  app: { build: ., environment: ["REDIS_URL=redis://queue:6379/2", "MODE=live"] }
  queue: { image: valkey/valkey }
  db: { image: mariadb, environment: { MARIADB_DATABASE: dev } }
  test-db:
    image: \${REGISTRY:-library}/mariadb:11
    ports: [{ target: 3306, published: "\${DB_PORT:-3307}" }]
    environment: [MARIADB_USER=app, "MARIADB_PASSWORD=\${PASSWORD:-p@ss}", MARIADB_DATABASE=test]
    volumes: ["./sql/:/docker-entrypoint-initdb.d:ro"]
`,
  });
  expect(service).toMatchObject([
    { name: 'test-db', kind: 'mysql', port: 3307, env: { DATABASE_URL: 'mysql://app:p%40ss@127.0.0.1:3307/test' } },
    { name: 'queue', kind: 'redis', env: { REDIS_URL: 'redis://127.0.0.1:6379/2' } },
  ]);
  expect(setup.seed).toBe("mysql -u app -pp@ss test < 'sql/1 tables.sql'");
  expect(setup.env.MODE).toBeUndefined();
  expect(checks).toEqual(['node --test [node]']);
});

test.each([
  [node({ test: 'node migrate.js && node --test' }), 'node migrate.js'],
  [node({ load: "docker exec -it db psql -c 'CREATE TABLE a()' -U me" }), "psql -c 'CREATE TABLE a()' -U me"],
  [node({ 'migrate:create': 'x', 'db:migrate': 'knex migrate:latest' }), 'npm run db:migrate'],
  [
    { ...node({ migrate: 'prisma migrate dev' }), 'prisma/migrations/1/migration.sql': '' },
    'npx prisma migrate deploy',
  ],
  [
    { 'api/pyproject.toml': '', 'api/test_a.py': '', 'api/alembic.ini': '' },
    '(cd api && python3 -m alembic upgrade head)',
  ],
  [{ ...node(), 'apps/api/knexfile.js': '', 'examples/knexfile.js': '' }, '(cd apps/api && npx knex migrate:latest)'],
  [node({ tables: 'drizzle-kit push', pretest: 'npm run tables' }), 'npm run tables'],
  [node(), undefined],
])('the seed of %j', async (files, seed) => {
  const { setup, check } = await policyFor({ ...files, '.env.test': 'DATABASE_URL=postgres://localhost/a' });
  expect([setup.seed, check.length]).toEqual([seed, 1]);
});

test('a server that an action starts is found, with its login', async () => {
  const step = '{ uses: some/setup-postgres@v7, with: { username: ci, database: app } }';
  const { service } = await policyFor({ ...node(), '.github/workflows/a.yml': `jobs: { a: { steps: [${step}] } }` });
  expect(service).toEqual([
    { name: 'postgres', kind: 'postgres', env: { POSTGRES_USERNAME: 'ci', POSTGRES_DATABASE: 'app' } },
  ]);
});

test('no value of an untracked file enters the policy, and the scan lets its own addresses by', async () => {
  const rig = Rig.repo({ '.env.example': 'DATABASE_URL=postgres://shop:s3cr3t-Xy@localhost/shop' });
  await initProject(await rig.write({ '.env.test': 'TOKEN=private' }).project());
  const text = rig.read('assay.toml');
  expect(text).not.toContain('private');
  const scan = (path) => scanSecrets([{ path, content: Buffer.from(text) }], {});
  expect([await scan('assay.toml'), await scan('other.toml')]).toMatchObject([[], [{ code: 'secret' }]]);
});

test('an ignored file is not read, and a broken one is passed over', async () => {
  const { service, setup } = await policyFor({
    ...node(),
    '.gitignore': '.env*\n',
    '.env.test': 'DATABASE_URL=postgres://me:private@localhost/a',
    'compose.yml': 'services: [: 1',
    'docker-compose.yml': 'services:\n  a:\n  b: { ports: 7, volumes: [null] }\n',
  });
  expect({ service, ...setup }).toMatchObject({ service: [], copy: [], env: {} });
});

test.each([
  ['package-lock.json', '"node_modules/playwright-core": {\n      "version": "1.50.2",'],
  ['pnpm-lock.yaml', '  playwright-core@1.50.2:\n    resolution: {}'],
  ['yarn.lock', '"playwright-core@npm:1.50.2":\n  version: 1.50.2'],
  ['bun.lock', '"playwright-core": ["playwright-core@1.50.2", ""]'],
])('an image gets the browsers of the Playwright in %s', async (lock, text) => {
  const { lines } = browsersInImage(await filesIn({ 'playwright.config.ts': '', [lock]: text }));
  expect(lines.at(-1)).toContain('playwright@1.50.2 install');
});

test('a server that a called workflow starts is found, and a database that the tests or CI name', async () => {
  const jobs = {
    shared: { uses: 'team/flows/.github/workflows/test-pg.yml@main' },
    own: { services: { db: 'postgres' }, steps: [{ run: 'createdb -U postgres one\npsql -c "CREATE DATABASE two;"' }] },
  };
  const envFor = async (job) => {
    const files = { '.github/workflows/ci.yml': { jobs: { job } }, 'db.js': 'process.env.PGDATABASE ?? "mine"' };
    return (await policyFor({ ...node({}), ...files })).service.map(({ env }) => env);
  };
  expect(await envFor(jobs.shared)).toEqual([{ PGDATABASE: 'postgres' }]);
  expect(await envFor(jobs.own)).toEqual([{ PGDATABASE: 'postgres', ONE_DB: 'one', TWO_DB: 'two' }]);
});
