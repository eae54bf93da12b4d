import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

async function crashed() {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `echo half > half.txt; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  wave.child.kill('SIGKILL');
  await wave.done;
  return fleet;
}

function move(rig, name) {
  const before = rig.dir;
  rig.dir = join(rig.base, name);
  renameSync(before, rig.dir);
  return before;
}

const cycle = async (rig) =>
  JSON.parse((await rig.start(['watchdog', '--once', '--json'], { cwd: rig.env.HOME }).done).stdout).projects;

test('a renamed repository keeps its lane and its backups, whatever a copy or a newcomer in its place does', async () => {
  const fleet = await crashed();
  const copy = join(fleet.base, 'copy');
  cpSync(fleet.dir, copy, { recursive: true });
  const before = move(fleet, 'renamed');
  fleet.git('clone', '-q', '.', before);
  for (const folder of [copy, before]) await fleet.ok('-C', folder, 'gc');

  expect(await cycle(fleet)).toMatchObject([{ root: fleet.dir, status: 'OK' }]);
  expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
  expect((await fleet.assay('-C', copy, 'task', 'diff', 't')).stdout).toBe('');
});

test('a lane from before projects held their ids is found', async () => {
  const fleet = await crashed();
  rmSync(join(fleet.dir, '.git/assay/id'), { force: true });
  rmSync(join(fleet.env.ASSAY_HOME, 'state/claims'), { recursive: true, force: true });
  await fleet.ok('log');
  move(fleet, 'renamed');
  expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+half');
});

test('the watchdog says that it has lost a repository, until a command is run there', async () => {
  const fleet = await Fleet.cheap();
  mkdirSync(join(fleet.base, '.hidden'));
  const before = move(fleet, '.hidden/repo');
  expect(await cycle(fleet)).toMatchObject([{ root: before, status: 'MISSING' }]);
  await fleet.ok('status');
  expect(await cycle(fleet)).toMatchObject([{ root: fleet.dir, status: 'OK' }]);
});

test('a plain folder takes its log with it', async () => {
  const rig = new Rig();
  await rig.ok('log', 'note', 'remembered');
  const before = move(rig, 'renamed');
  mkdirSync(before);
  expect((await rig.ok('-C', before, 'log')).stdout).not.toContain('remembered');
  expect((await rig.ok('log')).stdout).toContain('remembered');
});
