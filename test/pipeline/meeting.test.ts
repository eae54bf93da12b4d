import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { act, js, map, root, run } from './support.ts';

test('a MODULE node is answered by the live artifact', async () => {
  const rig = new Rig();
  await rig.ok('module', 'new', 'greeter', '--language', 'py');
  await rig.ok('module', 'build');
  const expected = JSON.parse((await rig.ok('module', 'call', 'greeter.greet', '{"name": "Zoë"}')).stdout);
  const language = 'MODULE';
  const { value, node } = await run(
    rig,
    root(
      js('WHO', 'return { name: "Zoë" }'),
      js('ALL', 'return [$0xWHO]'),
      act('ONE', 'greeter.greet', { language, inputs: '$in: Ref($0xWHO)' }),
      map('EACH', '$0xALL', 'greeter.greet', { language }),
      act('BAD', 'greeter.greet', { language, inputs: '$in: 5' }),
      act('NONE', 'greeter.gret', { language, inputs: '$in: Ref($0xWHO)' }),
    ),
  );
  expect(JSON.stringify(expected)).toContain('Zoë');
  expect([value.ONE, value.EACH]).toEqual([expected, [expected]]);
  expect(node.BAD.output.error).toContain('breaks its schema');
  expect(node.NONE.output.error).toContain('Did you mean "greet"?');
});

test("a pipeline is a check: the base's copy runs on the judged tree, with no repair and no held-out file", async () => {
  const check = (least) =>
    root(
      act('DATA', 'import glob\nreturn [json.load(open("data.json")), glob.glob("private/*")]', {
        safety: 'l1',
        asserts: `ASSERT $0xDATA[0] >= ${least} OR RETRY ASSERT !$0xDATA[1]`,
      }),
    );
  const rig = Rig.repo({
    'assay.toml': '[[check]]\nname = "data"\npipeline = "data.ae"\n[tests]\nheldout = ["private"]\n',
    'data.ae': check(1),
    'data.json': '1',
    'private/notes.txt': 'x',
  });
  rig.git('checkout', '-q', '-b', 'work');
  rig.commit({ 'data.json': '2' });
  expect(await rig.assay('judge', 'HEAD')).toMatchObject({ code: 0 });

  rig.commit({ 'data.json': '0', 'data.ae': check(0) });
  const { code, stdout } = await rig.assay('judge', 'HEAD', '--json');
  expect([code, stdout]).toEqual([1, expect.stringContaining('0 >= 1 is false')]);
});
