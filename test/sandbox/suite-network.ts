import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { PROXY_URL } from '../../src/sandbox/grant.ts';
import { grantOf, serve, setUp } from './support.ts';

/** What a sandbox can reach. */
export function networkSuite(kind) {
  test("it has only its own loopback, and the host's is not there", async () => {
    const { sh } = await setUp(kind);
    const host = await serve();
    const script = `curl -s --noproxy '*' http://${host}/; echo $?; node -p 'Object.keys(os.networkInterfaces())+""'`;
    expect((await sh(script)).stdout).toBe('7\nlo\n');
    expect((await sh(script, { network: { hosts: [host] } })).stdout).toBe('7\nlo\n');
  });

  test('two sandboxes bind the same port at once', async () => {
    const { sandbox } = await setUp(kind);
    const program = `const server = http.createServer((_, reply) => reply.end(process.argv[1]));
      server.listen(8080, () => http.get('http://localhost:8080', (reply) => reply.pipe(process.stdout)));`;
    const both = await Promise.all(['a', 'b'].map((name) => sandbox.start(['node', '-e', program, name], grantOf())));
    expect((await Promise.all(both.map(({ stdout }) => once(stdout, 'data')))).join()).toBe('a,b');
    for (const running of both) running.stop();
    expect(await Promise.all(both.map(({ ended }) => ended))).toEqual([{ kind: 'stopped' }, { kind: 'stopped' }]);
  });

  test('each sandbox has its own allow-list', async () => {
    const { sh } = await setUp(kind);
    const hosts = [await serve((_, reply) => reply.end('A')), await serve((_, reply) => reply.end('B'))];
    const script = hosts.map((host) => `curl -sf http://${host}; curl -sfp http://${host};`).join('');
    const refused = [];
    const onRefused = (host) => refused.push(host);
    const results = await Promise.all(hosts.map((host) => sh(script, { network: { hosts: [host], onRefused } })));
    expect(results.map(({ stdout }) => stdout)).toEqual(['AA', 'BB']);
    expect(refused.sort()).toEqual([...hosts, ...hosts].sort());
  });

  proxySuite(kind);
}

export function proxySuite(kind) {
  test("the provider's credential is added outside", async () => {
    const { sh } = await setUp(kind);
    const upstream = `http://${await serve((request, reply) => reply.end(`${request.headers['x-api-key'] === 'made-up'}`))}`;
    const provider = { upstream, headers: () => ({ 'x-api-key': 'made-up' }) };
    const script = `curl -s -H 'x-api-key: placeholder' ${PROXY_URL}/v1; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline`;
    const { stdout } = await sh(script, { network: { provider } });
    expect(stdout).toMatch(/^true/);
    expect(stdout).not.toContain('made-up');
  });

  test('large transfers at once arrive whole, both ways', async () => {
    const { rig, sh } = await setUp(kind);
    const bytes = randomBytes(3_000_000);
    const host = await serve((request, reply) => request.pipe(reply.setHeader('connection', 'close')));
    const mounts = [{ access: 'read', source: rig.folder('data', { bytes }), target: '/data' }];
    const script = `for how in -s -sp -s -sp; do curl $how --data-binary @/data/bytes http://${host} | sha256sum & done; wait`;
    const { stdout } = await sh(script, { mounts, network: { hosts: [host] } });
    expect(stdout).toBe(`${createHash('sha256').update(bytes).digest('hex')}  -\n`.repeat(4));
  });
}
