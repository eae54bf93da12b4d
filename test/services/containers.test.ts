// A machine with Podman and no bubblewrap, as a Mac is. No image can be pulled here, so the base image is made of the
// host's own tools, and its package managers only note what they are asked for. The longest tests need TESTS=full.
import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { containerfileOf } from '../../src/repo/init/image/containerfile.ts';
import { Fleet, policy, script, source, testOf, WAIT } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { Podman } from '../support/podman.ts';
import { Rig, until, writeFiles } from '../support/rig.ts';
import { POSTGRES, servedIn } from './support.ts';

const podman = new Podman();
const PATH = join(podman.folder, 'bin');
const MAC = { ...podman.env, PATH, BUILDAH_ISOLATION: 'chroot' };

const SQL = 'psql $DATABASE_URL -qAt -v ON_ERROR_STOP=1 -c';
const FILES = `ls -d /usr/lib/postgresql/*/bin/{postgres,initdb,psql,pg_isready} /usr/lib/postgresql/*/lib/{plpgsql,dict_snowball}.so \
  /usr/share/{postgresql,zoneinfo/Etc} /usr/bin/{tar,readlink,tail}`;

beforeAll(async () => {
  mkdirSync(PATH);
  const programs = readdirSync('/usr/bin').filter((name) => !/^(bwrap|docker|node)$/.test(name));
  for (const name of programs) symlinkSync(`/usr/bin/${name}`, join(PATH, name));
  symlinkSync(process.execPath, join(PATH, 'node'));
  await podman.importImage('tools', 'node', execSync(FILES, { shell: 'bash', encoding: 'utf8' }).match(/.+/g));
  const context = writeFiles(join(podman.folder, 'base'), {
    note: '#!/bin/sh\necho "$@" >> /asked\n',
    Containerfile: 'FROM tools\nCOPY --chmod=755 note /usr/bin/apt-get\nCOPY --chmod=755 note /usr/bin/npm\n',
  });
  await podman.run('build', '--isolation=chroot', '-t', /^FROM (.*)/m.exec(containerfileOf([]))[1], context);
});
afterAll(() => podman.remove());

test('init builds an image, and a task lands in it with git at work', async () => {
  const rig = Rig.repo({ 'package.json': '{ "type": "module" }', 'src/same.js': source('same', 'n') });
  rig.commit({ 'test/same.test.js': testOf('same', 1, 1) });
  Object.assign(rig.env, MAC);
  const { written, image } = await rig.json('init');
  expect(written).toContain('.assay/Containerfile');
  expect(rig.read('assay.toml')).not.toContain('image');
  const asked = await podman.run('run', '--rm', '--network=none', image.name, 'cat', '/asked');
  expect(asked).toMatch(/install -y .* git .*\ninstall -g @anthropic-ai\/claude-code/);

  // The image's npm is only a stand-in.
  const drafted = rig.read('assay.toml').replace(/^run = "npm install".*\n/m, '');
  rig.write({ 'assay.toml': drafted + policy().slice(policy().indexOf('[agents')) });
  await rig.ok('do', script('git config safe.directory > trusted.md'), '--agent', 'puppet');
  expect(rig.read('trusted.md')).toBe('*\n');
});

test("a clone's own Containerfile is not built unasked, and a missing image names the fix", async () => {
  const rig = Rig.repo({ 'assay.toml': policy(), '.assay/Containerfile': 'FROM tools\nRUN touch /theirs\n' });
  Object.assign(rig.env, MAC);
  expect((await rig.ok('init')).stdout).toMatch(/podman build -t assay-\w+ - < .assay\/Containerfile/);
  expect((await rig.assay('doctor')).stdout).toMatch(/does not have the image assay-.*Run `assay init`/s);
});

slow('the demo builds its own', async () => {
  const rig = new Rig();
  Object.assign(rig.env, MAC, { TMPDIR: rig.base });
  const { receipt, tasks } = await rig.json('demo');
  expect(tasks.map(({ state }) => state)).toEqual(['failed', 'landed']);
  expect(receipt.predicate.sandbox.kind).toBe('podman');
});

async function fleetWith(more) {
  const fleet = await Fleet.cheap({ top: 'sandbox = "podman"\nimage = "tools"', more });
  Object.assign(fleet.env, podman.env);
  return fleet;
}

test("the image's PostgreSQL is seeded, and out of sight", async () => {
  const programs = execSync('ls -d /usr/lib/postgresql/*/bin | tail -n 1', { encoding: 'utf8' }).trim();
  const setup = `[setup]\nseed = "${SQL} 'create table t as select 1'"\nenv.PATH = "$PATH:${programs}"\n`;
  const { sh } = await servedIn(await fleetWith(setup + POSTGRES));
  expect(await sh(`${SQL} 'table t'; ls -A /tmp; cat /proc/[0-9]*/comm | sed -n /postgres/p`)).toBe('1');
});

slow("a lane's services die with Assay", async () => {
  const fleet = await fleetWith(POSTGRES);
  await fleet.add({ a: WAIT });
  const wave = fleet.start(['wave']);
  await fleet.waiting('a');
  expect((await podman.run('ps', '--quiet')).split('\n')).toHaveLength(3);
  wave.child.kill('SIGKILL');
  await until(async () => (await podman.run('ps', '--all', '--quiet')) === '', 'the containers to go');
});

slow('an image that lacks a server is told how to get it', async () => {
  const fleet = await fleetWith('[[service]]\nname = "cache"\nkind = "redis"');
  expect((await fleet.assay('doctor')).stdout).toMatch(/not in the image.*apt-get install -y redis-server/s);
});
