import { execSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { Podman } from '../support/podman.ts';
import { until } from '../support/rig.ts';
import { POSTGRES, servedIn } from './support.ts';

const podman = new Podman();
const SQL = 'psql $DATABASE_URL -qAt -v ON_ERROR_STOP=1 -c';
const FILES = `ls -d /usr/lib/postgresql/*/bin/{postgres,initdb,psql,pg_isready} /usr/lib/postgresql/*/lib/{plpgsql,dict_snowball}.so \
  /usr/share/{postgresql,zoneinfo/Etc} /usr/bin/{tar,readlink,tail}`;

beforeAll(() =>
  podman.importImage('servers', 'node', execSync(FILES, { shell: 'bash', encoding: 'utf8' }).match(/.+/g)),
);
afterAll(() => podman.remove());

async function fleetWith(more) {
  const fleet = await Fleet.cheap({ top: 'sandbox = "podman"\nimage = "servers"', more });
  Object.assign(fleet.env, podman.env);
  return fleet;
}

test("in containers, the image's PostgreSQL is seeded, is fresh each time and out of sight, and dies with Assay", async () => {
  const setup = `[setup]
seed = "${SQL} 'create table t as select 1'"
env = { PATH = "$PATH:${execSync('ls -d /usr/lib/postgresql/*/bin | tail -n 1').toString().trim()}" }`;
  const fleet = await fleetWith(`${setup}\n${POSTGRES}`);
  const { sh } = await servedIn(fleet);
  const use = `${SQL} 'insert into t values (2)' -c 'table t'; ls -A /tmp; cat /proc/[0-9]*/comm | sed -n /postgres/p`;
  expect([await sh(use), await sh(use)]).toEqual(['1\n2', '1\n2']);

  await fleet.add({ a: WAIT });
  const wave = fleet.start(['wave']);
  await fleet.waiting('a');
  wave.child.kill('SIGKILL');
  await until(async () => (await podman.run('ps', '--all', '--quiet')) === '', 'the containers to go');
});

test('an image that lacks a server is told how to get it', async () => {
  const fleet = await fleetWith('[[service]]\nname = "cache"\nkind = "redis"');
  expect((await fleet.assay('doctor')).stdout).toMatch(/not in the image.*apt-get install -y redis-server/s);
});
