import { expect, test } from 'vitest';
import { Fleet, WAIT } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { KEY, scriptedModel, TOKENS } from '../support/model.ts';
import { until } from '../support/rig.ts';
import { Cluster, useTemporal } from './cluster.ts';

const temporal = useTemporal();

async function withModel(model, limits = '') {
  const fleet = await Fleet.cheap({ run: '! test -e broken', top: 'examiner = false', more: `[limits]\n${limits}` });
  const cluster = await Cluster.create(temporal, { fleet });
  const { env, requests } = await scriptedModel(model);
  return { fleet, cluster, requests, worker: await cluster.worker('a', { env: env(fleet) }) };
}

test('a lane on a worker is watched, cancelled and halted, and a worker that is stopped hands its work on', async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  const worker = await cluster.worker('a', { args: ['--lanes', '2', '--labels', 'gpu'] });
  await fleet.add({
    a: `echo half > a.txt; echo "at work"; ${WAIT}`,
    b: `echo step >> b.txt; [ $(wc -l < b.txt) = 3 ] || { ${WAIT}; }`,
  });
  const wave = cluster.wave();
  await until(() => worker.waiting().length === 2);
  await until(async () => (await fleet.transcript('a')).includes('at work'), 'the live transcript');
  expect((await fleet.ok('status')).stdout).toMatch(new RegExp(`Workers\n +${worker.name} +2 lanes +key \\w+ +gpu`));

  await fleet.ok('task', 'cancel', 'a');
  await until(() => wave.output.stderr.includes('The task was cancelled.'));
  expect((await fleet.ok('task', 'diff', 'a')).stdout).toContain('+half');
  await fleet.ok('halt');
  expect((await wave.done).stdout).toContain('HALTED');
  expect(worker.waiting()).toEqual([]);

  await fleet.ok('resume');
  const again = cluster.wave();
  await until(() => worker.waiting().length === 1);
  expect(await worker.stop()).toBe(0);
  await worker.start();
  await again.done;
  expect(await fleet.task('b')).toMatchObject({ state: 'landed', attemptsSpent: 0 });
  expect(fleet.read('b.txt')).toBe('step\nstep\nstep\n');
});

test('after the wave is killed, the next one collects what Claude Code did meanwhile, and counts its cost once', async () => {
  const { fleet, cluster, worker, requests } = await withModel({ commands: ['echo a > a.txt', WAIT, 'true'] });
  await fleet.add({ kept: { run: 'true', agent: 'claude' }, dropped: `echo b > b.txt; ${WAIT}` });
  const wave = cluster.wave();
  await until(async () => worker.waiting().length === 2 && (await fleet.events('task.spent')).length > 0);
  wave.child.kill('SIGKILL');
  await wave.done;
  expect((await fleet.task('kept')).why).toContain('`assay wave --cluster` takes it up');
  await fleet.ok('task', 'cancel', 'dropped');
  await worker.release(1, 'a.txt');
  await until(() => worker.finished().includes('kept'));

  await cluster.wave().done;
  const task = await fleet.task('kept');
  expect(task).toMatchObject({ state: 'landed', attempts: [{ number: 1 }] });
  expect(worker.started().sort()).toEqual(['dropped', 'kept']);
  const calls = requests.filter(({ path }) => /^\/v1\/messages(\?|$)/.test(path));
  expect(task.usage.inputTokens).toBe(calls.length * TOKENS.input);
  expect(calls[0].headers['x-api-key']).toBe(KEY);
  expect(worker.waiting()).toEqual([]);
  expect((await fleet.ok('task', 'diff', 'dropped')).stdout).toContain('+b');
});

test("the day's budget ends a lane on a worker, and a rate limit there pauses the agent", async () => {
  let isLimited = true;
  const refuse = () => (isLimited ? { status: 429, headers: { 'retry-after': '3600' } } : undefined);
  const { fleet, cluster, worker } = await withModel(
    { commands: ['echo x > broken', WAIT], refuse },
    'day_usd = 0.001',
  );
  await fleet.add({ t: { run: 'true', agent: 'claude' } });
  expect((await cluster.wave().done).stdout).toMatch(/Agent claude is paused until \d{4}-/);
  isLimited = false;
  await fleet.ok('resume');
  expect((await cluster.wave().done).stdout).toContain('for 24 hours is spent');
  expect(await fleet.task('t')).toMatchObject({ state: 'queued', attemptsSpent: 0 });
  expect(worker.waiting()).toEqual([]);
});

slow("a task's own budget ends its lane on a worker", async () => {
  const commands = Array.from({ length: 40 }, (_, index) => `echo ${index} >> broken`);
  const { fleet, cluster } = await withModel({ commands }, 'task_usd = 0.01');
  await fleet.add({ t: { run: 'true', agent: 'claude' } });
  await cluster.wave().done;
  expect(await fleet.task('t')).toMatchObject({ state: 'failed', attempts: [{ ending: { kind: 'over-budget' } }] });
});
