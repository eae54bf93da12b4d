import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { halt, resume } from '../../src/agents/oversight/halt.ts';
import { propose } from '../../src/agents/propose.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { Fleet, WAIT } from '../support/fleet.ts';
import { KEY } from '../support/model.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { becomeUser, policyOf } from './lane.ts';

/** The agent runs its brief. */
async function proposer() {
  const rig = Rig.repo();
  const project = await rig.project();
  becomeUser(rig, { TOKEN: KEY });
  const policy = policyOf('[agents.mine]\ncommand = ["sh"]\nenv = ["TOKEN"]');
  const { store } = project;
  const context = { project, policy, store, sandbox: await openSandbox(project, policy) };
  const assignment = {
    agent: 'mine',
    role: 'worker',
    start: { files: { 'a.txt': { digest: store.put('old\n') } } },
    keep: { globs: ['*.txt'], maxBytes: 100 },
    limits: policy.limits,
    charge: { type: 'module.spent', by: 'mine' },
  };
  return { project, run: (brief) => propose(JSON.parse(JSON.stringify({ ...assignment, brief })), context) };
}

test('a proposal is plain JSON that holds no credential, and a halt starts none', async () => {
  const { project, run } = await proposer();
  const proposal = await run('echo $TOKEN | tee -a a.txt /outbox/give-up.txt; touch other.md');
  expect(JSON.parse(JSON.stringify(proposal))).toEqual(proposal);
  expect(proposal).toMatchObject({ claim: '[redacted]', outbox: { 'give-up.txt': '[redacted]\n' } });
  const { files, leaked } = proposal.kept;
  expect([Object.keys(files), leaked]).toEqual([['a.txt'], true]);
  expect(String(project.store.get(files['a.txt'].digest))).toBe('old\n[redacted]\n');
  expect(JSON.parse(project.store.get(proposal.transcript)).text).toBe('[redacted]');

  halt(project);
  await expect(run('true')).rejects.toMatchObject({ code: 'halted' });
  resume(project);
});

test('no link, pipe or oversized file that an agent leaves is read', async () => {
  const { run } = await proposer();
  for (const [make, why] of [
    ['ln -s /workspace/a.txt', 'not-a-file'],
    ['mkfifo', 'not-a-file'],
    ['truncate -s 1M', 'oversized'],
  ]) {
    const { kept, outbox } = await run(`${make} b.txt; ${make} /outbox/give-up.txt`);
    expect([kept, outbox]).toEqual([{ files: {}, leaked: false, unread: { path: 'b.txt', why } }, {}]);
  }
});

test("a review waits while the day's budget is spent, and the wave ends", async () => {
  const fleet = await Fleet.cheap({ more: '[limits]\nday_usd = 1' });
  await fleet.add({ one: { run: `echo new > new.txt; ${WAIT}`, review: true } });
  const wave = fleet.json('wave');
  await fleet.waiting('one');
  const usage = { inputTokens: 1, outputTokens: 1, usd: 2 };
  (await fleet.project()).log.append({ type: 'pipeline.spent', by: 'other', usage });
  await fleet.release('one');
  await wave;
  expect(await fleet.states()).toEqual({ one: 'queued' });
  expect(await fleet.events('task.released')).toMatchObject([{ why: expect.stringContaining('24 hours is spent') }]);
});

test('only the proposer may import the code that starts an agent', () => {
  const statusOf = (file, target) => {
    const { dir } = new Rig({ [file]: `await import('${target}');` });
    return spawnSync(process.execPath, [join(ROOT, 'scripts/check-imports.mjs'), dir]).status;
  };
  expect(statusOf('agents/lane/work.ts', '../run.ts')).toBe(0);
  expect(statusOf('fleet/b.ts', '../agents/lane/work.ts')).toBe(1);
  expect(statusOf('fleet/a.ts', '../agents/run.ts')).toBe(1);
});
