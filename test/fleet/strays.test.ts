import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';

const commit = (name) => `echo work > ${name}; git add -A; git commit -qm ${name}`;

test("work that is in the lane's repository and not in its folder is found", async () => {
  const fleet = await Fleet.cheap();
  const mark = join(fleet.base, 'ran-on-the-host');
  const tasks = {
    branch: `git switch -qc side; ${commit('branch')}; git switch -q -; git config core.fsmonitor 'touch ${mark}'`,
    detached: `git switch -q --detach; ${commit('detached')}; git switch -q main`,
    stash: 'echo work > stash; git stash -qu',
    nested: `echo .trees > .gitignore; git worktree add -q .trees/x; cd .trees/x; ${commit('nested')}; touch nested2`,
    outside: `git worktree add -q /tmp/x; cd /tmp/x; ${commit('outside')}`,
    both: `git switch -qc try; ${commit('abandoned')}; git switch -q -; git worktree add -q copy; touch both`,
  };
  await fleet.add(Object.fromEntries(Object.entries(tasks).map(([id, run]) => [id, { run, attempts: 1 }])));
  await fleet.assay('wave');

  const landed = fleet.git('diff', '--name-only', fleet.first, 'main').split('\n');
  expect(landed).toEqual(['.gitignore', 'both', 'branch', 'detached', 'nested', 'nested2', 'outside', 'stash']);
  const { aside } = (await fleet.task('both')).attempts[0];
  expect(aside).toMatchObject([{ name: 'the branch try' }]);
  expect(fleet.git('show', `${aside[0].commit}:abandoned`)).toBe('work');
  expect(existsSync(mark)).toBe(false);
});

test('recovery finds a side branch too', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: `git switch -qc side; ${commit('side')}; git switch -q -; ${WAIT}` });
  const wave = fleet.start(['wave']);
  await fleet.waiting('t');
  wave.child.kill('SIGKILL');
  await wave.done;
  expect((await fleet.ok('task', 'diff', 't')).stdout).toContain('+work');
});

test("a person's commit after `task checkout` is never left behind in silence", async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ asks: 'touch .envrc', waits: 'touch in-the-way' });
  await fleet.write({ 'in-the-way': 'mine' }).assay('wave');
  fleet.write({ 'in-the-way': null });
  for (const id of ['asks', 'waits']) {
    await fleet.ok('task', 'checkout', id);
    fleet.commit({ 'mine.txt': id });
  }
  expect(await fleet.json('task', 'approve', 'asks')).toMatchObject({ error: { code: 'work-left-behind' } });
  expect((await fleet.assay('wave')).stderr).toContain('Your commits on assay/waits-attempt-1');
  expect(fleet.landed()).toEqual([]);
  fleet.git('branch', '-m', 'assay/asks-attempt-1', 'mine');
  await fleet.ok('task', 'approve', 'asks');
});

test('no lane starts while a held-out test is committed, in its folder or as a copy', async () => {
  const helper = 'export const helper = "which the repository has too";\n';
  const far = "check('the far case, which no agent may see', 41);\n";
  const fleet = await Fleet.cheap({ files: { 'test/helper.js': helper } });
  fleet.write({ 'exam/test/far.js': far, 'exam/test/helper.js': helper });
  await fleet.add({ t: { run: 'touch t', heldout: join(fleet.dir, 'exam') }, other: 'touch other' });
  for (const files of [
    { 'exam/test/far.js': 'edited since\n' },
    { exam: null, 'renamed.js': far },
    { 'renamed.js': null, 'copy/far.js': far.replaceAll("'", '"') },
  ]) {
    fleet.commit(files);
    expect((await fleet.assay('wave')).stderr).toContain(`${Object.keys(files).at(-1)} is a held-out test of task t`);
  }
  expect(fleet.git('ls-tree', 'main', 't', 'other')).toBe('');
  fleet.commit({ copy: null });
  await fleet.ok('wave');
});
