import { expect, test } from 'vitest';
import { Fleet, put, script } from '../support/fleet.ts';
import {
  build,
  byCases,
  byTests,
  cases,
  doubles,
  face,
  json,
  manifest,
  object,
  SUM,
  testFile,
  WRONG,
  wiring,
} from './workspace.ts';

const NARROW = 'export const double = ({ n }) => ({ n: n === 2 ? 4 : 0 });\n';
const doing = (fleet, line) => fleet.assay('do', script(line), '--proof', 'unchanged', '--attempts', '1');

test('a task that touches a module lands only if it passes the contract, and the checks never run its tests', async () => {
  const fleet = await Fleet.create({
    files: { ...wiring('m'), ...byTests('m'), 'heldout/m/needle.test.js': testFile(50, 100, 'needle') },
  });
  const broken = await doing(fleet, put('modules/m/run.js', WRONG));
  expect([broken.code, broken.stdout + broken.stderr]).toEqual([1, expect.stringContaining('Module m: "doubles 2"')]);
  const narrow = await doing(fleet, put('modules/m/run.js', NARROW));
  expect([narrow.code, fleet.landed()]).toEqual([1, []]);
  expect((await fleet.ok('log', 'show', '--json')).stdout).not.toContain('needle');

  expect((await doing(fleet, put('modules/m/run.js', SUM))).code).toBe(0);
  expect(fleet.read('modules/m/run.js')).toBe(SUM);
  const { predicate } = (await fleet.json('receipt', 'show', 'HEAD')).statement;
  expect(predicate).toMatchObject({ checks: [{ passed: 1 }], heldout: null });
  expect(predicate.steps).toContainEqual({ step: 'modules', status: 'passed' });
  expect((await build(fleet)).m).toMatchObject({ verdict: 'admitted', cached: true });
});

test("a change is held to the base's contract, and must leave a workspace that builds", async () => {
  const edge = '[[edge]]\nfrom = "m.double"\nto = "m.double"\n';
  const own = {
    'module.toml': manifest('m', { impl: 'files = ["run.*"]\ntoolchain = "toolchain.json"' }),
    'toolchain.json': json({}),
  };
  const fleet = await Fleet.cheap({
    files: { 'wiring.toml': wiring('m')['wiring.toml'] + edge, ...byCases('m', own) },
  });
  const codes = async (files) => {
    fleet.git('checkout', '-q', '-B', 'change', 'main');
    fleet.commit(files);
    const { reasons } = await fleet.json('judge');
    return reasons.map(({ code }) => code).filter((code) => code !== 'protected-path');
  };
  const weakened = cases({ ...doubles(2), expect: { n: 6 } });
  const wider = face({ double: { in: true, out: object({ n: { type: 'integer' } }) }, twice: {} });
  expect(await codes({ 'modules/m/run.js': WRONG, 'modules/m/conformance.json': weakened })).toEqual(['case-failed']);
  expect(await codes({ 'modules/m/interface.json': wider })).toEqual(['missing-operation']);
  expect(await codes({ 'modules/m/run.js': null })).toEqual(['no-implementation']);
  expect(await codes({ 'modules/m/stray.txt': '' })).toEqual(['unclaimed-file']);
  expect(await codes({ 'modules/m/toolchain.json': json({ timeout_sec: 9999 }) })).toEqual(['toolchain-changed']);
  expect(await codes({ 'wiring.toml': `${fleet.read('wiring.toml')}take = "x"\n` })).toEqual(['edge-misfit']);
  expect(await codes({ 'wiring.toml': '', 'modules/m': null })).toEqual(['module-removed']);
  expect(await codes({ 'modules/m/behavior.md': 'Reworded.\n' })).toEqual([]);
});

test('a workspace below the root is judged too, and its held-out tests stay out of lanes', async () => {
  const files = Object.entries({
    ...wiring('m'),
    ...byCases('m'),
    'heldout/m/conformance.json': cases(doubles(50, 'needle')),
  });
  const fleet = await Fleet.cheap({
    files: Object.fromEntries(files.map(([path, text]) => [`sub (1)/${path}`, text])),
  });
  const line = `cd sub*; ls; ${put('modules/m/run.js', NARROW)}`;
  const { code, stdout, stderr } = await fleet.assay(
    'do',
    script(line),
    '--id',
    't',
    '--proof',
    'unchanged',
    '--attempts',
    '1',
  );
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/needle|Held-out tests failed/)]);
  expect(await fleet.transcript('t')).toContain('wiring.toml');
  expect(await fleet.transcript('t')).not.toMatch(/heldout$/m);
});
