import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { VERSIONS } from '../../src/cluster/packages.ts';
import { PACKAGES, startS3 } from '../support/cluster-servers.mjs';
import { addFunction, Fleet, script, testOf } from '../support/fleet.ts';
import { ROOT, until } from '../support/rig.ts';
import { Cluster, filesUnder, useTemporal } from './cluster.ts';

const temporal = useTemporal();

test('without the SDK, --cluster prints the command that adds the versions which these tests use', async () => {
  const fleet = await Fleet.cheap();
  const { dependencies } = JSON.parse(readFileSync(join(PACKAGES, '../package.json'), 'utf8'));
  expect(VERSIONS).toEqual(dependencies);
  expect(readFileSync(join(ROOT, 'package.json'), 'utf8')).not.toMatch(/temporalio|aws-sdk/);
  for (const command of ['wave', 'worker']) {
    const { code, stderr } = await fleet.assay(command, '--cluster', temporal.address);
    expect(code).toBe(2);
    expect(stderr).toMatch(/npm install --ignore-scripts --prefix \S+\/cache\/cluster .*@temporalio\/worker@1/);
  }
});

test('workers in networks of their own land tasks through S3, and Temporal holds nothing of the work', async () => {
  const [PROMPT, HELD_OUT, KEY] = ['planted-prompt-71c3', 'planted-held-out-90ab', 'planted-key-5e22d8'];
  const fleet = await Fleet.create({ more: 'env = ["AGENT_KEY"]' });
  const s3 = await startS3(join(fleet.base, 's3'));
  onTestFinished(s3.stop);
  const cluster = await Cluster.create(temporal, { fleet, env: s3.env });
  const heldout = fleet.folder('heldout', { 'test/hidden.test.js': `${testOf('double', 5, 10)}// ${HELD_OUT}\n` });
  const talk = 'echo "says $AGENT_KEY"; sleep 1.5';
  await fleet.ok(
    'task',
    'add',
    script(`${addFunction('double')}; ${talk}`, PROMPT),
    '--heldout',
    heldout,
    '--id',
    'one',
  );
  await fleet.ok('task', 'add', script(addFunction('triple', 3), 'Triple'), '--label', 'gpu', '--id', 'two');
  await fleet.ok('task', 'add', script(`${addFunction('leak')}; echo $AGENT_KEY > key.txt`), '--attempts', '1');

  const machine = (args) => ({ args: ['--trust', ...args], env: { AGENT_KEY: KEY }, apart: [temporal.port, s3.port] });
  const plain = await cluster.worker('plain', machine(['--lanes', '2']));
  const gpu = await cluster.worker('gpu', machine(['--lanes', '1', '--labels', 'gpu']));
  expect(new Set(['self', plain.pid, gpu.pid].map((pid) => readlinkSync(`/proc/${pid}/ns/net`))).size).toBe(3);
  const { stderr } = await cluster.wave().done;
  expect(await fleet.states(), stderr).toEqual({ one: 'landed', two: 'landed', t3: 'failed' });
  expect(gpu.started()).toContain('two');
  expect(plain.started()).not.toContain('two');
  expect(await fleet.transcript('one')).toContain('says [redacted]');
  expect((await fleet.assay('task', 'show', 't3')).stdout).toContain('key.txt holds a credential');
  expect(fleet.git('ls-tree', '-r', '--name-only', 'refs/assay/tasks/t3/1')).not.toContain('key.txt');

  await Promise.all([plain.stop(), gpu.stop(), s3.stop()]);
  const { commit } = await fleet.task('two');
  const { workers } = (await fleet.json('receipt', 'verify', commit)).predicate;
  const named = { name: gpu.name, toolchain: { node: process.versions.node } };
  expect(workers).toMatchObject([
    { ...named, judged: 'change' },
    { ...named, judged: 'batch' },
  ]);
  expect((await fleet.ok('receipt', 'show', commit)).stdout).toContain(`${gpu.name} (key ${workers[0].key})`);
  expect((await fleet.json('receipt', 'verify', (await fleet.task('one')).commit)).predicate.heldout.passed).toBe(1);

  const database = Buffer.concat(filesUnder(temporal.folder).map((path) => readFileSync(path)));
  const [{ request }] = await fleet.events('task.sent');
  expect(database.includes(request)).toBe(true);
  const texts = [PROMPT, HELD_OUT, KEY, 'says ', 'double.js', 'hidden.test', s3.env.AWS_SECRET_ACCESS_KEY];
  expect(texts.filter((text) => database.includes(text))).toEqual([]);
  const bucket = Buffer.concat(filesUnder(join(fleet.base, 's3')).map((path) => readFileSync(path)));
  expect(bucket.includes(KEY)).toBe(false);
});

test('with no worker alive the wave says so and waits; a worker that comes gets only what has changed', async () => {
  const big = Array.from({ length: 40_000 }, (_, index) => (index * 2654435761) % 1e9).join('\n');
  const cluster = await Cluster.create(temporal, { files: { 'big.txt': big } });
  const { fleet } = cluster;
  await fleet.add({ one: 'echo 1 > one.txt; echo mine > notes.local' });
  fleet.write({ '.git/info/exclude': '*.local\n' });
  const worker = await cluster.worker('a');
  expect(await worker.stop()).toBe(0);
  const wave = cluster.wave();
  await until(() => wave.output.stderr.includes('No worker is alive, so the wave waits.'));
  expect((await fleet.task('one')).waitsFor.why).toBe('It waits for a worker.');
  expect((await fleet.ok('status')).stdout).toMatch(/Workers\n +None is alive/);
  await worker.start();
  expect((await wave.done).code).toBe(0);
  expect(fleet.git('show', '--format=', '--name-only', 'main')).toBe('one.txt');

  const large = () => filesUnder(cluster.blobs).filter((path) => readFileSync(path).length > 100_000);
  expect(large()).toHaveLength(1);
  await fleet.add({ two: 'echo 2 > two.txt' });
  expect((await cluster.wave().done).code).toBe(0);
  expect(large()).toHaveLength(1);
  expect(await fleet.json('status')).not.toHaveProperty('workers');
});
