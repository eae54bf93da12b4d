// The real servers of a cluster, on loopback. The benchmarks use them too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const ROOT = join(import.meta.dirname, '../..');
export const PACKAGES = join(ROOT, 'test/tools/cluster/node_modules');
export const load = createRequire(join(PACKAGES, '../package.json'));
const programOf = (name) => join(ROOT, `node_modules/.cache/conda-${name}/bin`, name);

/** From below the range that the system hands out, so that no other test takes one before its server does. */
async function freePort() {
  const port = 10_000 + Math.floor(Math.random() * 20_000);
  const server = createServer().listen(port, '127.0.0.1');
  if (!(await once(server, 'listening').catch(() => false))) return freePort();
  await once(server.close(), 'close');
  return port;
}

/** Resolves with a function that kills it, or sends it another signal, once `isReady` has resolved. */
async function startServer(name, args, env, isReady) {
  const child = spawn(programOf(name), args, { env, cwd: env.HOME, stdio: ['ignore', 'ignore', 'pipe'] });
  let said = '';
  child.stderr.on('data', (text) => {
    said = (said + text).slice(-4000);
  });
  const closed = once(child, 'close');
  const stop = async (signal = 'SIGKILL') => child.kill(signal) && closed;
  for (const deadline = Date.now() + 150_000; child.exitCode === null && Date.now() < deadline; await sleep(200)) {
    if (await isReady().catch(() => false)) return stop;
  }
  await stop();
  throw new Error(`${name} did not start: ${said}`);
}

/** Temporal's development server, with its database in the folder. */
export async function startTemporal(folder, namespaces = []) {
  mkdirSync(folder, { recursive: true });
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const database = join(folder, 'temporal.db');
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', `${port}`, '--log-level', 'error'];
  const more = ['--db-filename', database, ...namespaces.flatMap((name) => ['--namespace', name])];
  const isReady = async () => {
    const connection = await load('@temporalio/client').Connection.connect({ address, connectTimeout: 2000 });
    return connection.workflowService.listWorkers({ namespace: 'default' }).finally(() => connection.close());
  };
  const start = () => startServer('temporal', [...args, ...more], { HOME: folder }, isReady);
  let stop = await start();
  return {
    address,
    port,
    database,
    stop: () => stop(),
    signal: (name) => void stop(name),
    async restart() {
      await stop();
      stop = await start();
    },
  };
}

/** SeaweedFS, with one bucket. `env` is what a user of it has. */
export async function startS3(folder) {
  mkdirSync(folder, { recursive: true });
  const ports = new Set();
  while (ports.size < 8) ports.add(await freePort());
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  const [port] = ports;
  const key = { AWS_ACCESS_KEY_ID: 'made-up-id', AWS_SECRET_ACCESS_KEY: 'made-up-secret-0c41d7b6' };
  const endpoint = `http://127.0.0.1:${port}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const { S3Client, CreateBucketCommand, PutObjectCommand } = load('@aws-sdk/client-s3');
  const credentials = { accessKeyId: key.AWS_ACCESS_KEY_ID, secretAccessKey: key.AWS_SECRET_ACCESS_KEY };
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const args = [
    ...['server', '-s3', `-dir=${folder}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-s3.port.iceberg=0'],
    ...['-master.telemetry=false', '-master.volumeSizeLimitMB=64', '-volume.max=20', '-volume.minFreeSpace=0'],
    ...['-master.electionTimeout=1s', '-master.peers=none'],
    ...['filer', 's3'].map((part) => `-${part}.localSocket=${join(folder, `${part}.sock`)}`),
    ...[...ports].map((each, index) => `${names[index]}=${each}`),
  ];
  const stop = await startServer('weed', args, { ...key, HOME: folder }, async () => {
    await client.send(new CreateBucketCommand({ Bucket: 'work' })).catch(() => {});
    return client.send(new PutObjectCommand({ Bucket: 'work', Key: 'ready', Body: 'yes' }));
  });
  client.destroy();
  const env = { ...key, AWS_ENDPOINT_URL: endpoint, AWS_EC2_METADATA_DISABLED: 'true', ASSAY_BLOBS: 's3://work/assay' };
  return { port, env, stop: () => stop() };
}
