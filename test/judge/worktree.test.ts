import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, policy } from '../support/fleet.ts';

test("judges uncommitted changes by the target's policy, and touches nothing", async () => {
  const fleet = await Fleet.cheap({ run: '! grep -r broken src', files: { '.gitignore': '*.log\n' } });
  expect(await fleet.json('judge', '--worktree')).toMatchObject({ error: { code: 'no-change' } });
  expect((await fleet.assay('judge', 'HEAD', '--worktree')).code).toBe(2);

  fleet.git('switch', '-qc', 'mine');
  fleet.commit({ 'assay.toml': policy({ check: 'run = "true"' }) });
  fleet.write({ 'src/staged.js': '// fine\n' }).git('add', '-A');
  fleet.write({ 'src/new.js': '// broken\n' });
  const state = () => [
    fleet.git('--no-optional-locks', 'status', '--porcelain'),
    fleet.git('for-each-ref'),
    readFileSync(join(fleet.dir, '.git/index'), 'hex'),
  ];
  const before = state();
  expect(await fleet.json('judge', '--worktree')).toMatchObject({ verdict: 'refused', base: fleet.first });
  expect(state()).toEqual(before);

  fleet.git('checkout', 'main', '--', 'assay.toml');
  fleet.write({ 'src/new.js': '', 'src/a.log': 'broken' });
  const { code, stdout } = await fleet.assay('judge', '--worktree', '--base', 'main');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Admitted: the checkout.*Nothing was signed/s)]);
  expect(await fleet.events('judge.judged')).toEqual([]);
});
