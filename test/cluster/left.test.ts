// Lanes that go on while no wave holds their task, and waves whose server or workers have gone.
import { expect } from 'vitest';
import { examined, PROMPT, RIGHT, setsExam, writes } from '../exam/support.ts';
import { Fleet, put, script, source, testOf, WAIT } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { until } from '../support/rig.ts';
import { Cluster, useTemporal } from './cluster.ts';

const temporal = useTemporal();

async function kill(wave) {
  wave.child.kill('SIGKILL');
  await wave.done;
}

slow(
  "a dead wave's lanes end when their task is cancelled or edited, or the project halted, under the next",
  async () => {
    const cluster = await Cluster.create(temporal);
    const { fleet } = cluster;
    const worker = await cluster.worker('a');
    const ids = ['first', 'cancelled', 'edited', 'halted'];
    await fleet.add(Object.fromEntries(ids.map((id) => [id, `echo half > ${id}.txt; ${WAIT}`])));
    const dead = cluster.wave();
    await until(() => worker.waiting().length === 4);
    await kill(dead);

    const wave = cluster.wave('--lanes', '1');
    await until(async () => (await fleet.events('task.resumed')).length > 0);
    await fleet.ok('task', 'cancel', 'cancelled');
    await fleet.ok('task', 'edit', 'edited', 'Something else');
    await until(() => worker.waiting().length === 2, 'two lanes to end');
    await fleet.ok('halt');
    await wave.done;
    expect(worker.waiting()).toEqual([]);
    for (const id of ids) expect((await fleet.ok('task', 'diff', id)).stdout).toContain('+half');
  },
);

slow("a question is answered though the examiner's lane was away when its wave died", async () => {
  const asks = `if grep -q 'In cents'; then ${writes(RIGHT)}; else ${WAIT}; echo 'Which unit?' > /outbox/question.txt; fi`;
  const examiner = `if ! grep -q 'In cents'; then touch exam; ${WAIT}; fi; ${setsExam()}`;
  const cluster = await Cluster.create(temporal, { fleet: await examined({ worker: asks, examiner }) });
  const { fleet } = cluster;
  const worker = await cluster.worker('a');
  await fleet.ok('task', 'add', PROMPT);
  const dead = cluster.wave();
  await until(() => worker.waiting().length === 2);
  await kill(dead);
  await worker.release(2, 'package.json');
  await until(() => worker.finished().length === 2);

  await cluster.wave().done;
  await fleet.ok('task', 'answer', 't1', 'In cents');
  await cluster.wave().done;
  expect(await fleet.task('t1')).toMatchObject({ state: 'landed' });
});

slow("an examiner's and a reviewer's lane are each run once, though the wave dies during both", async () => {
  const agents = { worker: writes(RIGHT), examiner: `${WAIT}; ${setsExam()}`, reviewer: `${WAIT}; echo No objection` };
  const cluster = await Cluster.create(temporal, { fleet: await examined(agents) });
  const { fleet } = cluster;
  const worker = await cluster.worker('a');
  await fleet.ok('task', 'add', PROMPT, '--review');
  for (const role of ['examiner', 'reviewer']) {
    const wave = cluster.wave();
    await until(() => worker.waiting().some((lane) => lane.includes(`/${role}-`)), `the ${role}`);
    await kill(wave);
    await worker.release(1, 'package.json');
  }
  expect((await cluster.wave().done).code).toBe(0);
  expect(worker.started()).toHaveLength(3);
});

slow('each stage of a staged task is run once, though the wave dies during both', async () => {
  const cluster = await Cluster.create(temporal, { fleet: await Fleet.create() });
  const { fleet } = cluster;
  const worker = await cluster.worker('a');
  const [spec, impl] = [put('test/two.test.js', testOf('two', 3, 6)), put('src/two.js', source('two', 'n * 2'))];
  const stages = `*SPEC*) ${spec}; ${WAIT};; *IMPL*) ${impl}; ${WAIT};; *) echo No objection;;`;
  await fleet.ok(
    'task',
    'add',
    script(`case $(grep -m1 -o 'stage: [A-Z]*)' /tmp/brief) in ${stages} esac`),
    '--stages',
  );
  for (const _ of [spec, impl]) {
    const wave = cluster.wave();
    await until(() => worker.waiting().length === 1);
    await kill(wave);
    await worker.release(1, 'package.json');
  }
  expect((await cluster.wave().done).code).toBe(0);
  expect((await fleet.task('t1')).attempts.map(({ stage }) => stage)).toEqual(['spec', 'impl']);
  expect(worker.started()).toHaveLength(3);
});

slow('work whose label has lost its worker does not hold up the merge queue', async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  await cluster.worker('plain');
  const gpu = await cluster.worker('gpu', { args: ['--labels', 'gpu'] });
  await fleet.add({ labelled: { run: 'echo b > b.txt', label: 'gpu' } });
  fleet.write({ 'b.txt': 'in the way' });
  await cluster.wave().done;
  expect(await fleet.states()).toEqual({ labelled: 'admitted' });
  await gpu.stop();
  fleet.write({ 'b.txt': null });
  await fleet.add({ other: 'echo a > a.txt' });
  const wave = cluster.wave();
  await until(() => wave.output.stderr.includes('other landed'), 'the other task');
  expect(wave.output.stderr).toContain('wait for a worker with the label gpu');
  await gpu.start();
  expect((await wave.done).code).toBe(0);
  expect(fleet.landed()).toEqual(['other', 'labelled']);
});

slow('a job that waits for a lane of its worker can be cancelled', async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  const worker = await cluster.worker('a', { args: ['--lanes', '1', '--labels', 'gpu'] });
  await fleet.add({ plain: WAIT });
  cluster.wave('--lanes', '2');
  await until(() => worker.waiting().length === 1);
  await fleet.add({ labelled: { run: 'true', label: 'gpu' } });
  await until(async () => (await fleet.events('task.sent')).length === 2);
  await fleet.ok('task', 'cancel', 'labelled');
  await until(async () => (await fleet.events('task.released')).length === 1, 'the cancelled job to end');
  expect(worker.started()).toEqual(['plain']);
});

slow('a wave says so when Temporal falls silent, and a halt ends it; the next collects the lane', async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  const worker = await cluster.worker('a');
  await fleet.add({ t: `echo done > t.txt; ${WAIT}` });
  const wave = cluster.wave();
  await until(() => worker.waiting().length === 1);
  temporal.signal('SIGSTOP');
  try {
    await worker.release(1, 't.txt');
    await until(() => wave.output.stderr.includes('Temporal does not answer'), 'a word on Temporal');
    await fleet.ok('halt');
    await until(() => wave.output.stdout.includes('HALTED'), 'the halt');
    await until(() => wave.child.exitCode !== null, 'the wave to end');
  } finally {
    temporal.signal('SIGCONT');
  }
  await fleet.ok('resume');
  expect((await cluster.wave().done).code).toBe(0);
  expect(worker.started()).toEqual(['t']);
});

slow('a halt ends a wave whose only worker has died', async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  const worker = await cluster.worker('a');
  await fleet.add({ t: WAIT });
  const wave = cluster.wave();
  await until(() => worker.waiting().length === 1);
  await worker.stop('SIGKILL');
  await fleet.ok('halt');
  const { stdout, stderr } = await wave.done;
  expect(stdout).toContain('HALTED');
  // It has asked Temporal for half a minute, and has kept none of those requests.
  expect(stderr).not.toContain('MaxListenersExceededWarning');
  expect(await fleet.task('t')).toMatchObject({ state: 'queued', attemptsSpent: 0 });
});
