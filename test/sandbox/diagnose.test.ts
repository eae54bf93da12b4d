import { expect, test } from 'vitest';
import { bubblewrapFailed, bubblewrapMissing } from '../../src/sandbox/bubblewrap/diagnose.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { Rig } from '../support/rig.ts';
import { BUBBLEWRAP, driverIn, setUp } from './support.ts';

const LINUX = { platform: 'linux', inContainer: false, appArmorRestricts: false };
const UBUNTU = { ...LINUX, appArmorRestricts: true };
const CONTAINER = { ...UBUNTU, inContainer: true };

test.each([
  ['bwrap: setting up uid map: Permission denied', UBUNTU, 'apparmor_parser'],
  ['bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted', UBUNTU, 'apparmor_parser'],
  ['bwrap: No permissions to create new namespace', CONTAINER, 'seccomp=unconfined'],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", CONTAINER, 'systempaths=unconfined'],
  ['bwrap: Failed to mount tmpfs: Permission denied', CONTAINER, 'label=disable'],
  ['bwrap: Creating new namespace failed: No space left on device', LINUX, 'max_user_namespaces'],
  ["bwrap: Can't mkdir /workspace/a: No space left on device", LINUX, 'Free some space'],
])('%s', (stderr, machine, fix) => {
  expect(bubblewrapFailed(stderr, machine).hint).toContain(fix);
});

test('a failure of another kind gets no fix that would not help', () => {
  expect(bubblewrapFailed("bwrap: Can't chdir to /namespace: No such file", CONTAINER).hint).toBeUndefined();
});

test('on macOS the fix is an engine and an image', () => {
  expect(bubblewrapMissing({ ...LINUX, platform: 'darwin' }).hint).toMatch(/Docker or Podman.*assay init/s);
});

test.each([
  [{ sandbox: 'auto' }, /bubblewrap is not installed/, /apt-get install bubblewrap/],
  [{ sandbox: 'auto', image: 'any' }, /bubblewrap is not installed/, /apt-get install bubblewrap/],
  [{ sandbox: 'docker', image: 'any' }, /docker is not installed/, /Install it/],
  [{ sandbox: 'podman' }, /podman is not installed/, /Install it/],
])('with nothing installed, %j stops with the fix', async (policy, message, hint) => {
  const project = await new Rig().project();
  process.env.PATH = project.root;
  const error = await openSandbox(project, policy).catch((thrown) => thrown);
  expect(error).toMatchObject({ message: expect.stringMatching(message), hint: expect.stringMatching(hint) });
});

test('an engine that is not running is named, with its own words', async () => {
  const fakes = { docker: 'echo "Cannot connect to the Docker daemon" >&2; exit 1' };
  const opening = setUp({ policy: { sandbox: 'docker', image: 'any' }, fakes });
  await expect(opening).rejects.toThrow('docker says: Cannot connect');
});

test('where namespaces are really forbidden, nothing runs and a fix is given', async () => {
  const rig = new Rig();
  const forbid = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"';
  const under = ['unshare', '--user', '--map-root-user', 'sh', '-c', forbid, 'sh'];
  const { stdout, stderr } = await (await driverIn(rig))({ ...BUBBLEWRAP, under, script: 'echo ran' }).done;
  expect(stdout).toBe('');
  expect(stderr).toMatch(
    /The sandbox did not start: (bwrap: .*namespace|unshare: ).*hint: .*(unconfined|max_user_namespaces)/s,
  );
});
