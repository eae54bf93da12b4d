import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WAIT } from '../support/fleet.ts';
import { FULL, slow } from '../support/full.ts';
import { until } from '../support/rig.ts';
import { Cluster, useTemporal } from './cluster.ts';

const temporal = useTemporal();
const TASKS = FULL ? 60 : 9;
const LONG = 20 * 60_000;

async function threeWorkers(more = {}) {
  const cluster = await Cluster.create(temporal);
  const ids = Array.from({ length: TASKS }, (_, index) => `t${index}`);
  await cluster.fleet.add({ ...more, ...Object.fromEntries(ids.map((id) => [id, `sleep 1; echo done >> ${id}.txt`])) });
  const workers = await Promise.all(['a', 'b', 'c'].map((name) => cluster.worker(name, { args: ['--lanes', '2'] })));
  return { cluster, ids, workers };
}

async function expectEachLandedOnce({ fleet }, ids) {
  expect(fleet.landed().sort()).toEqual([...ids].sort());
  const { tasks } = await fleet.json('task', 'list');
  expect(tasks.filter(({ state, attemptsSpent }) => state !== 'landed' || attemptsSpent > 0)).toEqual([]);
  expect(ids.filter((id) => fleet.read(`${id}.txt`) !== 'done\n')).toEqual([]);
  expect(await fleet.events('task.landed')).toHaveLength(ids.length);
  await fleet.ok('log', 'verify');
  await fleet.ok('receipt', 'verify', 'main');
}

slow('3 workers land 60 tasks, each once', { timeout: LONG }, async () => {
  const { cluster, ids, workers } = await threeWorkers();
  expect((await cluster.wave().done).code).toBe(0);
  await expectEachLandedOnce(cluster, ids);
  expect(workers.flatMap((worker) => worker.started()).sort()).toEqual([...ids].sort());
  expect(workers.filter((worker) => worker.started().length === 0)).toEqual([]);
});

test('each task lands once though workers are killed and frozen, and the wave and Temporal are killed', {
  timeout: LONG,
}, async () => {
  const { cluster, ids, workers } = await threeWorkers({ held: `echo done >> held.txt; ${WAIT}` });
  let seed = 17;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  let wave = cluster.wave();
  const frozen = await until(() => workers.find((worker) => worker.waiting().length > 0));
  frozen.signal('SIGSTOP');
  const [stale] = frozen.waiting();
  const others = workers.filter((worker) => worker !== frozen);
  const finished = () => others.flatMap((worker) => worker.finished());

  const killWorker = async () => {
    const victim = others[random(others.length)];
    await victim.stop('SIGKILL');
    await victim.start();
  };
  const killWave = async () => {
    wave.child.kill('SIGKILL');
    await wave.done;
    wave = cluster.wave();
    // One that finds Temporal down at its start only says so.
    await until(() => wave.output.stderr.includes('is alive'));
  };
  const faults = [killWorker, killWave, () => temporal.restart(), killWorker];
  for (const fault of FULL ? [...faults, ...faults] : faults.slice(0, 3)) {
    await sleep(random(FULL ? 6000 : 1500));
    await fault();
  }

  await until(() => others.some((worker) => worker.waiting().length > 0), 'the frozen work elsewhere');
  frozen.signal('SIGCONT');
  await until(() => !frozen.waiting().includes(stale), 'the woken worker to drop its lane');
  const releasing = setInterval(() => workers.map((worker) => worker.release(0, 'held.txt')), 200);
  expect((await wave.done.finally(() => clearInterval(releasing))).code).toBe(0);
  await expectEachLandedOnce(cluster, [...ids, 'held']);
  expect(finished()).toEqual([...new Set(finished())]);
  expect(workers.flatMap((worker) => worker.finished()).filter((id) => id === 'held')).toHaveLength(1);
});

slow('work that ended while Temporal was down is not done again, though its worker died', async () => {
  const cluster = await Cluster.create(temporal);
  const worker = await cluster.worker('a');
  await cluster.fleet.add({ t: `echo done >> t.txt; ${WAIT}` });
  const wave = cluster.wave();
  await until(() => worker.waiting().length > 0);
  await temporal.stop();
  await worker.release(1, 't.txt');
  await until(() => worker.finished().length > 0);
  await worker.stop('SIGKILL');
  await temporal.restart();
  await worker.start();
  expect((await wave.done).code).toBe(0);
  await expectEachLandedOnce(cluster, ['t']);
  expect(worker.started()).toEqual(['t']);
});
