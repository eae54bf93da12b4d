// Each probe sets the mode that a file already has, so that one which got through would do no harm.
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { BUBBLEWRAP, driverIn, EXITED_0, setUp } from './support.ts';

const modeOf = (path) => (statSync(path).mode & 0o7777).toString(8);

test("the host's devices work, and their mode cannot be set", async () => {
  const { sh } = await setUp(BUBBLEWRAP);
  const paths = [
    ...['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`),
    '/proc/version',
  ];
  const probes = paths.map((path) => `chmod ${modeOf(path)} ${path} && echo ${path}`);
  const { stdout, stderr } = await sh(
    `${probes.join('; ')}; echo x > /dev/null && head -c 3 /dev/urandom | wc -c; ls /sys`,
  );
  expect(stdout).toBe('3\n');
  expect(stderr.match(/changing permissions/g)).toHaveLength(paths.length);
});

test("a descriptor that the kernel's own parent left open is no device either", async () => {
  const under = ['bash', '-c', 'exec 40</dev/null; exec "$@"', 'bash'];
  const { stdout } = await (await driverIn(new Rig()))({ under, script: 'stat -Lc %F /proc/self/fd/40' }).done;
  expect(stdout).toBe(`regular empty file\n${JSON.stringify(EXITED_0)}\n`);
});

test.runIf(process.getuid() === 0)("root's sandbox can make namespaces, but none for control groups", async () => {
  const { sh } = await setUp(BUBBLEWRAP);
  expect((await sh('unshare --user echo user; unshare --user --cgroup echo cgroup')).stdout).toBe('user\n');
});
