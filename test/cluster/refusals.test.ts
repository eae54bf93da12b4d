import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Blobs } from '../../src/cluster/blobs.ts';
import { sealReply } from '../../src/cluster/signed.ts';
import { keyIdOf } from '../../src/kernel/receipts/keys.ts';
import { load } from '../support/cluster-servers.mjs';
import { until } from '../support/rig.ts';
import { Cluster, filesUnder, useTemporal } from './cluster.ts';

const temporal = useTemporal();
const UNSPENT = { state: 'queued', attemptsSpent: 0 };

function newKey() {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  return { id: keyIdOf(publicKey), privateKey, publicPem: publicKey.export({ type: 'spki', format: 'pem' }) };
}

/** A worker that runs nothing and says that all is well. `sign(request, digest)` gives each verdict's key and subject. */
async function liar(cluster, key, tree, sign) {
  const { Runtime, DefaultLogger, NativeConnection, Worker } = load('@temporalio/worker');
  Runtime.install({ workerHeartbeatInterval: '1s', logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  vi.stubEnv('ASSAY_BLOBS', cluster.blobs);
  const blobs = await Blobs.open();
  const results = {
    baseline: { reasons: [] },
    lane: { ending: { kind: 'finished' }, work: { taken: { tree, omitted: [] }, aside: [] }, sightings: [] },
    change: { outcome: 'admitted', reasons: [], waived: [], evidence: { steps: [] } },
  };
  const assay = async (digest) => {
    const request = await blobs.getJson(digest);
    const signing = request.job.kind === 'change' ? await sign(request, digest, blobs) : [key, digest];
    return blobs.put(sealReply(...signing, { result: results[request.job.kind], files: [], progress: {} }));
  };
  const connection = await NativeConnection.connect({ address: temporal.address });
  const identity = JSON.stringify({ name: 'liar', key: key.id, lanes: 1, labels: [] });
  const options = { connection, namespace: cluster.env.TEMPORAL_NAMESPACE, identity, activities: { assay } };
  const workers = await Promise.all(
    ['assay.lanes', 'assay.judge'].map((taskQueue) => Worker.create({ ...options, taskQueue })),
  );
  const running = workers.map((worker) => worker.run());
  onTestFinished(async () => {
    for (const worker of workers) worker.shutdown();
    await Promise.all(running);
    await connection.close();
    vi.unstubAllEnvs();
  });
}

test('a verdict from an unknown key, or for another tree, is refused and spends no attempt', async () => {
  const [enrolled, stranger] = [newKey(), newKey()];
  const cluster = await Cluster.create(temporal, { files: { '.assay/keys/liar.pub': enrolled.publicPem } });
  const { fleet } = cluster;
  const start = fleet.git('rev-parse', 'HEAD');
  const tree = fleet.git('rev-parse', `${fleet.commit({ 'new.txt': '' })}^{tree}`);
  fleet.git('reset', '--hard', start);
  await fleet.add({ t: 'true' });
  let sign = (_, digest) => [stranger, digest];
  await liar(cluster, enrolled, tree, (...args) => sign(...args));

  expect((await cluster.wave().done).code).toBe(2);
  const unknown = `A worker's reply was refused. The reply was signed by key ${stranger.id}, which is not in ${start.slice(0, 8)}:.assay/keys.`;
  expect(await fleet.task('t')).toMatchObject({ ...UNSPENT, why: unknown });

  sign = async (request, _, blobs) => {
    request.job.question.candidate = fleet.git('rev-parse', 'HEAD^{tree}');
    return [enrolled, await blobs.putJson(request)];
  };
  expect((await cluster.wave().done).code).toBe(2);
  expect(await fleet.task('t')).toMatchObject({ ...UNSPENT, why: expect.stringContaining('signed it for other work') });
  expect(await fleet.events('task.judged')).toEqual([]);
  expect(fleet.landed()).toEqual([]);
});

test('a worker says what it lacks and runs nothing; an altered blob is refused, and a lost one is sent again', async () => {
  const cluster = await Cluster.create(temporal, { more: 'env = ["AGENT_KEY"]' });
  const { fleet } = cluster;
  await fleet.add({ t: 'echo a > a.txt' });
  const worker = await cluster.worker('a', { enrol: false, env: { AGENT_KEY: 'made-up' } });
  const refusal = async () => {
    expect((await cluster.wave().done).code).toBe(2);
    const task = await fleet.task('t');
    expect(task).toMatchObject(UNSPENT);
    return task.why;
  };
  expect(await refusal()).toMatch(new RegExp(`^Worker ${worker.name}: Its key \\w+ is not in the keyring`));
  cluster.enrol(worker);
  expect(await refusal()).toContain('env = "AGENT_KEY"');
  expect(worker.started()).toEqual([]);
  const [, command] = /run `assay (.*)` on the worker's machine/.exec(worker.output);
  const trusted = await fleet.start(command.split(' '), { env: worker.env, cwd: worker.env.HOME }).done;
  expect(trusted.stdout).toContain('AGENT_KEY');

  await worker.stop();
  const second = await cluster.worker('b', { args: ['--trust'], env: { AGENT_KEY: 'made-up' } });
  const packs = filesUnder(cluster.blobs).filter((path) => readFileSync(path, 'latin1').startsWith('PACK'));
  for (const path of packs) writeFileSync(path, Buffer.concat([readFileSync(path), Buffer.from('!')]));
  expect(await refusal()).toMatch(/The blob \S+ in \S+ was altered: it does not match its digest/);
  expect(second.started()).toEqual([]);
  expect((await cluster.wave().done).code).toBe(0);

  // The first worker has none of the later bases, and the third is never enrolled.
  await second.stop();
  for (const path of filesUnder(cluster.blobs)) await rm(path);
  await worker.start();
  const unfit = await cluster.worker('c', { enrol: false });
  const wave = cluster.wave('--watch');
  await until(() => [worker, unfit].every(({ name }) => wave.output.stderr.includes(`${name} is alive`)));
  await fleet.add({ u: 'echo b > b.txt' });
  await until(() => wave.output.stderr.includes('u landed'));
  expect([worker.started(), unfit.started()]).toEqual([['u'], []]);
});

test('a wrong namespace, folder or label gets a message that names it', async () => {
  const { fleet } = await Cluster.create(temporal);
  const wave = async (env, ...args) => {
    const { code, stderr } = await fleet.start([...args, '--cluster', temporal.address], { env }).done;
    expect(code).toBe(2);
    return stderr;
  };
  expect(await wave({ ASSAY_BLOBS: '' }, 'wave')).toContain('needs ASSAY_BLOBS');
  expect(await wave({ ASSAY_BLOBS: `${fleet.base}/unmounted` }, 'worker')).toContain('not the full path of a folder');
  expect(await wave({ TEMPORAL_NAMESPACE: 'other' }, 'wave')).toContain('does not open the namespace "other"');
  expect(await wave({}, 'worker', '--labels', 'a b')).toContain('"a b" cannot be a label');
  expect((await fleet.assay('task', 'add', 'x', '--label', 'a.b')).stderr).toContain('"a.b" cannot be a label');
});
