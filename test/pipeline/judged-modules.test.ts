import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { act, root } from './support.ts';

const code = (body) => ({ 'modules/inc/run.js': `export const add = (x) => ${body};\n` });
const add = { in: { type: 'integer' }, out: { type: 'integer' }, errors: [] };
const face = (more) => ({
  'modules/inc/interface.json': JSON.stringify({
    name: 'inc',
    version: '1.0.0',
    summary: 'Adds.',
    operations: { add: { ...add, ...more } },
  }),
});

test("a pipeline check calls the change's module under the base's contract, whatever is live", async () => {
  const rig = Rig.repo({
    'assay.toml': '[[check]]\nname = "flow"\npipeline = "flow.ae"\n',
    'flow.ae': root(act('Y', 'inc.add', { language: 'MODULE', inputs: '$x: 10', asserts: 'ASSERT $0xY == 11' })),
    'wiring.toml': '[[node]]\nname = "inc"\nmodule = "modules/inc"\n',
    'modules/inc/module.toml':
      '[module]\nname = "inc"\n[contract]\ninterface = ["interface.json"]\nconformance = ["conformance.json"]\n[impl]\nfiles = ["run.js"]\n',
    'modules/inc/conformance.json': JSON.stringify({ cases: [{ name: 'one', op: 'add', in: 1, expect: 2 }] }),
    ...face(),
    ...code('x + 1'),
  });
  const judge = (files) => {
    rig.git('switch', '-qC', 'work', 'main');
    rig.commit(files);
    return rig.json('judge');
  };
  // Nothing is live yet.
  const good = await judge(code('1 + x'));
  expect([good.verdict, Object.keys(good.evidence.toolchain)]).toEqual(['admitted', expect.arrayContaining(['node'])]);
  await rig.ok('module', 'build');
  // Doubling keeps the module's own contract, so only the pipeline can tell.
  expect(JSON.stringify((await judge(code('x * 2'))).reasons)).toContain('20 == 11 is false');
  const loosened = await judge({ ...face({ out: {} }), ...code('(x === 1 ? 2 : "11")') });
  expect(JSON.stringify(loosened.reasons)).toContain('The output of inc.add breaks its schema');
});
