import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { until } from '../support/rig.ts';

const touch = (id) => `echo ${id} > ${id}.txt`;

test('tasks run by priority, and after those that they name have landed', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({
    low: touch('low'),
    later: { run: `cp low.txt later.txt`, after: 'low', priority: 9 },
    high: { run: touch('high'), priority: 5 },
  });
  await fleet.ok('wave', '--lanes', '1');
  expect((await fleet.events('task.started')).map(({ task }) => task)).toEqual(['high', 'low', 'later']);
  expect(fleet.read('later.txt')).toBe('low\n');
});

test('tasks whose paths overlap never run together', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({
    first: { run: `${WAIT}; echo 1 > src/a.txt`, owns: 'src/**' },
    second: { run: 'cp src/a.txt src/b.txt', owns: 'src/b.txt' },
    apart: { run: `${WAIT}; ${touch('apart')}`, owns: 'apart.txt' },
  });
  const wave = fleet.start(['wave']);
  await Promise.all([fleet.waiting('first'), fleet.waiting('apart')]);
  expect(await fleet.states()).toEqual({ first: 'running', second: 'queued', apart: 'running' });
  await Promise.all([fleet.release('first'), fleet.release('apart')]);
  expect((await wave.done).code).toBe(0);
  expect(fleet.read('src/b.txt')).toBe('1\n');
});

test('16 lanes run at once, two of them on one port, and each commit lands with a receipt that says what ran', async () => {
  const fleet = await Fleet.cheap();
  const ids = Array.from({ length: 16 }, (_, index) => `n${index}`);
  const serve = `node -e "require('net').createServer().listen(8080, () => require('fs').writeFileSync('/tmp/up', ''))" & until [ -e /tmp/up ]; do sleep 0.1; done`;
  await fleet.add(
    Object.fromEntries(ids.map((id, index) => [id, `${index < 2 ? serve : ':'}; ${WAIT}; ${touch(id)}`])),
  );
  const wave = fleet.start(['wave', '--lanes', '16']);
  await Promise.all(ids.map((id) => fleet.waiting(id)));
  await Promise.all(ids.map((id) => fleet.release(id)));

  expect((await wave.done).code).toBe(0);
  expect(fleet.landed().sort()).toEqual([...ids].sort());
  expect(fleet.git('status', '--porcelain')).toBe('');
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.ran).toEqual({ on: 'own-tree' });
  expect(fleet.lanes()).toEqual([]);
  expect(fleet.processes()).toEqual([]);
});

test('two waves at once run and land each task once', async () => {
  const fleet = await Fleet.cheap();
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  await fleet.add(Object.fromEntries(ids.map((id) => [id, touch(id)])));
  const waves = await Promise.all([fleet.assay('wave', '--lanes', '2'), fleet.assay('wave', '--lanes', '2')]);
  expect(waves.map(({ code }) => code)).toEqual([0, 0]);
  expect(fleet.landed().sort()).toEqual(ids);
  expect(await fleet.events('task.started')).toHaveLength(ids.length);
  await fleet.ok('log', 'verify');
});

test('a watching wave takes tasks as they come, and sits out a halt', async () => {
  const fleet = await Fleet.cheap();
  const wave = fleet.start(['wave', '--watch']);
  await fleet.add({ first: touch('first') });
  await until(() => fleet.landed().length === 1);
  await fleet.add({ second: `${WAIT}; ${touch('second')}` });
  await fleet.waiting('second');
  await fleet.ok('halt');
  await until(() => wave.output.stderr.includes('The project was halted.'));
  await fleet.ok('resume');
  await fleet.release('second', 2);
  await until(() => fleet.landed().length === 2);
  wave.child.kill('SIGINT');
  expect((await wave.done).code).toBe(0);
});

test("a lane's folder that is deleted under it costs no attempt, and is not read as a change", async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({
    t: {
      run: `touch /outbox/waiting; while [ -e assay.toml ] && [ ! -e /outbox/go ]; do sleep 0.1; done; ${touch('t')}`,
      attempts: 1,
    },
  });
  const wave = fleet.start(['wave']);
  rmSync(await fleet.waiting('t'), { recursive: true });
  await fleet.release('t', 2);
  expect((await wave.done).code).toBe(0);
  expect((await fleet.task('t')).attempts.map(({ verdict }) => verdict)).toEqual(['error', 'admitted']);
  expect(fleet.git('diff', '--name-status', fleet.first, 'main')).toBe('A\tt.txt');
});

test('a red baseline stops the wave before any agent is paid', async () => {
  const fleet = await Fleet.cheap({ run: 'echo no such tool; exit 127' });
  await fleet.add({ a: touch('a'), b: touch('b') });
  const { code, stdout } = await fleet.assay('wave', '--lanes', '1');
  expect(code).toBe(2);
  expect(stdout).toContain('no such tool');
  expect(await fleet.events('task.lane-ended')).toEqual([]);
  expect(await fleet.task('a')).toMatchObject({ state: 'queued', attemptsSpent: 0, attempts: [{ verdict: 'error' }] });
});

test('errors in three tasks in a row stop the wave', async () => {
  const fleet = await Fleet.cheap({ top: 'examiner = "nobody"' });
  await fleet.add({ a: ':', b: ':', c: ':', d: ':' });
  const { code, stdout } = await fleet.assay('wave', '--lanes', '1');
  expect(code).toBe(2);
  expect(stdout).toContain('Stopped after 3 errors in a row');
  expect((await fleet.task('d')).attempts).toEqual([]);
});

test('an idle lane is ended, judged and put in the ledger; so is one that never stops', async () => {
  const idle = await Fleet.cheap({ more: '[limits]\nidle_minutes = 0.02' });
  const endless = await Fleet.cheap({ more: '[limits]\nminutes = 0.02' });
  await idle.add({ t: { run: 'sleep 600', attempts: 1 } });
  await endless.add({ t: { run: 'while :; do echo; sleep 0.1; done', attempts: 1 } });
  await Promise.all([idle.assay('wave'), endless.assay('wave')]);
  expect((await idle.task('t')).attempts).toMatchObject([{ verdict: 'refused', ending: { kind: 'stalled' } }]);
  expect((await idle.json('incidents')).incidents).toMatchObject([{ class: 'stall', task: 't' }]);
  expect((await endless.task('t')).attempts[0].ending.note).toContain('ran out of time');
});

test('a lane that its agent left unreadable, or nested without end, is still put away', async () => {
  const fleet = await Fleet.cheap();
  const deep = `node -e "for (let i = 0; i < 30; i++) { fs.mkdirSync('d'.repeat(200)); process.chdir('d'.repeat(200)); }"`;
  await fleet.add({ deep: { run: `${touch('deep')}; ${deep}`, attempts: 1 }, closed: `${touch('closed')}; chmod 0 .` });
  await fleet.assay('wave');
  expect(await fleet.states()).toEqual({ deep: 'failed', closed: 'landed' });
  expect(fleet.lanes()).toEqual([]);
});
