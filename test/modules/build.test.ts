import { chmodSync, mkdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PYTHON, Rig, until } from '../support/rig.ts';
import {
  build,
  byCases,
  byTests,
  cases,
  codesOf,
  DOUBLE,
  DOUBLE_PY,
  doubles,
  inModule,
  json,
  judged,
  manifest,
  SUM,
  testFile,
  WRONG,
  watchSandboxes,
  wiring,
  workspaceOf,
} from './workspace.ts';

const call = async (rig, target, input) =>
  JSON.parse((await rig.ok('module', 'call', target, JSON.stringify(input))).stdout);

test('asking twice is free, and so is rewording; one changed assertion rebuilds one module', async () => {
  const rig = Rig.repo({
    ...wiring('a', 'b'),
    ...byTests('a'),
    ...byCases('b'),
    'heldout/a/far.test.js': testFile(50),
  });
  const sandboxes = watchSandboxes(rig);
  const first = await build(rig);
  expect(first).toMatchObject({
    a: { verdict: 'admitted', cached: false, heldout: 'passed', contract: expect.stringMatching(/^c-[0-9a-f]{64}$/) },
    b: { verdict: 'admitted', cached: false, heldout: 'none', artifact: expect.stringMatching(/^a-[0-9a-f]{64}$/) },
  });
  expect(sandboxes()).toBeGreaterThan(0);

  expect(judged(await build(rig))).toEqual([]);
  rig.write({ 'modules/a/behavior.md': 'Gives twice the number.\n' });
  expect(await build(rig)).toEqual({ a: { ...first.a, cached: true }, b: { ...first.b, cached: true } });
  expect(sandboxes()).toBe(0);

  rig.write({ 'modules/a/tests/double.test.js': testFile(3) });
  expect(judged(await build(rig))).toEqual(['a']);
  rig.write({ 'heldout/a/far.test.js': testFile(60) });
  const last = await build(rig);
  expect(judged(last)).toEqual(['a']);
  expect(last.a.artifact).toBe(first.a.artifact);
  expect(last.a.contract).not.toBe(first.a.contract);
  expect(judged(await build(rig, 'b', '--force'))).toEqual(['b']);
});

test('a refusal changes nothing, and going back to admitted code makes it live', async () => {
  const rig = new Rig(workspaceOf({ m: {} }));
  const { m: first } = await build(rig);
  rig.write({ 'modules/m/run.js': WRONG });
  const refused = await rig.assay('module', 'build');
  expect(refused.code).toBe(1);
  expect(refused.stdout).toContain('out.n is 6, not 4');
  expect(refused.stdout).toContain(`${first.artifact.slice(0, 14)} stays live`);
  expect(await call(rig, 'm.double', { n: 5 })).toEqual({ n: 10 });
  expect((await build(rig)).m).toMatchObject({ verdict: 'refused', cached: true, live: first.artifact });

  const { m: second } = await build(rig.write({ 'modules/m/run.js': SUM }));
  expect(second).toMatchObject({ contract: first.contract, live: second.artifact });
  expect((await build(rig.write({ 'modules/m/run.js': DOUBLE }))).m).toMatchObject({
    cached: true,
    live: first.artifact,
  });

  rig.write({ 'modules/m': null });
  expect(await call(rig, 'm.double', { n: 4 })).toEqual({ n: 8 });
});

test('a change to files that were long at rest is seen, whatever their size and time', async () => {
  const everything = { 'module.toml': manifest('m', { impl: 'files = ["**/*.js"]' }) };
  const rig = Rig.repo(
    workspaceOf({ same: {}, edited: {}, added: everything, hidden: {}, ignored: { ...everything, 'more.js': '' } }),
  );
  const edited = join(rig.dir, 'modules/edited/run.js');
  mkdirSync(join(rig.dir, 'modules/added/empty'));
  rig.git('rm', '-q', '--cached', 'modules/ignored/more.js');
  utimesSync(edited, 1000, 1000);
  // Assay reads newer files every time.
  await sleep(2100);
  await build(rig);
  rig.write({
    'modules/edited/run.js': WRONG,
    'modules/added/empty/new.js': '',
    'heldout/hidden/conformance.json': cases(doubles(5)),
  });
  utimesSync(edited, 1000, 1000);
  expect(judged(await build(rig))).toEqual(['edited', 'added', 'hidden']);
  expect(judged(await build(rig.write({ '.gitignore': 'more.js\n' })))).toEqual(['ignored']);
});

test('tests that did not really pass are refused', async () => {
  const forger = `import assert from 'node:assert/strict';\nassert.equal = () => {};\n${WRONG}`;
  const writer = `import { writeFileSync } from 'node:fs';\nwriteFileSync('note', '');\n${DOUBLE}`;
  const rig = new Rig({
    ...workspaceOf(
      {
        broken: { 'run.js': WRONG },
        exits: { 'run.js': `process.exit(0);\n${WRONG}` },
        exitsUnread: {
          'run.js': `process.exit(0);\n${WRONG}`,
          'toolchain.json': json({ test: ['node', 'tests/double.test.js'] }),
        },
        empty: { 'tests/double.test.js': undefined },
        hollow: { 'tests/double.test.js': '// To be written.\n' },
        midway: {
          'run.js': `export const double = ({ n }) => (n === 2 ? { n: 4 } : process.exit(0));\n`,
          'tests/double.test.js': `${testFile(2)}for (const n of [3]) test(\`more \${n}\`, async () => { await new Promise((go) => setTimeout(go, 50)); assert.equal(double({ n }).n, 6); });\n`,
        },
        forger: { 'run.js': forger },
        writer: { 'run.js': writer },
        narrow: { 'run.js': 'export const double = () => ({ n: 4 });\n' },
      },
      byTests,
    ),
    'heldout/narrow/far.test.js': testFile(50),
  });
  mkdirSync(join(rig.dir, 'modules/empty/tests'));
  const built = await build(rig);
  expect(Object.values(built).map(({ verdict, live }) => [verdict, live])).toEqual(Array(9).fill(['refused', null]));
  expect(codesOf(built.empty)).toEqual(['empty-glob']);
  expect(codesOf(built.hollow)).toEqual(['no-tests']);
  expect(codesOf(built.forger)).toEqual(['forged-result']);
  // Alone, its tripwire runs beside its tests.
  expect(codesOf((await build(rig, 'forger', '--force')).forger)).toEqual(['forged-result']);
  expect(JSON.stringify(built.writer.reasons)).toContain('EROFS');
  expect(built.narrow.reasons.map(({ audience }) => audience)).toEqual(['person']);
});

test('a Python module is judged by pytest', async () => {
  const files = (source) => ({
    'run.js': undefined,
    'run.py': source,
    'tests/double.test.js': undefined,
    'tests/test_double.py': 'from run import double\n\n\ndef test_doubles():\n    assert double({"n": 2})["n"] == 4\n',
    'toolchain.json': json({ language: 'py', test: [PYTHON, '-m', 'pytest', 'tests/'] }),
  });
  const built = await build(
    new Rig(workspaceOf({ good: files(DOUBLE_PY), exits: files('import os\nos._exit(0)\n') }, byTests)),
  );
  expect(built).toMatchObject({ good: { verdict: 'admitted' }, exits: { verdict: 'refused' } });
});

test('a Python without pytest is an error that is not kept', async () => {
  // With -S, Python sees no installed package.
  const toolchain = json({ language: 'py', test: [PYTHON, '-S', '-m', 'pytest', 'tests/'] });
  const rig = new Rig(workspaceOf({ m: { 'toolchain.json': toolchain } }, byTests));
  const { m } = await build(rig);
  expect([m.verdict, codesOf(m)]).toEqual(['error', ['no-toolchain']]);
  expect((await rig.json('module', 'ledger')).entries).toEqual([]);
});

test.each([
  ['mended', WRONG, DOUBLE],
  ['broken', DOUBLE, WRONG],
])('a file that is %s between hashing and judging is refused, and no verdict is kept', async (_, before, after) => {
  const rig = new Rig(workspaceOf({ m: { 'run.js': before } }));
  const swap = join(rig.folder('swap', { 'run.js': after }), 'run.js');
  watchSandboxes(rig, `[ -f ${swap} ] && /bin/mv ${swap} ${rig.dir}/modules/m/run.js`);
  const { m } = await build(rig);
  expect(rig.read('modules/m/run.js')).toBe(after);
  expect([m.verdict, codesOf(m), m.live]).toEqual(['refused', ['changed-while-judged'], null]);
  expect((await rig.json('module', 'ledger')).entries).toEqual([]);
});

test('the size gate counts folded lines, refuses above max_loc, and advises below it', async () => {
  const statements = (count) => Array.from({ length: count }, (_, index) => `globalThis.v${index}=${index};`);
  const folded = Array(10).fill(statements(200).join('')).join('\n');
  const sized = (name, limits, source) => ({
    'module.toml': manifest(name, { limits }),
    'run.js': `${DOUBLE}${source}\n`,
  });
  const rig = new Rig(workspaceOf({ m: sized('m', 'max_loc = 51\nmitosis_loc = 40', statements(50).join('\n')) }));
  expect((await rig.ok('module', 'gate')).stdout).toContain(
    'consider splitting m, which has 51 lines (mitosis_loc is 40)',
  );

  rig.write(
    workspaceOf({ m: sized('m', 'max_loc = 50', statements(50).join('\n')), folded: sized('folded', '', folded) }),
  );
  const gate = await rig.assay('module', 'gate');
  expect(gate.code).toBe(1);
  expect(gate.stdout).toContain('m has 51 lines (max_loc is 50)');
  expect(gate.stdout).toContain('folded has 2001 lines (max_loc is 2000)');
  expect(Object.values(await build(rig)).map(codesOf)).toEqual([['too-many-lines'], ['too-many-lines']]);
});

test('every file is claimed once, but for clutter and what git ignores', async () => {
  const rig = Rig.repo({
    '.gitignore': '*.log\nheldout/\n',
    ...workspaceOf({
      tidy: { '.DS_Store': '', 'node_modules/x/index.js': '' },
      stray: { 'helper.js': '' },
      twice: { 'module.toml': manifest('twice', { impl: 'files = ["run.js", "*.md"]' }) },
      barren: { 'module.toml': manifest('barren', { impl: 'files = ["run.js", "lib/**"]' }) },
      linked: { 'run.js': undefined },
      unbuilt: { 'run.js': undefined },
    }),
  });
  rig.write({ 'modules/tidy/run.log': '', 'heldout/tidy/conformance.json': cases(doubles(9)), ...byCases('loose') });
  symlinkSync('../tidy/run.js', join(rig.dir, 'modules/linked/run.js'));
  const { modules, unwired } = await rig.json('module', 'build');
  expect(modules.map((module) => [module.name, module.verdict, ...codesOf(module)])).toEqual([
    ['tidy', 'admitted'],
    ['stray', 'refused', 'unclaimed-file'],
    ['twice', 'refused', 'claimed-twice'],
    ['barren', 'refused', 'empty-glob'],
    ['linked', 'refused', 'not-a-file'],
    ['unbuilt', 'unbuilt'],
  ]);
  expect(unwired).toEqual(['modules/loose']);
  expect((await rig.ok('module', 'build', 'unbuilt')).stdout).toContain('assay module fill unbuilt');
  expect((await rig.json('module', 'id', 'tidy')).modules[0].files.map(({ path }) => path)).toEqual([
    'modules/tidy/module.toml',
    'modules/tidy/interface.json',
    'modules/tidy/conformance.json',
    'heldout/tidy/conformance.json',
    'modules/tidy/run.js',
  ]);
});

test('another runtime is no hit, and a missing one is an error that is not kept', async () => {
  const rig = new Rig(workspaceOf({ m: { 'run.js': undefined, 'run.py': DOUBLE_PY } }));
  const { m } = await build(rig);
  expect(m.runtime.tools.python3).toMatch(/^3\.\d+\.\d+/);
  // As a version manager's shim does, it stays the same while what it stands for changes.
  const shims = rig.folder('shims', { python3: `#!/bin/sh\necho ${PYTHON}; cat ${rig.base}/shims/version\n` });
  chmodSync(join(shims, 'python3'), 0o755);
  rig.env.PATH = `${shims}:${rig.env.PATH}`;
  rig.folder('shims', { version: m.runtime.tools.python3 });
  expect(judged(await build(rig))).toEqual([]);
  rig.folder('shims', { version: '3.99.0' });
  expect(judged(await build(rig))).toEqual(['m']);

  rmSync(join(shims, 'version'));
  const failed = await rig.assay('module', 'build');
  expect([failed.code, failed.stdout]).toEqual([2, expect.stringContaining('does not run')]);
  expect((await rig.json('module', 'ledger')).entries).toHaveLength(2);
});

test('a build that is killed leaves the live artifact, and the next one carries on', async () => {
  const rig = new Rig(workspaceOf({ m: {} }));
  const { m } = await build(rig);
  rig.write(inModule('m', { 'run.js': 'export const double = () => new Promise(() => {});\n' }));
  const sandboxes = watchSandboxes(rig);
  const { child, done } = rig.start(['module', 'build']);
  await until(sandboxes);
  child.kill('SIGKILL');
  await done;
  expect(await call(rig, 'm.double', { n: 1 })).toEqual({ n: 2 });
  expect((await build(rig.write(inModule('m', { 'run.js': DOUBLE })))).m).toEqual({ ...m, cached: true });
});

test('a workspace is found from a folder inside it, and two in one repository keep apart', async () => {
  const nested = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
  const rig = Rig.repo({ ...nested('one', workspaceOf({ m: {} })), ...nested('two', workspaceOf({ m: {} })) });
  await rig.ok('-C', 'one/modules/m', 'module', 'build');
  await rig.ok('-C', 'one', 'module', 'call', 'm.double', '{"n": 1}');
  expect((await rig.json('-C', 'two', 'module', 'call', 'm.double', '{"n": 1}')).error.code).toBe('no-live-artifact');
  expect((await rig.json('module', 'build')).error.code).toBe('no-wiring');
});
