import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/fleet/watchdog/scan.ts';
import { listTree } from '../../src/kernel/git/trees.ts';
import { policyAt } from '../../src/kernel/policy/policy.ts';
import { openCourt, policy, summary } from '../judge/support.ts';
import { Fleet } from '../support/fleet.ts';
import { TOKEN } from './support.ts';

const OTHER = `${TOKEN.slice(0, -4)}Ab12`;

test('an approved false alarm lands, is pushed and is backed up, and no other text is', async () => {
  const fleet = await Fleet.cheap();
  const remote = join(fleet.base, 'remote.git');
  fleet.git('init', '-q', '--bare', '-b', 'main', remote);
  fleet.git('remote', 'add', 'origin', remote);
  fleet.git('push', '-q', '-u', 'origin', 'main');
  await fleet.ok('hooks', 'install');
  const push = () => spawnSync('git', ['push'], { cwd: fleet.dir, env: fleet.env, encoding: 'utf8' });

  // The prompt has the text too, and so the commit's message will.
  await fleet.add({ t: { run: `echo ${TOKEN} > notes.txt`, may_edit: ['**'] } });
  await fleet.assay('wave');
  const { state, attempts } = await fleet.task('t');
  expect([state, attempts[0].reasons.map(({ code }) => code)]).toEqual(['needs-approval', ['secret']]);
  // Under a new policy, the queue judges it in full again.
  fleet.commit({ 'assay.toml': `${fleet.git('show', 'main:assay.toml')}\n# Changed.\n` });
  await fleet.ok('task', 'approve', 't');
  expect(await fleet.states()).toEqual({ t: 'landed' });
  const receipt = JSON.stringify(await fleet.json('receipt', 'verify', 'main'));
  expect(receipt).toContain('notes.txt:1 holds');
  expect(receipt).not.toContain(TOKEN);

  const landed = fleet.git('rev-parse', 'HEAD');
  const project = await fleet.project();
  const keptFromBackup = async () => {
    const head = fleet.git('rev-parse', 'HEAD');
    const files = [...(await listTree(project.repository, head))];
    return [...(await findSecrets(project, await policyAt(project.repository, head), files)).keys()];
  };
  for (const files of [{ 'notes.txt': `${TOKEN}\n${OTHER}\n` }, { 'elsewhere.txt': `See ${TOKEN}` }]) {
    fleet.commit(files);
    expect(push()).toMatchObject({ status: 1, stderr: expect.stringContaining('secret:') });
    expect(await keptFromBackup()).toEqual(Object.keys(files));
    fleet.git('reset', '-q', '--hard', landed);
  }
  expect(await keptFromBackup()).toEqual([]);
  fleet.commit({ 'own.txt': '' });
  expect(push()).toMatchObject({ status: 0 });
  // The workflow blocks an alarm that names nobody.
  const { approvals } = (await fleet.json('receipt', 'verify', 'main')).predicate;
  expect(approvals.filter(({ code }) => code === 'secret')).toMatchObject([{ by: expect.any(String) }]);
});

test('what a check prints of a secret is masked, and a credential that Assay handled is still refused', async () => {
  const court = await openCourt({ 'assay.toml': policy('test ! -e key.txt || { cut -d= -f2 key.txt; false; }') });
  const key = ['Zq81LmV0pXw3Rt6YbN2c', 'Kd9HsJ4fGa7EuT5oAb12'].join('');
  const printed = await court.judge({ 'key.txt': `AWS_SECRET_ACCESS_KEY=${key}\n` }, { proof: 'none' });
  expect(summary(printed)).toBe('refused secret check-failed');
  expect(printed.reasons[1].detail).toBe('[redacted]');

  court.context.credentials = [TOKEN];
  expect(summary(await court.judge({ 'notes.txt': TOKEN }, { proof: 'none' }))).toBe('refused secret');
});
