import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { homePath } from '../../src/kernel/home.ts';
import { WORKDIR } from '../../src/sandbox/grant.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { PYTHON, Rig } from '../support/rig.ts';
import { diskSuite } from './suite-disk.ts';
import { filesSuite, layerSuite } from './suite-files.ts';
import { networkSuite } from './suite-network.ts';
import { processesSuite } from './suite-processes.ts';
import { taskSuite } from './suite-task.ts';
import { BUBBLEWRAP, driverIn, EXITED_0, grantOf, serve, setUp } from './support.ts';

const kind = { ...BUBBLEWRAP, startMoments: [0, 8, 16, 30] };

describe('files', () => filesSuite(kind));
describe('disk', () => diskSuite(kind));
describe('processes', () => processesSuite(kind));
describe('network', () => networkSuite(kind));
taskSuite(kind, '', () => ({ kind: 'bubblewrap' }));

describe('a bubblewrap without overlays', () => {
  const bwrap = `case "$*" in *--overlay* | */merged' '*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac
exec /usr/bin/bwrap "$@"`;
  const old = { ...BUBBLEWRAP, fakes: { bwrap } };
  layerSuite(old);

  test('gets a copy', async () => {
    const { rig, sh } = await setUp(old);
    const layer = join(rig.base, 'layer');
    await sh('true', { mounts: [{ access: 'copy-on-write', source: rig.folder('deps', {}), target: WORKDIR, layer }] });
    expect(readdirSync(layer)).toEqual(['copy']);
  });
});

test('an ordinary user gets mounts, a layer, the proxy and limits, and leaves no scratch behind', async () => {
  const rig = new Rig({ 'private.txt': 'LEAKED' });
  const [drive, host] = [await driverIn(rig), await serve()];
  const [work, deps] = [rig.folder('work', {}), rig.folder('deps', { a: 'old' })];
  const uid = process.getuid() === 0 ? 65534 : undefined;
  if (uid) execFileSync('chown', ['-hR', `${uid}:${uid}`, rig.base]);
  const mounts = [
    { access: 'write', source: work, target: WORKDIR },
    { access: 'copy-on-write', source: deps, target: `${WORKDIR}/deps` },
  ];
  const script = `echo new > deps/a; cat deps/a ${rig.dir}/private.txt; touch made; curl -s http://${host}/ok; echo
    mkdir -p ~/locked/in; chmod 0 ~/locked; node -e 'const kept = Buffer.alloc(3e8, 1); setInterval(() => kept, 99)'`;
  const grant = { mounts, cwd: WORKDIR, network: { hosts: [host] }, limits: { memoryMb: 100 } };
  const { stdout } = await drive({ uid, script, grant }).done;
  expect(stdout).toBe('new\n/ok undefined\n{"kind":"over-limit","limit":"memory"}\n');
  expect(existsSync(join(work, 'made'))).toBe(true);
  expect(readdirSync(join(rig.env.ASSAY_HOME, 'cache/scratch'))).toEqual([]);
});

test("a file that the kernel's own parent left open does not reach it", async () => {
  const rig = new Rig({ 'private.txt': 'LEAKED' });
  const under = ['bash', '-c', 'exec 40<private.txt; exec "$@"', 'bash'];
  const { stdout } = await (await driverIn(rig))({ under, script: 'cat /proc/self/fd/40' }).done;
  expect(stdout).toBe(`${JSON.stringify(EXITED_0)}\n`);
});

test('the command can be process 1', async () => {
  const { sh } = await setUp(kind);
  expect((await sh('echo $$', { asInit: true, network: {} })).stdout).toBe('1\n');
});

test('memory that forked workers share is counted once', async () => {
  const { sh } = await setUp(kind);
  const program = `import os, time
kept = b'x' * 60_000_000
for _ in range(3): os.fork()
time.sleep(0.5)`;
  expect((await sh(`${PYTHON} -c "${program}"`, { limits: { memoryMb: 150 } })).ending).toEqual(EXITED_0);
});

test("the kernel's keyrings are closed", async () => {
  const { sh } = await setUp(kind);
  const keyctl = { x64: 250, arm64: 219 }[process.arch];
  // Asks for the id of its own thread's keyring.
  const program = `import ctypes, errno
ctypes.CDLL(None, use_errno=True).syscall(${keyctl}, 0, -1, 1)
print(errno.errorcode.get(ctypes.get_errno()))`;
  expect((await sh(`${PYTHON} -c "${program}"`)).stdout).toBe('ENOSYS\n');
});

test('many starts leave no file open and no folder behind', async () => {
  const { sh } = await setUp(kind);
  const openFiles = () => readdirSync('/proc/self/fd').length;
  const round = () =>
    Promise.all([sh('true'), sh('true', { network: {} }), sh('true', { cwd: '/absent' }).catch(String)]);
  await round();
  const before = openFiles();
  for (let count = 0; count < 6; count++) await round();
  await expect.poll(openFiles, { timeout: 60_000 }).toBeLessThanOrEqual(before);
  const left = readdirSync(homePath('cache', 'scratch'), { recursive: true });
  expect(left.filter((path) => path.includes('sandbox'))).toEqual([]);
});

test('opening it again, as a server does for each run, takes no more scratch space', async () => {
  const { project, sh } = await setUp(kind);
  const scratch = homePath('cache', 'scratch');
  const folders = () => readdirSync(scratch).flatMap((owner) => readdirSync(join(scratch, owner)));
  await sh('true');
  const before = folders();
  const { ending } = await runToEnd(await openSandbox(project, kind.policy), ['true'], grantOf());
  expect([ending, folders()]).toEqual([EXITED_0, before]);
});
