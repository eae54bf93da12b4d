import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { act, root, run } from '../pipeline/support.ts';
import { ASSAY, Rig, ROOT } from '../support/rig.ts';
import { face, workspaceOf } from './workspace.ts';

const CODE = `let calls = 0;
export function double({ n }) {
  if (n === -7777) for (;;);
  if (n === -8888) process.exit(1);
  return { n: n * 2 };
}
export const count = () => ++calls;
`;

test('calls share a warm sandbox, which follows the live artifact and lets the program end', async () => {
  const rig = new Rig(
    workspaceOf({ m: { 'run.js': CODE, 'interface.json': face({ count: {} }, { impure: ['clock'] }) } }),
  );
  await rig.ok('module', 'build');
  const { value } = await run(
    rig,
    root(
      act('A', 'm.count', { language: 'MODULE', inputs: '$in: 0' }),
      act('B', 'm.count', { language: 'MODULE', inputs: '$in: Ref($0xA)' }),
    ),
  );
  expect([value.A, value.B]).toEqual([1, 2]);

  const script = `
    import { execFileSync } from 'node:child_process';
    import { writeFileSync } from 'node:fs';
    import { liveModule, openModule } from ${JSON.stringify(join(ROOT, 'dist/bundle/index.js'))};
    const codeOf = (call) => call.then(() => 'answered', (error) => error.code === 23 ? error.name : error.code);
    const m = await openModule('m');
    const seen = { counts: [await m.call('count', {}), await m.call('count', {})] };
    seen.live = [await liveModule('m').call('count', {}), await liveModule('m').call('count', {})];
    seen.together = (await Promise.all([1, 2, 3, 4, 5, 6].map((n) => m.call('double', { n })))).map(({ n }) => n);
    seen.failures = [
      await codeOf(m.call('double', { n: -7777 }, { signal: AbortSignal.timeout(50) })),
      await codeOf(m.call('double', { n: -8888 })),
      await codeOf(m.call('double', { n: 'x' })),
      await codeOf(m.call('double', { n: 1 })),
      await codeOf(openModule('nobody')),
    ];
    writeFileSync('modules/m/run.js', ${JSON.stringify(CODE.replace('= 0', '= 100'))});
    execFileSync(process.execPath, [${JSON.stringify(ASSAY)}, 'module', 'build']);
    seen.rebuilt = [await m.call('count', {}), await liveModule('m').call('count', {})];
    await m.close();
    seen.closed = await codeOf(m.call('count', {}));
    console.log(JSON.stringify(seen));`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: rig.dir,
    env: rig.env,
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    counts: [1, 2],
    live: [1, 2],
    together: [2, 4, 6, 8, 10, 12],
    failures: ['TimeoutError', 'EPROTOCOL', 'bad-input', 'answered', 'no-live-artifact'],
    rebuilt: [101, 101],
    closed: 'usage',
  });
});
