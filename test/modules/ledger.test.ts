import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import {
  build,
  byCases,
  byTests,
  cases,
  DOUBLE,
  doubles,
  SUM,
  testFile,
  WRONG,
  wiring,
  workspaceOf,
} from './workspace.ts';

const rewrite = async (rig, source) => (await build(rig.write({ 'modules/m/run.js': source }))).m;

test('the ledger and lookup read like sentences, and each admission has a receipt that verifies', async () => {
  const rig = new Rig(workspaceOf({ m: {} }));
  const [good, bad] = [await rewrite(rig, DOUBLE), await rewrite(rig, WRONG)];
  const [a, b, c] = [good.artifact, bad.artifact, good.contract].map((id) => id.slice(0, 14));
  const { stdout } = await rig.ok('module', 'ledger');
  expect(stdout).toContain(`m ${a} was admitted under ${c} on the host's node ${process.versions.node}.`);
  expect(stdout).toMatch(/It passed 1 conformance check; it had no held-out tests\. Its receipt is \w+\. It is live\./);
  expect(stdout).toContain(`m ${b} was refused under ${c}`);

  const lookup = async (prefix) => (await rig.ok('module', 'lookup', prefix)).stdout;
  const { files } = (await rig.json('module', 'id')).modules[0];
  expect(await lookup(a)).toMatch(/is an artifact.* of the module m\. The folder no longer has it\./);
  expect(await lookup(c.slice(2))).toMatch(/is a contract of the module m.*admitted.*refused/s);
  expect(await lookup(files[1].digest.slice(0, 8))).toContain('is the file interface.json in the contract of m.');
  expect(await lookup(/receipt is (\w+)/.exec(stdout)[1])).toContain('is the signed receipt of an admission of m.');
  expect((await rig.assay('module', 'lookup', `c-${a.slice(2)}`)).code).toBe(1);

  const receipt = (await rig.ok('module', 'receipt', 'm')).stdout;
  const { statement } = await rig.write({ 'r.json': receipt }).json('receipt', 'verify', 'r.json');
  expect(statement.subject[0]).toEqual({ name: 'm', digest: { sha256: good.artifact.slice(2) } });
  expect(statement.predicate).toMatchObject({
    contract: good.contract,
    checks: [{ kind: 'cross-process', passed: 1 }],
    heldout: null,
    sandbox: { kind: 'bubblewrap' },
    toolchain: { node: process.versions.node },
  });
  expect((await rig.assay('receipt', 'verify', 'r.json', '--subject', 'modules/m/run.js')).code).toBe(1);

  const before = await rig.json('module', 'ledger');
  (await rig.project()).log.forgetProjections();
  expect(await rig.json('module', 'ledger')).toEqual(before);
});

test('a pinned artifact stays live, and only one that satisfies the contract can be pinned', async () => {
  const rig = new Rig(workspaceOf({ m: {} }));
  const narrow = await rewrite(rig, 'export const double = () => ({ n: 4 });\n');
  const first = await rewrite(rig, DOUBLE);
  rig.write({ 'modules/m/conformance.json': cases(doubles(2), doubles(3)) });
  expect((await rig.assay('module', 'pin', 'm', narrow.artifact)).code).toBe(1);
  await rig.ok('module', 'pin', 'm', first.artifact.slice(0, 10));
  const second = await rewrite(rig, SUM);
  expect(second).toMatchObject({ verdict: 'admitted', live: first.artifact, pinned: true });
  await rig.ok('module', 'unpin', 'm');
  expect((await build(rig)).m).toMatchObject({ cached: true, live: second.artifact, pinned: false });
});

test('checkout restores the live artifact, and loses no edit', async () => {
  const rig = Rig.repo(workspaceOf({ m: {} }));
  await rewrite(rig, SUM);
  rig.write({ 'modules/m/run.js': WRONG, 'modules/m/run.draft': 'mine' });
  const blocked = await rig.assay('module', 'checkout', 'm');
  expect([blocked.code, rig.read('modules/m/run.js')]).toEqual([1, WRONG]);
  expect(blocked.stdout).toContain('modules/m/run.draft');

  const { m: refused } = await build(rig);
  await rig.ok('module', 'checkout', 'm');
  expect([rig.read('modules/m/run.js'), existsSync(join(rig.dir, 'modules/m/run.draft'))]).toEqual([SUM, false]);
  await rig.ok('module', 'checkout', 'm', refused.artifact);
  expect([rig.read('modules/m/run.js'), rig.read('modules/m/run.draft')]).toEqual([WRONG, 'mine']);
});

test('promote moves a test, merges cases, and overwrites nothing', async () => {
  const rig = new Rig({
    ...wiring('t', 'c'),
    ...byTests('t'),
    ...byCases('c'),
    'heldout/t/far.test.js': testFile(50),
    'heldout/t/double.test.js': testFile(60),
    'heldout/c/conformance.json': cases(doubles(2), doubles(70)),
  });
  await rig.ok('module', 'promote', 't', 'heldout/t/far.test.js');
  expect(rig.read('modules/t/tests/far.test.js')).toBe(testFile(50));
  expect((await rig.json('module', 'promote', 't', 'double.test.js')).error.code).toBe('file-exists');
  expect((await rig.json('module', 'promote', 't', '../c/conformance.json')).error.code).toBe('no-such-file');
  expect(rig.read('modules/t/tests/double.test.js')).toBe(testFile(2));

  await rig.ok('module', 'promote', 'c', 'conformance.json');
  expect(rig.read('modules/c/conformance.json')).toBe(cases(doubles(2), doubles(70)));
  expect((await build(rig, 'c')).c).toMatchObject({ verdict: 'admitted', heldout: 'none' });
});
