import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findImage } from '../../src/sandbox/container/images.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { blocksIn } from '../support/docs.ts';
import { Podman } from '../support/podman.ts';
import { diskSuite } from './suite-disk.ts';
import { filesSuite } from './suite-files.ts';
import { networkSuite, proxySuite } from './suite-network.ts';
import { processesSuite } from './suite-processes.ts';
import { taskSuite } from './suite-task.ts';
import { grantOf, setUp, writeScripts } from './support.ts';

const podman = new Podman();
const on = (image) => ({ policy: { sandbox: 'podman', image }, env: podman.env });
const kind = {
  ...on('with-node'),
  ownEnv: { FROM_IMAGE: 'yes' },
  startMoments: [60, 400],
  leftovers: () => podman.run('ps', '--all', '--quiet'),
};
let imageId = '';

beforeAll(async () => {
  imageId = await podman.importImage('with-node', 'node');
  await podman.run('tag', 'with-node', 'node:24');
  await podman.importImage('with-python', 'python');
  await podman.importImage('bare', 'none');
});
afterAll(() => podman.remove());

describe('files', () => filesSuite(kind));
describe('disk', () => diskSuite(kind));
describe('processes', () => processesSuite(kind));
describe('network', () => networkSuite(kind));
taskSuite(kind, blocksIn('docs/sandbox.md', 'toml')[0], () => ({ kind: 'podman', image: imageId }));
describe('an image with Python and no Node', () => proxySuite(on('with-python')));

test('an image with neither runs commands, and says what the proxy needs', async () => {
  const { sh } = await setUp(on('bare'));
  expect((await sh('echo ran')).stdout).toBe('ran\n');
  await expect(sh('true', { network: {} })).rejects.toThrow('the image needs node or python3');
  expect(await kind.leftovers()).toBe('');
});

test('the image is held by its digest, though its name moves', async () => {
  await podman.run('tag', 'with-node', 'moving');
  const { sandbox, sh } = await setUp(on('moving'));
  await podman.run('tag', 'bare', 'moving');
  expect(sandbox.identity).toEqual({ kind: 'podman', version: expect.stringMatching(/^\d+\.\d+/), image: imageId });
  expect((await sh('node -p 1+1')).stdout).toBe('2\n');
});

test("an agent's own script comes in from the host", async () => {
  const { rig, sandbox } = await setUp(kind);
  const folder = writeScripts(join(rig.base, 'tools'), { agent: `ls ${rig.base}/tools`, other: '' });
  expect((await runToEnd(sandbox, [join(folder, 'agent')], grantOf())).stdout).toBe('agent\n');
});

test('a container ended from outside is an error, and no verdict', async () => {
  const { sandbox } = await setUp(kind);
  const running = await sandbox.start(['sleep', '600'], grantOf());
  const ended = Promise.all([running.ended, text(running.stdout), text(running.stderr)]).catch((error) => error);
  await podman.run('kill', '--all');
  expect(await ended).toMatchObject({ code: 'no-sandbox' });
});

test("an engine's complaint on standard output is not taken for the program's", async () => {
  const fake = `[ "$1" = exec ] && { echo 'OCI runtime exec failed'; exit 126; }; exec /usr/bin/podman "$@"`;
  const { sh } = await setUp({ ...kind, fakes: { podman: fake } });
  await expect(sh('true')).rejects.toThrow('The podman container failed: OCI runtime exec failed');
});

test("an engine's complaint about a stopped container is not taken for the program's", async () => {
  const fake = `[ "$1" = exec ] || exec /usr/bin/podman "$@"; /usr/bin/podman "$@"; echo 'Error: it is gone' >&2`;
  const { sandbox } = await setUp({ ...kind, fakes: { podman: fake } });
  const running = await sandbox.start(['sh', '-c', 'echo own >&2; sleep 600'], grantOf());
  await once(running.stderr, 'readable');
  running.stop();
  const results = await Promise.all([running.ended, text(running.stdout), text(running.stderr)]);
  expect(results).toEqual([{ kind: 'stopped' }, '', 'own\n']);
});

test('an image that the engine lacks is never pulled', async () => {
  const { project } = await setUp(kind);
  await expect(openSandbox(project, { sandbox: 'podman', image: 'absent:1' })).rejects.toMatchObject({
    hint: expect.stringContaining('podman pull absent:1'),
  });
  expect(await findImage('absent:1', project.memo)).toBeUndefined();
  expect(await findImage('--help', project.memo)).toBeUndefined();
  expect(await findImage('with-node', project.memo)).toEqual({ engine: 'podman', id: imageId });
});

test('auto takes bubblewrap where it runs, and else the image', async () => {
  const auto = { policy: { sandbox: 'auto', image: 'with-node' }, env: podman.env };
  const bwrap = `[ "$1" = --version ] || { echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1; }`;
  expect((await setUp(auto)).sandbox.identity.kind).toBe('bubblewrap');
  expect((await setUp({ ...auto, fakes: { bwrap } })).sandbox.identity.kind).toBe('podman');
  await expect(setUp({ ...auto, policy: { sandbox: 'auto', image: 'absent' }, fakes: { bwrap } })).rejects.toThrow(
    /uid map.*podman does not have the image absent/s,
  );
});

test("a setuid bit in the user's folder does not outlast the container", async () => {
  const { rig, sh } = await setUp(kind);
  const source = rig.folder('theirs', { file: '' });
  const mounts = [{ access: 'write', source, target: '/workspace', isUsers: true }];
  const script = `node -p 'fs.chmodSync("file", 0o6750), fs.statSync("file").mode.toString(8)'`;
  expect((await sh(script, { mounts, cwd: '/workspace' })).stdout).toBe('106750\n');
  expect(statSync(join(source, 'file')).mode).toBe(0o100750);
});
