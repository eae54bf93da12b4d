import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { ASSAY } from '../support/rig.ts';

test('work that a person takes off the target is no longer landed, and nothing builds on it', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ first: 'echo 1 > first', admitted: { run: 'touch in-the-way', after: 'first' } });
  await fleet.write({ 'in-the-way': 'mine' }).assay('wave');
  await fleet.write({ 'in-the-way': null }).add({ queued: { run: 'touch queued', after: 'first' } });
  const landed = fleet.git('rev-parse', 'main');
  fleet.git('reset', '-q', '--hard', 'HEAD^');

  expect((await fleet.assay('wave')).stderr).toMatch(/no longer on main.*assay task retry first/);
  expect(await fleet.states()).toEqual({ first: 'failed', admitted: 'admitted', queued: 'queued' });
  expect(fleet.landed()).toEqual([]);

  fleet.git('reset', '-q', '--hard', landed);
  expect(await fleet.task('first')).toMatchObject({ state: 'landed', commit: landed });
  fleet.git('revert', '--no-edit', 'HEAD');
  expect((await fleet.ok('status')).stdout).toContain('no longer on main');
  await fleet.ok('task', 'retry', 'first');
  await fleet.assay('wave');
  expect(await fleet.states()).toMatchObject({ first: 'landed', queued: 'landed' });
});

test('a commit that was rebased, amended or squashed is still landed, and is said to have no receipt', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ t: 'echo 1 > t' });
  await fleet.ok('wave');
  const expectRewritten = async () => {
    const commit = fleet.git('rev-parse', 'main');
    const why = expect.stringContaining(`assay judge ${commit.slice(0, 8)}`);
    expect(await fleet.task('t')).toMatchObject({ state: 'landed', commit, why });
  };
  fleet.git('switch', '-qc', 'upstream', fleet.first);
  fleet.commit({ theirs: '' });
  fleet.git('rebase', '-q', 'upstream', 'main');
  await expectRewritten();
  fleet.write({ t: '2\n' }).git('commit', '-qa', '--amend', '-m', 'In my words');
  await expectRewritten();
  fleet.git('reset', '-q', '--soft', fleet.first);
  fleet.git('commit', '-qm', 'All in one', '--date=2001-01-01T00:00:00');
  await expectRewritten();

  expect((await fleet.ok('status')).stdout).toContain('has no receipt');
  expect((await fleet.ok('wave')).stderr).toContain('has no receipt');
  await fleet.ok('judge', 'main');
  expect((await fleet.json('status')).notices).toEqual([]);
});

const CHANGE = 'echo new > a.txt; mkdir b; touch b/new; rm gone; seq 300000 > z.big';
const FILES = { 'a.txt': 'old\n', gone: 'gone\n', 'z.big': 'small\n' };

test('a landing that breaks off leaves the checkout as it was', async () => {
  const fleet = await Fleet.cheap({ files: { ...FILES, '.gitattributes': '*.big filter=big\n' } });
  const smudge = 'test ! -d b && cat';
  for (const setting of Object.entries({ clean: 'cat', smudge, required: 'true' }))
    fleet.git('config', `filter.big.${setting[0]}`, setting[1]);
  await fleet.add({ t: CHANGE });
  await fleet.assay('wave');
  expect(await fleet.task('t')).toMatchObject({ state: 'admitted', why: expect.stringContaining('smudge') });
  expect([fleet.git('status', '--porcelain'), existsSync(join(fleet.dir, 'b'))]).toEqual(['', false]);
  fleet.git('config', 'filter.big.smudge', 'cat');
  await fleet.ok('wave');
});

test('so does one that fills the disk', async () => {
  const fleet = await Fleet.cheap({ files: FILES });
  await fleet.add({ t: CHANGE });
  await fleet.write({ gone: 'in the way' }).assay('wave');
  fleet.git('switch', '-qf', '--detach');
  const small = fleet.folder('small', {});
  const steps = `mount -t tmpfs -o size=512k none ${small} && git worktree add -q ${small}/main main || exit
    "$@" wave >&2; git -C ${small}/main status --porcelain; cat ${small}/main/z.big`;
  const { stdout, stderr } = spawnSync('unshare', ['-Urm', 'sh', '-c', steps, 'sh', process.execPath, ASSAY], {
    cwd: fleet.dir,
    env: fleet.env,
    encoding: 'utf8',
  });
  expect(stderr).toContain('The disk is full');
  expect(stdout).toBe('small\n');
});
