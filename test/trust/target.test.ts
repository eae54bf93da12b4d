import { expect, test } from 'vitest';
import { Fleet, policy, script } from '../support/fleet.ts';
import { Rig } from '../support/rig.ts';
import { cloneOf } from './support.ts';

const naming = (target, run = 'test ! -e broken', more = '') => ({
  'assay.toml': policy({ top: `target = "${target}"`, check: `run = "${run}"`, more }),
});
const hasFile = (rig, branch, path) => rig.git('ls-tree', '--name-only', branch, path) === path;

function branchThatNamesItself(rig, name = 'topic') {
  rig.git('switch', '-qc', name);
  rig.commit(naming(name, 'true', '[watchdog]\nremote = "origin"'));
  rig.commit({ broken: '' });
}

function repoOn(trunk) {
  const rig = new Fleet(naming(trunk));
  rig.git('init', '-q', '-b', trunk);
  rig.commit();
  return rig;
}

test.each(['main', 'develop', 'trunk'])('a branch that names itself is judged by the policy of %s', async (trunk) => {
  const rig = repoOn(trunk);
  branchThatNamesItself(rig);
  await rig.assay('init');
  expect(await rig.json('judge')).toMatchObject({ verdict: 'refused', base: rig.git('rev-parse', trunk) });
});

test("in a clone, origin's default branch outranks a contributor's main, and the watchdog ignores their remote", async () => {
  const origin = repoOn('stable');
  const clone = cloneOf(origin);
  branchThatNamesItself(clone, 'main');
  await clone.ok('init');
  await clone.assay('trust');
  expect((await clone.json('judge')).verdict).toBe('refused');
  await clone.ok('watchdog', '--once');
  expect(origin.git('for-each-ref', 'refs/assay')).toBe('');
});

test('a branch that nothing else speaks for is the target only once the user says so', async () => {
  const rig = repoOn('stable');
  branchThatNamesItself(rig);
  expect((await rig.json('judge', '--trust')).error).toMatchObject({ code: 'no-target' });
  await rig.ok('trust', '--target', 'stable');
  expect((await rig.json('judge')).verdict).toBe('refused');
});

test('the first task after init lands on a side branch, and so do later ones', async () => {
  const rig = Rig.repo({ a: '' });
  rig.git('switch', '-qc', 'side');
  await rig.write(naming('side')).ok('init');
  for (const name of ['one', 'two']) await rig.ok('do', script(`touch ${name}`), '--proof', 'unchanged');
  expect([hasFile(rig, 'side', 'two'), hasFile(rig, 'main', 'one')]).toEqual([true, false]);
});

test('an uncommitted target is not obeyed, and a task does not follow a committed one unasked', async () => {
  const fleet = await Fleet.cheap();
  fleet.git('branch', 'other');
  await fleet.add({ one: 'touch one' });
  await fleet.write(naming('other')).ok('wave');
  expect([hasFile(fleet, 'main', 'one'), hasFile(fleet, 'other', 'one')]).toEqual([true, false]);

  await fleet.add({ two: 'touch two' });
  fleet.commit();
  fleet.git('branch', '-f', 'other');
  await fleet.assay('wave');
  expect(await fleet.task('two')).toMatchObject({ state: 'failed', why: expect.stringContaining('made for main') });
  await fleet.ok('task', 'retry', 'two');
  await fleet.ok('wave');
  expect([hasFile(fleet, 'main', 'two'), hasFile(fleet, 'other', 'two')]).toEqual([false, true]);
});

test('a clone of one branch does not take its word for the target', async () => {
  const origin = repoOn('main');
  branchThatNamesItself(origin);
  origin.git('switch', '-q', 'main');
  const clone = cloneOf(origin, '--single-branch', '--branch', 'topic');
  await clone.ok('init');
  expect((await clone.json('judge', '--trust')).error).toMatchObject({ code: 'no-target' });
});
