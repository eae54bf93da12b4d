import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { slow } from '../support/full.ts';
import { Cluster, useTemporal } from './cluster.ts';

const temporal = useTemporal();

/** Stands in front of Temporal as a hosted one's gateway does. `seen` fills with each call's authorization. */
async function gateway(cert, key) {
  const seen = new Set();
  const inner = connect(`http://${temporal.address}`);
  const tls = { cert: readFileSync(cert), key: readFileSync(key), ca: readFileSync(cert), requestCert: true };
  const server = createSecureServer(tls).on('stream', (stream, headers) => {
    seen.add(headers.authorization);
    const call = inner.request({ ...headers, ':scheme': 'http' }, { endStream: false });
    const trailers = {};
    for (const each of [stream, call]) each.on('error', () => {});
    call.on('trailers', (given) => Object.assign(trailers, given));
    call.on('response', (given) => {
      if (stream.destroyed) return;
      if ('grpc-status' in given) return stream.respond(given, { endStream: true });
      stream.respond(given, { waitForTrailers: true });
      call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => call.close()).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    inner.destroy();
    server.close();
  });
  return { address: `127.0.0.1:${server.address().port}`, seen };
}

slow("a wave and a worker use TLS, a client certificate and an API key, from Temporal's own variables", async () => {
  const cluster = await Cluster.create(temporal);
  const { fleet } = cluster;
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(fleet.base, name));
  const subject = ['-subj', '/CN=temporal.test', '-addext', 'subjectAltName=DNS:temporal.test'];
  const leaf = ['-addext', 'basicConstraints=critical,CA:FALSE', '-keyout', key, '-out', cert];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, ...leaf], { stdio: 'ignore' });
  const { address, seen } = await gateway(cert, key);
  const env = {
    TEMPORAL_API_KEY: 'made-up-api-key',
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: key,
  };
  cluster.temporal = { address };
  await fleet.add({ t: 'echo a > a.txt' });
  expect((await cluster.wave().done).stderr).toContain(`Temporal at ${address} does not answer`);

  await cluster.worker('a', { env });
  Object.assign(fleet.env, env);
  expect((await cluster.wave().done).code).toBe(0);
  expect([...seen]).toEqual(['Bearer made-up-api-key']);
});
