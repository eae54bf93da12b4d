import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { Fleet, script } from '../support/fleet.ts';
import { ASSAY } from '../support/rig.ts';

const UNPROVEN = ['--proof', 'unchanged', '--attempts', '1'];

test("work starts from a feature branch and lands there, by the target's policy, whatever the branch has", async () => {
  const fleet = await Fleet.cheap({ run: 'test ! -e bad', more: '[setup]\nrun = "true"\ninputs = ["package.json"]' });
  fleet.git('switch', '-qc', 'feature');
  const start = fleet.commit({ 'mine.txt': 'mine', 'assay.toml': 'no policy at all' });
  for (const onto of ['featur', 'feature~1'])
    expect(await fleet.json('task', 'add', 'x', '--onto', onto)).toMatchObject({ error: { code: 'no-branch' } });

  fleet.git('branch', 'gone');
  await fleet.add({
    good: { run: 'cp mine.txt copy.txt', onto: 'feature' },
    bad: { run: 'touch bad', onto: 'feature', attempts: 1 },
    lost: { run: 'touch x', onto: 'gone' },
    usual: 'test -e mine.txt || touch usual.txt',
  });
  fleet.git('branch', '-D', 'gone');
  expect((await fleet.json('task', 'add', 'x', '--after', 'good')).error.message).toContain('lands on feature');
  await fleet.assay('wave');
  expect(await fleet.states()).toEqual({ good: 'landed', bad: 'failed', lost: 'failed', usual: 'landed' });
  expect([fleet.read('copy.txt'), fleet.git('rev-parse', 'feature^'), fleet.landed()]).toEqual([
    'mine',
    start,
    ['usual'],
  ]);
  const { predicate } = await fleet.json('receipt', 'verify', 'feature');
  expect(predicate).toMatchObject({ base: start, policyFrom: expect.any(String), task: 'good' });

  await fleet.ok('task', 'revert', 'good');
  expect([fleet.git('diff', start, 'feature'), (await fleet.task('good')).state]).toEqual(['', 'reverted']);
  fleet.git('reset', '-q', '--hard', 'HEAD^');
  expect(await fleet.states()).toMatchObject({ good: 'landed', 'good-revert': 'failed' });
});

test('says first where the work will land, and at a terminal offers the branch that is checked out', async () => {
  const fleet = await Fleet.cheap();
  fleet.git('switch', '-qc', 'feature');
  const { stderr } = await fleet.ok('do', script('touch a'), ...UNPROVEN);
  expect(stderr).toMatch(/^The work starts from main, and lands there\. To work on feature, add --onto feature\./);

  const shown = await new Promise((resolve) => {
    const command = `${process.execPath} ${ASSAY} task add mine`;
    const child = execFile('script', ['-qec', command, '/dev/null'], { cwd: fleet.dir, env: fleet.env }, (_, out) =>
      resolve(out),
    );
    let seen = '';
    child.stdout.on('data', (text) => {
      if (!seen.includes('[n] on main') && (seen + text).includes('[n] on main')) child.stdin.write('y');
      seen += text;
    });
  });
  expect(shown).toContain('starts from the last commit of feature');
  expect((await fleet.task('t2')).onto).toBe('feature');
});
