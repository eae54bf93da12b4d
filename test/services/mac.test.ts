// A machine with Podman and no bubblewrap, as a Mac is. No image can be pulled here, so the base image is made of the
// host's own tools, and its package managers only note what they are asked for.
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { containerfileOf } from '../../src/repo/init/image/containerfile.ts';
import { addFunction, policy, script, source, testOf } from '../support/fleet.ts';
import { Podman } from '../support/podman.ts';
import { Rig, writeFiles } from '../support/rig.ts';

const podman = new Podman();
const PATH = join(podman.folder, 'bin');
const MAC = { ...podman.env, PATH, BUILDAH_ISOLATION: 'chroot' };

beforeAll(async () => {
  mkdirSync(PATH);
  const programs = readdirSync('/usr/bin').filter((name) => !/^(bwrap|docker|node)$/.test(name));
  for (const name of programs) symlinkSync(`/usr/bin/${name}`, join(PATH, name));
  symlinkSync(process.execPath, join(PATH, 'node'));
  await podman.importImage('tools', 'node');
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

  rig.write({ 'assay.toml': rig.read('assay.toml') + policy().slice(policy().indexOf('[agents')) });
  const work = `git config --system safe.directory && ${addFunction('twice')}`;
  await rig.ok('do', script(work), '--agent', 'puppet');
  expect(rig.read('src/twice.js')).toContain('n * 2');
});

test("a clone's own Containerfile is not built unasked, and a missing image names the fix", async () => {
  const rig = Rig.repo({ 'assay.toml': policy(), '.assay/Containerfile': 'FROM tools\nRUN touch /theirs\n' });
  Object.assign(rig.env, MAC);
  expect((await rig.ok('init')).stdout).toMatch(/podman build -t assay-\w+ - < .assay\/Containerfile/);
  expect((await rig.assay('doctor')).stdout).toMatch(/does not have the image assay-.*Run `assay init`/s);
});

test('the demo builds its own', async () => {
  const rig = new Rig();
  Object.assign(rig.env, MAC, { TMPDIR: rig.base });
  const { receipt, tasks } = await rig.json('demo');
  expect(tasks.map(({ state }) => state)).toEqual(['failed', 'landed']);
  expect(receipt.predicate.sandbox.kind).toBe('podman');
});
