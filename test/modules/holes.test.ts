// Finding what a contract leaves open.
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { build, byTests, cases, codesOf, doubles, face, SUM, workspaceOf } from './workspace.ts';

test('differ tells apart two artifacts that pass one weak contract, with a case that closes the hole', async () => {
  const rig = new Rig(
    workspaceOf({ m: { 'run.js': 'export const double = ({ n }) => ({ n: Math.min(80, Math.abs(n * 2)) });\n' } }),
  );
  const capped = (await build(rig)).m;
  expect((await rig.ok('module', 'differ', 'm')).stdout).toContain('nothing to compare');
  const right = (await build(rig.write({ 'modules/m/run.js': SUM }))).m;
  const found = await rig.json('module', 'differ', 'm');
  expect(found).toMatchObject({ artifacts: [right.artifact, capped.artifact], inputs: { double: 200 } });
  expect(found.disagreements).toMatchObject([
    { answers: [{ out: { n: 82 } }, { out: { n: 80 } }] },
    { case: { in: { n: -1 } } },
  ]);

  const { code, stdout } = await rig.assay('module', 'differ', 'm');
  const pasted = JSON.parse(stdout.match(/^ +\{.*$/m)[0]);
  expect([code, pasted]).toEqual([1, { name: expect.any(String), op: 'double', in: { n: 41 }, expect: { n: 82 } }]);
  rig.write({ 'modules/m/conformance.json': cases(doubles(2), pasted) });
  expect(codesOf(await rig.json('module', 'pin', 'm', capped.artifact))).toEqual(['case-failed']);
});

test('strength counts the mutants that visible and held-out cases catch, and names the survivors', async () => {
  const code = 'export function double({ n }) {\n  if (n > 100) return { n: 200 };\n  return { n: n * 2 };\n}\n';
  const rig = new Rig({
    ...workspaceOf({ m: { 'run.js': code } }),
    'heldout/m/conformance.json': cases({ ...doubles(500), expect: { n: 200 } }),
  });
  await rig.ok('module', 'build');
  const { caught, survivors } = await rig.json('module', 'strength', 'm');
  expect([caught, survivors]).toEqual([
    7,
    ['`>` became `>=`', '`100` became `101`'].map((change) => ({ file: 'run.js', line: 2, change })),
  ]);
  expect((await rig.json('module', 'graph')).nodes[0].strength).toEqual({ caught, survivors, untried: 0 });
  expect((await rig.ok('module', 'strength', 'm', '--mutants', '2')).stdout).toMatch(
    /\d+%, \d of 2 mutants caught, 7 not tried/,
  );
});

test('a module is refused if an answer depends on anything but its input', async () => {
  const noise =
    "import { readFileSync as read } from 'node:fs';\nconst noise = () => read('/proc/sys/kernel/random/uuid', 'utf8');\n";
  const store = (more) => ({
    'interface.json': face({ put: {} }, more),
    'run.js': 'let kept = 0;\nexport const put = () => { kept = 4; };\nexport const double = () => ({ n: kept });\n',
    'conformance.json': cases({ op: 'put' }, doubles(2), { op: 'put' }),
  });
  const counter = 'let count = 0;\nexport const double = ({ n }) => ({ n: n * 2, count: count++ });\n';
  const files = workspaceOf({
    counts: { 'run.js': counter },
    atLoad: { 'run.js': `${noise}const id = noise();\nexport const double = ({ n }) => ({ n: n * 2, id });\n` },
    declared: {
      'run.js': `${noise}export const double = ({ n }) => ({ n: n * 2, id: noise() });\n`,
      'interface.json': face({}, { impure: ['random'] }),
    },
    stores: store(),
    storesImpurely: store({ impure: ['clock'] }),
    caches: { 'run.js': 'const seen = {};\nexport const double = ({ n }) => (seen[n] ??= { n: n * 2 });\n' },
    tested: {},
  });
  delete files['modules/tested/conformance.json'];
  const built = await build(new Rig({ ...files, ...byTests('tested', { 'run.js': counter }) }));
  expect(Object.values(built).map((one) => `${one.name} ${codesOf(one)}`)).toEqual([
    'counts nondeterministic',
    'atLoad nondeterministic',
    'declared ',
    'stores nondeterministic',
    'storesImpurely case-failed',
    'caches ',
    'tested nondeterministic',
  ]);
  expect(built.storesImpurely.reasons[0].message).toContain('in a new process');
});
