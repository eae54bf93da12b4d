import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, script, WAIT } from '../support/fleet.ts';
import { ASSAY, ROOT } from '../support/rig.ts';
import { POSTGRES } from './support.ts';

const SQL = 'psql $DATABASE_URL -qAt -v ON_ERROR_STOP=1 -c';

test('8 lanes at once drop and create one table, and each sees only its own', async () => {
  const more = `[limits]\nlanes = 8\n[setup]\nseed = "${SQL} 'create table items (seeded int)'"\n${POSTGRES}`;
  const fleet = await Fleet.cheap({ run: `${SQL} 'select seeded from items; drop table items'`, more });
  const ids = [...'abcdefgh'];
  const work = (id) =>
    `${SQL} "drop table items; create table items as select '${id}' as lane"; ${WAIT}; ${SQL} 'table items' > ${id}.txt`;
  await fleet.add(Object.fromEntries(ids.map((id) => [id, work(id)])));
  const wave = fleet.start(['wave']);
  for (const id of ids) await fleet.waiting(id);
  for (const id of ids) await fleet.release(id);
  expect(await wave.done).toMatchObject({ code: 0 });
  expect(ids.map((id) => fleet.read(`${id}.txt`))).toEqual(ids.map((id) => `${id}\n`));
  expect(fleet.processes()).toEqual([]);
});

test('a service that does not start is an error with its log, and spends no attempt', async () => {
  const more = '[[service]]\nname = "queue"\nrun = "echo no licence >&2; exit 3"\nready = "false"\n';
  const fleet = await Fleet.cheap({ more });
  const { code, stdout, stderr } = await fleet.assay('do', script('touch a'), '--id', 'a', '--proof', 'unchanged');
  expect(code).toBe(2);
  expect(stdout + stderr).toMatch(/The service "queue" did not start: it exited with code 3.*no licence/s);
  expect(await fleet.task('a')).toMatchObject({ attemptsSpent: 0 });
});

test('doctor prints the command that installs a missing server', async () => {
  const fleet = await Fleet.cheap({ more: POSTGRES });
  const without = ['--unshare-user', '--uid', '4000', '--dev-bind', '/', '/', '--tmpfs', '/usr/lib/postgresql'];
  const options = { cwd: fleet.dir, env: fleet.env, encoding: 'utf8' };
  const { status, stdout } = spawnSync('bwrap', [...without, process.execPath, ASSAY, 'doctor'], options);
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL +service +The service "db" needs PostgreSQL.*sudo apt-get install postgresql/s);
});

test.runIf(process.getuid() === 0)('an ordinary user gets services too', async () => {
  const fleet = await Fleet.cheap({ run: `${SQL} 'create table a ()'`, more: POSTGRES });
  fleet.commit({ 'notes.txt': 'new' });
  // The project may lie where that user cannot read.
  const libsql = ['libsql', '@libsql', '@neon-rs', 'detect-libc'].map((name) => `node_modules/${name}`);
  for (const path of ['package.json', 'dist/bundle', 'dist/assets', ...libsql]) {
    cpSync(join(ROOT, path), join(fleet.base, 'tool', path), { recursive: true });
  }
  execFileSync('chown', ['-R', '4000:4000', fleet.base]);
  const options = { cwd: fleet.dir, env: fleet.env, encoding: 'utf8', uid: 4000, gid: 4000 };
  const { stdout, stderr } = spawnSync(
    'node',
    [join(fleet.base, 'tool/dist/bundle/assay.js'), 'judge', '--json'],
    options,
  );
  expect(JSON.parse(stdout), stderr).toMatchObject({ verdict: 'admitted' });
});
