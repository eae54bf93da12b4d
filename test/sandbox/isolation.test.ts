import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS, PROXY_URL, WORKDIR } from '../../src/sandbox/grant.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { Rig } from '../support/rig.ts';

async function setUp() {
  const rig = Rig.repo({ 'private.txt': 'mine' });
  const sandbox = await openSandbox(await rig.project(), { sandbox: 'auto' });
  const sh = (script, grant = {}, options = {}) =>
    runToEnd(
      sandbox,
      ['sh', '-c', script],
      { mounts: [], cwd: '/tmp', env: {}, limits: DEFAULT_LIMITS, ...grant },
      options,
    );
  return { rig, sh };
}

async function serve() {
  const server = createServer((request, response) => response.end(`${request.url} ${request.headers['x-api-key']}`));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

test('a program gets its input, its own streams and its exit code', async () => {
  const { sh } = await setUp();
  const result = await sh('cat /dev/stdin; echo oops > /dev/stderr; exit 3', {}, { input: 'hello' });
  expect(result).toEqual({ ending: { kind: 'exited', code: 3 }, stdout: 'hello', stderr: 'oops\n' });
});

test("the user's checkout is out of sight", async () => {
  const { rig, sh } = await setUp();
  expect((await sh(`cat ${rig.dir}/private.txt`)).stderr).toContain('No such file');
});

test('a copy-on-write mount keeps writes in its layer', async () => {
  const { rig, sh } = await setUp();
  const source = rig.folder('deps', { a: 'old' });
  const mounts = [{ access: 'copy-on-write', source, target: WORKDIR, layer: rig.folder('layer', {}) }];
  await sh('printf new > a', { mounts, cwd: WORKDIR });
  expect((await sh('cat a', { mounts, cwd: WORKDIR })).stdout).toBe('new');
  expect(readFileSync(join(source, 'a'), 'utf8')).toBe('old');
});

test.each([
  ['time', 'sleep 600', { seconds: 0.2 }],
  ['idle', 'echo hello; sleep 600', { idleSeconds: 0.2 }],
  ['output', 'yes', { outputBytes: 1000 }],
  ['memory', `node -e 'const kept = Buffer.alloc(2e8, 1); setInterval(() => kept, 99)'`, { memoryMb: 100 }],
  ['processes', 'for i in $(seq 20); do sleep 600 & done; wait', { processes: 10 }],
])('the %s limit ends it', async (limit, script, limits) => {
  const { sh } = await setUp();
  expect((await sh(script, { limits: { ...DEFAULT_LIMITS, ...limits } })).ending).toEqual({
    kind: 'over-limit',
    limit,
  });
});

test('the proxy reaches the named host, adds the credential, and refuses the rest', async () => {
  const { sh } = await setUp();
  const [allowed, other] = [await serve(), await serve()];
  const provider = { upstream: `http://${other}/api`, headers: () => ({ 'x-api-key': 'made-up' }) };
  const script = `curl -s http://${allowed}/a; echo; curl -sp http://${allowed}/b; echo; curl -s ${PROXY_URL}/c; echo; curl -s http://${other}/d`;
  const { stdout } = await sh(script, { network: { hosts: [allowed], provider } });
  expect(stdout).toBe(`/a undefined\n/b undefined\n/api/c made-up\nAssay: This sandbox may not reach ${other}.\n`);
});
