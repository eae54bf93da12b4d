import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXITED_0, setUp } from './support.ts';

const OVER = { kind: 'over-limit', limit: 'disk' };
const limits = { diskMb: 8, seconds: 60 };
const megabytes = (count) => `head -c ${count}M /dev/zero`;

/** What a sandbox may write. */
export function diskSuite(kind) {
  test('all that it can write to counts together', async () => {
    const { rig, sh } = await setUp(kind);
    const mounts = [
      { access: 'write', source: rig.folder('work', {}), target: '/work' },
      { access: 'copy-on-write', source: rig.folder('deps', {}), target: '/deps', layer: join(rig.base, 'layer') },
    ];
    // Any four of the five stay within the limit.
    const script = 'for at in /work /deps /tmp ~ /dev/shm; do head -c 1800K /dev/zero > $at/big; done; sleep 600';
    expect((await sh(script, { mounts, limits })).ending).toEqual(OVER);
  });

  test.each([
    ['a deleted file that is still open', `exec 5>/tmp/big; rm /tmp/big; ${megabytes(200)} >&5`],
    ['empty files', 'cd /tmp; seq 3000 | while read name; do : > $name; done'],
    ['a folder that is locked', `mkdir ~/in; exec 5>~/in/big; chmod 0 ~/in; ${megabytes(200)} >&5; exec 5>&-`],
  ])('%s counts', async (_, script) => {
    const { sh } = await setUp(kind);
    expect((await sh(`${script}; sleep 600`, { limits })).ending).toEqual(OVER);
  });

  test('a burst just before it exits counts', async () => {
    const { sh } = await setUp(kind);
    expect((await sh(`${megabytes(200)} > /tmp/big`, { limits: { diskMb: 1 } })).ending).toEqual(OVER);
  });

  test("what was there before, what it has deleted and another's writing do not count", async () => {
    const { rig, sh } = await setUp(kind);
    const mounts = [{ access: 'write', source: rig.folder('work', { old: Buffer.alloc(20e6) }), target: '/work' }];
    await sh('sleep 0.1');
    const script = `for n in 1 2 3; do ${megabytes(5)} > /work/new; ln /work/new /work/too; sleep 0.2; rm /work/new /work/too; done`;
    const [own] = await Promise.all([sh(script, { mounts, limits }), sh(`${megabytes(30)} > /tmp/big; sleep 0.5`)]);
    expect(own.ending).toEqual(EXITED_0);
  });
}
