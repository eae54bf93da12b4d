import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { orElse } from '../../src/util/errors.ts';
import { Fleet } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';
import { POSTGRES, servedIn } from './support.ts';

const SERVER = `const fs = require('node:fs');
const file = process.env.HOME + '/note';
let note = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
process.on('SIGTERM', () => setImmediate(() => { fs.writeFileSync(file, note); process.exit(); }));
require('node:http').createServer((request, reply) => reply.end((note += request.url.slice(1)))).listen(7000);
`;
const ALL = `[setup]
seed = "sh seed.sh"

${POSTGRES}
[[service]]
name = "legacy"
kind = "mysql"
env = { DB_USER = "o'neil", DB_PASSWORD = 'p\\w', DB_NAME = "old-shop" }

[[service]]
name = "cache"
kind = "redis"
env = { REDIS_URL = "redis://default:p%40ss@cache:6380/0" }

[[service]]
name = "notes"
run = "node server.js && echo stopped"
ready = "curl -f http://localhost:7000"
`;
const USE = `psql "$DATABASE_URL" -qAtc "set client_min_messages = error; create table if not exists t (v text); insert into t values ('$1'); select string_agg(v, '') from t"
mariadb -u "$DB_USER" -p"$DB_PASSWORD" "$DB_NAME" -Ne "create table if not exists t (v text); insert into t values ('$1'); select group_concat(v separator '') from t"
redis-cli --no-auth-warning -u "$REDIS_URL" append t "$1" >/dev/null; redis-cli --no-auth-warning -u "$REDIS_URL" get t
curl -s http://notes:7000/$1`;

test('each kind starts from what the seed left, keeps nothing of a run, and shows only its port', async () => {
  const rig = Rig.repo({ 'assay.toml': ALL, 'server.js': SERVER, 'seed.sh': `set -e -- a\n${USE}` });
  const { sh, steps } = await servedIn(rig);
  expect(await sh(`set -- b\n${USE}`)).toBe('ab\nab\nab\nab');
  const looks = 'cat /proc/[0-9]*/comm | sort -u | xargs; find /tmp /dev/shm "$HOME" -mindepth 1 -type f';
  const [used, seen] = (await sh(`set -- c\n${USE}\necho; echo --; ${looks}`)).split('\n--\n');
  expect(used).toBe('ac\nac\nac\nac');
  expect(seen).toMatch(/^((cat|sh|sort|xargs) ?)+$/);
  expect(steps).toEqual(['seed']);
  // This process keeps a git running while its project is open.
  const isServer = (pid) =>
    pid !== `${process.pid}` && orElse(() => readFileSync(`/proc/${pid}/comm`, 'utf8') !== 'git\n');
  expect(Fleet.prototype.processes.call(rig).filter(isServer)).toEqual([]);
});

test('a new or changed migration seeds again, and no other change does', async () => {
  const policy = `[setup]\nseed = "cat db/migrations/* | psql -q -v ON_ERROR_STOP=1 $DATABASE_URL"\n${POSTGRES}`;
  const rig = Rig.repo({ 'assay.toml': policy, 'db/migrations/1.sql': 'create table a ();', 'src/app.js': '' });
  const { sh, steps } = await servedIn(rig);
  const after = async (files) => {
    rig.commit(files);
    const tables = await sh(
      `psql $DATABASE_URL -Atc "select tablename from pg_tables where schemaname = 'public' order by 1"`,
    );
    return `${tables.split('\n')}, seeded ${steps.length}`;
  };
  expect(await after({})).toBe('a, seeded 1');
  expect(await after({ 'src/app.js': '1', 'src/new.js': '' })).toBe('a, seeded 1');
  expect(await after({ 'db/migrations/2_ab_test.py': 'create table b ();' })).toBe('a,b, seeded 2');
  expect(await after({ 'db/migrations/1.sql': 'create table c ();' })).toBe('b,c, seeded 3');
  await expect(after({ 'db/migrations/3.sql': "alter system set hba_file = '/nowhere';" })).rejects.toMatchObject({
    code: 'setup-failed',
    message: expect.stringContaining('After the seed'),
  });
});

test.each([
  ['[[service]]\nname = "a"', 'needs either kind, or run and ready'],
  ['[[service]]\nname = "a"\nrun = "x"', 'needs either kind, or run and ready'],
  ['[[service]]\nname = "a"\nkind = "postgresql"', 'postgres'],
  ['[[service]]\nname = "../a"\nkind = "redis"', 'must be one word'],
  ['[[service]]\nname = "a"\nkind = "redis"\nport = 80', 'from 1024'],
  [`${POSTGRES}[[service]]\nname = "b"\nkind = "postgres"`, 'two servers on one port'],
  ['[setup]\nseed = "x"', 'needs a [[service]]'],
  ['[setup]\ncopy = ["../.env"]', 'from the root'],
  ['[setup]\ncopy = ["/etc/hosts"]', 'from the root'],
])('%j is refused', (text, message) => {
  expect(() => parsePolicy(Buffer.from(text))).toThrow(message);
});
