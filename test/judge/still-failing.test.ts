import { expect, test } from 'vitest';
import { Fleet, put, source, testOf } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';
import {
  jsLib,
  jsTest,
  jsTests,
  NODE,
  openCourt,
  PYTEST,
  policy,
  pyLib,
  pyTest,
  pyTests,
  stepOf,
  summary,
} from './support.ts';

const WAITS = 'needs-approval still-failing';
const LABEL = 'test/db.test.js::stores';
const NO_DATABASE = {
  ...NODE,
  'schema.sql': 'create table t (n int);\n',
  'test/db.test.js': jsTests(jsTest('stores', 'process.env.DB && lib.add(1, 1)', 2)),
};

test('a change lands beside a failing test only where it is out of its reach', async () => {
  const court = await openCourt(NO_DATABASE);
  const judged = (changes, more) => court.judge(changes, { proof: 'none', ...more });
  const beside = await judged({ 'lib.js': jsLib('x * 2'), 'README.md': 'Doubles with double().\n' });
  expect([summary(beside), stepOf(beside, 'baseline').note]).toEqual([
    'admitted',
    `failing on the base, and not mended: ${LABEL} (out of the change's reach)`,
  ]);
  const SQL = { 'schema.sql': 'crate table t;\n' };
  for (const changes of [SQL, { 'lib.js': jsLib('x', 'b + a') }, { 'lib.js': `${jsLib()}process.title = 'lib';\n` }]) {
    expect(summary(await judged(changes)), JSON.stringify(changes)).toBe(WAITS);
  }
  expect(summary(await judged(SQL, { accepted: [LABEL] }))).toBe('admitted');
  expect(summary(await judged({ 'lib.js': `${jsLib()}process.env.DB = 'memory';\n` }))).toBe('admitted');
});

test('a function is within reach through other code, a decorator or a changed failure', async () => {
  const lib = (double = 'x', half = 'x', head = '') =>
    `${pyLib(double)}\n${head}def half(x):\n    return ${half}\n\ndef quadruple(x):\n    return double(double(x))\n`;
  const court = await openCourt({
    ...PYTEST,
    'lib.py': lib(),
    'tests/test_odd.py': pyTests(pyTest('odd', 'getattr(lib, "ha" + "lf")(4)', 9)),
  });
  const verdictOn = async (text) => summary(await court.judge({ 'lib.py': text }, { proof: 'none' }));
  expect(await verdictOn(lib('x', '+x'))).toBe('admitted');
  for (const text of [lib('x * 2'), lib('x', 'x // 2'), lib('x', 'x', '@(lambda f: f)\n')]) {
    expect(await verdictOn(text), text).toBe(WAITS);
  }
});

test('one step accepts a failure for all work, until the test is mended', async () => {
  const broken = { 'test/db.test.js': testOf('db', 1, 1), 'src/db.js': source('db', 'process.env.DB') };
  const fleet = await Fleet.create({ files: broken });
  expect((await fleet.ok('doctor')).stdout).toMatch(
    /^warn +baseline.*\n.*assay accept.*\n +test\/db.test.js::db of 1/m,
  );
  await fleet.add({ a: put('a.sql', 'a'), b: put('b.sql', 'b') });
  expect((await fleet.assay('wave')).code).toBe(1);
  expect(await fleet.states()).toEqual({ a: 'needs-approval', b: 'needs-approval' });
  expect((await fleet.ok('accept')).stdout).toMatch(/^Accepted 1 failure.*\n +test\/db.test.js::db of 1/);
  expect(fleet.landed().sort()).toEqual(['a', 'b']);
  fleet.commit({ 'c.sql': 'c' });
  expect((await fleet.ok('judge')).stdout).toContain('test/db.test.js::db of 1 (accepted)');

  await fleet.add({ mend: put('src/db.js', source('db', 'n')) });
  await fleet.ok('wave');
  fleet.commit(broken);
  await fleet.add({ d: put('d.sql', 'd'), e: put('e.sql', 'e') });
  await fleet.assay('wave');
  expect(await fleet.states()).toMatchObject({ d: 'needs-approval', e: 'needs-approval' });
  await fleet.ok('task', 'approve', 'd');
  expect(await fleet.states()).toMatchObject({ d: 'landed', e: 'admitted' });

  // A failure that reaches the target after a task's verdict holds it in the queue, and no agent runs again.
  fleet.commit({ 'test/late.test.js': testOf('same', 1, 2) });
  await fleet.assay('wave');
  expect(await fleet.task('e')).toMatchObject({ state: 'admitted', why: expect.stringContaining('assay accept') });
  await fleet.ok('accept');
  await fleet.ok('wave');
  expect(await fleet.task('e')).toMatchObject({ state: 'landed', attempts: [{ number: 1 }] });
});

test('doctor warns where the checks leave out most tests', async () => {
  const agent = 'agent = "mine"\n[agents.mine]\ncommand = ["true"]\n';
  const rig = Rig.repo({
    ...NODE,
    'assay.toml': agent + policy('node --test test/add.test.js', 'node'),
    'test/more.test.js': ['a', 'b', 'c', 'd'].map((title) => `test('${title}', () => {});\n`).join(''),
  });
  expect((await rig.assay('doctor')).stdout).toMatch(
    /^warn +baseline .*\n +No check reports the 4 tests .*\n +test\/more/m,
  );
});

test('doctor is not ready with no check, or with no test that passes', async () => {
  const agent = 'agent = "mine"\n[agents.mine]\ncommand = ["true"]\n';
  const rig = Rig.repo({ ...NO_DATABASE, 'assay.toml': agent });
  const fails = async (pattern) => {
    const { code, stdout } = await rig.assay('doctor');
    expect([code, stdout.includes('Ready'), stdout]).toEqual([1, false, expect.stringMatching(pattern)]);
  };
  await fails(/^FAIL +policy .*has no check/m);
  rig.commit({ 'assay.toml': agent + policy('node --test', 'node'), 'test/add.test.js': null });
  await fails(/^FAIL +baseline +No test passes.*\n.*assay accept/m);
  rig.commit({ 'test/db.test.js': NO_DATABASE['test/db.test.js'].replace("test('", "test.skip('") });
  await fails(/^FAIL +baseline +No test passes/m);
});
