// Finding what a contract leaves open.
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import {
  build,
  byTests,
  cases,
  codesOf,
  doubles,
  face,
  SUM,
  testFile,
  watchSandboxes,
  workspaceOf,
} from './workspace.ts';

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

test('hidden state is found wherever a module with only tests keeps it', async () => {
  // Each gives the same answers again in one process, so only a new one can tell.
  const keeps = (first, before = '') => ({
    'run.js': `${before}\nexport const double = async ({ n }) => ({ n: n * 2, first: ${first} });\n`,
    'tests/double.test.js': testFile(2).replace('() => {', 'async () => {').replace('double({ n: 2 })', '(await $&)'),
  });
  const onDisk = (fs) =>
    `(${fs}.existsSync('/tmp/n') || ${fs}.writeFileSync('/tmp/n', String(n)), ${fs}.readFileSync('/tmp/n', 'utf8'))`;
  const orNull = (code) => `await (async () => ${code})().catch(() => null)`;
  const modules = {
    variable: keeps('(kept ??= n)', 'let kept;'),
    otherFile: {
      ...keeps('(box.kept ??= n)', "import { box } from './run.box.js';"),
      'run.box.js': 'export const box = {};\n',
    },
    prototype: keeps('(Object.prototype.kept ??= n)'),
    evaluated: keeps(orNull("(Function('return this')().kept ??= n)")),
    environment: keeps(orNull('(process.env.KEPT ??= String(n))')),
    imported: keeps(orNull(onDisk("(await import('node:fs'))"))),
    meta: keeps('import.meta.url ? (kept ??= n) : null', 'let kept;'),
    none: keeps('typeof process'),
  };
  const built = await build(new Rig(workspaceOf(modules, byTests)));
  const admitted = Object.values(built).filter((one) => `${codesOf(one)}` !== 'nondeterministic');
  expect(admitted.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(['none admitted']);
});

test('modules that use only the language share a sandbox for their repeats, and see nothing of each other', async () => {
  const code = `globalThis.loads = (globalThis.loads ?? 0) + 1;
export const double = ({ n }) => ({ n: n * 2 * loads });
export const a = () => 1, b = a, c = a, d = a;
`;
  const files = { 'run.js': code, 'interface.json': face({ a: {}, b: {}, c: {}, d: {} }) };
  const rig = new Rig(workspaceOf({ one: files, two: files, three: files }));
  const sandboxes = watchSandboxes(rig);
  await rig.ok('module', 'build');
  // Without realms, each takes one for its cases and one for each operation. On a slow machine, some still may.
  expect(sandboxes()).toBeLessThan(3 * (1 + 5));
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
