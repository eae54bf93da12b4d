import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';

const stateOf = (rig, ...parts) => join(rig.dir, '.git/assay', ...parts);

/** Makes them old enough for gc too. */
function objectsOf(rig) {
  const paths = readdirSync(stateOf(rig, 'store'), { recursive: true }).map((path) => stateOf(rig, 'store', path));
  for (const path of paths) utimesSync(path, 0, 0);
  return paths.filter((path) => statSync(path).isFile());
}

function loseLog(rig, leave) {
  for (const end of ['-wal', '-shm']) rmSync(stateOf(rig, `log.db${end}`), { force: true });
  leave(stateOf(rig, 'log.db'));
}

const addWithTests = (rig, id) => rig.ok('task', 'add', id, '--id', id, '--tests', rig.folder(id, { 'a.test.js': id }));

test('a log that is missing, empty, cut or overwritten stops gc, and `log restore` brings it back', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'touch a' });
  await fleet.ok('wave');
  await addWithTests(fleet, 'after-the-checkpoint');
  const objects = objectsOf(fleet);
  expect((await fleet.json('log', 'restore')).error.message).toContain('is whole');

  const losses = [
    rmSync,
    truncateSync,
    (path) => truncateSync(path, 4096),
    (path) => writeFileSync(path, 'x'.repeat(9000)),
  ];
  for (const leave of losses) {
    loseLog(fleet, leave);
    await fleet.assay('status');
    expect((await fleet.json('gc')).error).toMatchObject({
      code: 'log-lost',
      hint: expect.stringContaining('assay log restore'),
    });
    await fleet.ok('log', 'restore');
  }
  await fleet.ok('gc');
  expect(objectsOf(fleet)).toEqual(expect.arrayContaining(objects));
  expect(await fleet.states()).toEqual({ t: 'landed' });
  expect(await fleet.json('log', 'verify')).toMatchObject({ valid: true, anchored: true });
});

test('an export restores a log, unless it was edited, and an older one only when asked', async () => {
  const rig = Rig.repo();
  await addWithTests(rig, 'first');
  const exported = (await rig.ok('log', 'export')).stdout;
  await rig.ok('log', 'note', 'later');
  rig.write({ 'old.jsonl': exported, 'edited.jsonl': exported.replace('first', 'other') });
  loseLog(rig, rmSync);
  expect((await rig.json('log', 'restore', 'edited.jsonl')).error.code).toBe('cannot-restore');
  expect((await rig.json('log', 'restore', 'old.jsonl')).error.hint).toContain('--older');
  await rig.ok('log', 'restore', 'old.jsonl', '--older');
  expect((await rig.ok('log', 'export')).stdout.startsWith(exported)).toBe(true);
});

test("`log restart` deletes nothing, though tasks' ids are used again", async () => {
  const fleet = await Fleet.cheap();
  await addWithTests(fleet, 'other');
  await fleet.ok('task', 'cancel', 'other');
  await fleet.add({ t: `echo old > half; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  expect((await fleet.json('log', 'restart')).error.code).toBe('wave-running');
  wave.child.kill('SIGKILL');
  await wave.done;
  const objects = objectsOf(fleet);
  loseLog(fleet, rmSync);

  const { setAside } = await fleet.json('log', 'restart');
  await fleet.add({ t: 'touch new' });
  await fleet.ok('wave');
  await fleet.ok('gc');
  expect(objectsOf(fleet)).toEqual(expect.arrayContaining(objects));
  expect(readFileSync(join(setAside[1], 't@1/work/half'), 'utf8')).toBe('old\n');
  expect(fleet.git('rev-parse', `${setAside[2]}tasks/t/1`)).toBe(fleet.first);
});

test('gc deletes nothing behind an older log, or an object that is gone', async () => {
  const fleet = await Fleet.cheap();
  await addWithTests(fleet, 'first');
  const project = await fleet.project();
  const manifest = project.store.pathOf(project.log.latest('task.added').tests);
  const content = readFileSync(manifest);
  rmSync(manifest);
  const objects = objectsOf(fleet);
  expect((await fleet.json('gc')).error.code).toBe('store-damaged');
  writeFileSync(manifest, content);

  const files = ['log.db', 'log.db-wal'].map((name) => stateOf(fleet, name)).filter((path) => existsSync(path));
  const older = files.map((path) => readFileSync(path));
  await fleet.ok('log', 'note', 'later');
  loseLog(fleet, rmSync);
  for (const [index, path] of files.entries()) writeFileSync(path, older[index]);
  for (const command of ['gc', 'wave']) expect((await fleet.json(command)).error.code).toBe('log-altered');
  expect(objectsOf(fleet)).toEqual(expect.arrayContaining(objects));
});

test('a clone that fetched checkpoints has lost nothing', async () => {
  const [origin, clone] = [Rig.repo(), Rig.repo()];
  await origin.ok('log', 'note', 'first');
  clone.git('fetch', '-q', origin.dir, 'refs/assay/checkpoints/*:refs/assay/checkpoints/*');
  await clone.ok('gc');
  await clone.ok('log', 'note', 'own');
});
