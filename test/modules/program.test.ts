// Modules that call each other, and what may go live among them.
import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { slow } from '../support/full.ts';
import { Rig } from '../support/rig.ts';
import {
  build,
  byTests,
  cases,
  codesOf,
  DOUBLE,
  doubles,
  face,
  json,
  SUM,
  testFile,
  workspaceOf,
} from './workspace.ts';

const calling = (body) => `import { call } from 'assay-kernel/calls';\nexport const double = (input) => ${body};\n`;
const PASSES_ON = calling("call('leaf.double', input)");
const edge = (from, to) => `[[edge]]\nfrom = "${from}"\nto = "${to}"\ncall = true\n`;
const wired = (files, ...edges) => ({ ...files, 'wiring.toml': files['wiring.toml'] + edges.join('') });
const wrongAt = (n) => `export const double = ({ n }) => ({ n: n === ${n} ? 0 : n * 2 });\n`;
const step = (node, n, as) => ({ node, op: 'double', in: { n }, as });
const SCENARIOS = json({
  scenarios: [
    {
      name: 'twice',
      given: { n: 5 },
      steps: [step('top', { $: 'n' }, 'a'), step('other', { $: 'a.n' }, 'b')],
      expect: { b: { n: 20 } },
    },
  ],
});
const PROGRAM = {
  ...wired(
    workspaceOf({ top: { 'run.js': PASSES_ON, 'conformance.json': cases(doubles(3)) }, leaf: {}, other: {} }),
    edge('top', 'leaf'),
  ),
  'scenarios.json': SCENARIOS,
};

test('a module calls another only along an edge, with both schemas checked', async () => {
  const fails = (body, code) => ({
    'run.js': calling(body),
    'conformance.json': cases({ op: 'double', in: { n: 7 }, expectError: code }),
  });
  const python = 'from assay_calls import call\ndef double(request): return call("tested.double", request)\n';
  const files = workspaceOf({
    snake: { 'run.js': undefined, 'run.py': python },
    tested: {},
    leaf: { 'run.js': "export const double = ({ n }) => ({ n: n === 7 ? 'seven' : n * 2 });\n" },
    unwired: { 'run.js': PASSES_ON },
    elsewhere: fails("call('tested.double', input)", 'no-edge'),
    otherOp: {
      ...fails("call('leaf.double', input)", 'no-edge'),
      'interface.json': face({ half: {} }),
      'run.js': `${PASSES_ON}export const half = () => 1;`,
    },
    badInput: fails("call('leaf.double', { n: 'x' })", 'bad-input'),
    badOutput: fails("call('leaf.double', input)", 'bad-output'),
    orphan: { 'run.js': PASSES_ON },
    unbuilt: { 'run.js': undefined },
  });
  Object.assign(files, byTests('tested', { 'run.js': PASSES_ON, 'tests/more.test.js': testFile(4) }));
  delete files['modules/tested/conformance.json'];
  const edges = ['tested', 'elsewhere', 'otherOp.half', 'badInput', 'badOutput'].map((from) =>
    edge(from, 'leaf.double'),
  );
  const rig = new Rig(wired(files, ...edges, edge('snake', 'tested'), edge('orphan', 'unbuilt')));
  const built = await build(rig);
  const refused = Object.values(built).flatMap((one) =>
    one.verdict === 'refused' ? `${one.name} ${codesOf(one)}` : [],
  );
  expect(refused).toEqual(['unwired case-failed', 'orphan no-callee']);
  expect(built.unwired.reasons[0].detail).toContain('no-edge');
  expect((await rig.json('module', 'call', 'snake.double', '{"n": 21}')).out).toEqual({ n: 42 });
});

slow("a callee's loading is no part of the time of the calls that wait for it", async () => {
  const loadsSlowly = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000);\n${DOUBLE}`;
  const hurried = { 'conformance.json': json({ timeoutMs: 3000, cases: [doubles(3)] }) };
  const files = workspaceOf({
    top: { ...hurried, 'run.js': calling("call('middle.double', input)") },
    middle: { 'run.js': PASSES_ON },
    leaf: { 'run.js': loadsSlowly },
  });
  const built = await build(new Rig(wired(files, edge('top', 'middle'), edge('middle', 'leaf'))));
  expect(built.top).toMatchObject({ verdict: 'admitted', reasons: [] });
});

test('what breaks a caller or a scenario does not go live, and what is revoked never does again', async () => {
  const rig = new Rig(PROGRAM);
  const first = await build(rig);
  const change = (name, code) => rig.write({ [`modules/${name}/run.js`]: code });
  const call = (n) => rig.json('module', 'call', 'top.double', `{"n": ${n}}`);

  change('leaf', wrongAt(3));
  const { leaf } = await build(rig, 'leaf');
  expect(leaf).toMatchObject({
    verdict: 'refused',
    live: first.leaf.live,
    reasons: [{ message: expect.stringContaining('In the caller top') }],
  });

  // Of two changes, only the one that is to blame is held back.
  change('leaf', wrongAt(5));
  change('other', SUM);
  const second = await build(rig);
  expect([codesOf(second.leaf), second.leaf.live, second.other.live]).toEqual([
    ['scenario-failed'],
    first.leaf.live,
    second.other.artifact,
  ]);
  expect(second.leaf.reasons[0].message).toBe('Scenario "twice" (scenarios.json:3) failed: b.n is 0, not 20.');
  expect(codesOf(await rig.json('module', 'pin', 'leaf', second.leaf.artifact))).toEqual(['scenario-failed']);

  change('leaf', wrongAt(9));
  rig.write({ 'scenarios.json': SCENARIOS.replace('"other"', '"nobody"') });
  const malformed = await rig.assay('module', 'build');
  expect([malformed.code, malformed.stdout]).toEqual([
    1,
    expect.stringMatching(/no node "nobody"[\s\S]*scenarios\.json:\d+[\s\S]*nothing was built/),
  ]);
  rig.write({ 'scenarios.json': SCENARIOS });
  const bad = (await build(rig, 'leaf')).leaf;
  expect([bad.cached, (await call(9)).out]).toEqual([false, { n: 0 }]);
  for (const name of ['leaf', 'top']) rig.write({ [`${name}.json`]: (await rig.ok('module', 'receipt', name)).stdout });
  await rig.ok('receipt', 'verify', 'top.json');

  const revoke = (artifact) => rig.json('module', 'revoke', 'leaf', artifact, '--why', 'Nine is not zero.');
  expect(await revoke(bad.artifact)).toMatchObject({ live: first.leaf.live, withdrawn: [] });
  expect((await call(9)).out).toEqual({ n: 18 });
  for (const name of ['leaf', 'top'])
    expect((await rig.json('receipt', 'verify', `${name}.json`)).error.code).toBe('revoked');
  await rig.ok('log', 'rebuild');
  expect((await build(rig, '--force', 'leaf')).leaf).toMatchObject({
    live: first.leaf.live,
    reasons: [{ code: 'revoked' }],
  });
  expect(codesOf(await rig.json('module', 'pin', 'leaf', bad.artifact))).toEqual(['revoked']);
  expect((await rig.ok('module', 'ledger', 'leaf')).stdout).toContain('revoked it: Nine is not zero.');

  // The others that its contract admitted break the caller or the scenario.
  expect(await revoke(first.leaf.artifact)).toMatchObject({ live: null, withdrawn: ['top'] });
  expect((await call(1)).error.code).toBe('no-live-artifact');
});

test('a task that breaks a caller or a scenario does not land', async () => {
  const fleet = await Fleet.cheap({ files: PROGRAM });
  const judge = async (files) => {
    fleet.git('checkout', '-q', '-B', 'change', 'main');
    fleet.commit(files);
    return (await fleet.json('judge')).reasons.map(({ code }) => code);
  };
  expect(await judge({ 'modules/leaf/run.js': wrongAt(3) })).toEqual(['case-failed']);
  const excused = await judge({ 'modules/leaf/run.js': wrongAt(5), 'scenarios.json': '{}' });
  expect(excused.sort()).toEqual(['protected-path', 'scenario-failed']);
  expect(await judge({ 'modules/leaf/run.js': `${DOUBLE}// Reworded.\n` })).toEqual([]);
});
