import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { act, root, run, shell } from './support.ts';

test('a Python node finds no message queue that another left', async () => {
  const open = (flags) =>
    `import ctypes, os\nreturn ctypes.CDLL("librt.so.1").mq_open(b"/left", ${flags}, 0o600, None) >= 0`;
  const source = root(
    act('A', open('os.O_CREAT | os.O_RDWR')),
    act('B', open('os.O_RDWR'), { inputs: '$a: Ref($0xA)' }),
  );
  expect((await run(new Rig(), source)).value).toEqual({ A: true, B: false });
});

test('a node that writes too much is ended, and told how to get more', async () => {
  const source = root(shell('A', 'head -c 9M /dev/zero > /tmp/big; sleep 600'));
  const { node } = await run(new Rig(), source, ['--disk', '4', '--timeout', '60']);
  expect([node.A.output.error, node.A.hint]).toEqual([
    'It wrote more to disk than its limit allows (4 MB).',
    'Give it more with --disk.',
  ]);
});

test("a check is held to the policy's disk_mb", async () => {
  const run = 'test ! -e large || { head -c 9M /dev/zero > big; sleep 600; }';
  const rig = Rig.repo({ 'assay.toml': `[[check]]\nname = "t"\nrun = "${run}"\ndisk_mb = 4\ntimeout = 60\n` });
  rig.git('switch', '-qc', 'work');
  rig.commit({ large: '' });
  expect((await rig.json('judge')).reasons).toMatchObject([
    { code: 'over-limit', message: 'The check "t" wrote more to disk than its limit allows.' },
  ]);
});
