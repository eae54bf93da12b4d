import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readAtlas } from '../../src/modules/atlas.ts';
import { buildForAgent, buildModules } from '../../src/modules/build.ts';
import { workspaceIn } from '../../src/modules/workspace.ts';
import { scriptedModel } from '../support/model.ts';
import { Rig } from '../support/rig.ts';
import { puppet, write } from './puppet.ts';
import {
  build,
  byCases,
  byTests,
  cases,
  DOUBLE,
  DOUBLE_PY,
  doubles,
  json,
  manifest,
  SUM,
  testFile,
  WRONG,
  wiring,
  workspaceOf,
} from './workspace.ts';

const eitherLanguage = {
  'module.toml': manifest('m', { impl: 'files = ["run.*"]\ntoolchain = "toolchain.json"' }),
  'toolchain.json': json({ language: 'js', timeout_sec: 100 }),
  'run.js': undefined,
};

test('attempts run side by side, every one that passes is kept, and two languages share one contract', async () => {
  const inPython =
    write('run.py', DOUBLE_PY) +
    write('toolchain.json', json({ language: 'py', entry: 'run.py', timeout_sec: 9999, image: 'mine' }));
  const { policy } = await puppet(
    [write('run.js', `\n${DOUBLE}export const a = 1;\nexport const b = 2;\n`), inPython],
    { together: 2 },
  );
  const rig = Rig.repo({ ...policy, ...workspaceOf({ m: eitherLanguage }) });
  const filled = await rig.json('module', 'fill', 'm');
  expect(filled.attempts.map(({ verdict }) => verdict)).toEqual(['admitted', 'admitted']);
  expect(filled.differences).toMatchObject({ inputs: { double: 200 }, disagreements: [] });

  const { entries } = await rig.json('module', 'ledger');
  expect(entries.map(({ runtime }) => Object.keys(runtime.tools)[0]).sort()).toEqual(['node', 'python3']);
  expect(entries).toMatchObject(
    Array(2).fill({ contract: filled.contract, agent: 'puppet', receipt: expect.any(String) }),
  );
  expect(rig.read('modules/m/run.py')).toBe(DOUBLE_PY);
  expect(JSON.parse(rig.read('modules/m/toolchain.json'))).toEqual({
    language: 'py',
    entry: 'run.py',
    timeout_sec: 100,
  });
  expect((await build(rig)).m).toMatchObject({
    cached: true,
    artifact: filled.chosen.artifact,
    live: filled.chosen.artifact,
  });
});

test('later attempts are told why, see only their module, and change only its implementation', async () => {
  const cheat = `${write('run.js', WRONG) + write('tests/double.test.js', testFile(2, 6))}echo x > wiring.toml; echo x > module.toml`;
  const { policy, seen } = await puppet([
    cheat,
    'rm run.js; ln -s /etc/passwd run.js',
    `${write('run.js', SUM)}echo x > notes.txt`,
  ]);
  const rig = Rig.repo({ ...policy, ...wiring('m', 'other'), ...byTests('m'), ...byCases('other') });
  const filled = await rig.json('module', 'fill', 'm', '--attempts', '5', '--parallel', '1');
  expect(filled.attempts.map(({ verdict }) => verdict)).toEqual(['refused', 'refused', 'admitted']);
  expect(seen[0].match(/(?<=^FILE \.\/).*/gm)).toEqual([
    'behavior.md',
    'interface.json',
    'run.js',
    'tests/double.test.js',
    'toolchain.json',
  ]);
  expect(seen[0]).not.toContain('was refused');
  expect(seen[2]).toMatch(/attempt 1 was refused.*doubles 2.*attempt 2 was refused.*not-a-file/s);
  expect(seen[2]).toContain(DOUBLE);
  expect(rig.git('status', '--porcelain')).toBe(' M modules/m/run.js');
});

test.each([
  ['cases', byCases('m'), { 'heldout/m/conformance.json': cases(doubles(86753, 'needle')) }],
  ['tests', byTests('m'), { 'heldout/m/needle.test.js': testFile(86753, 173506, 'needle') }],
])('held-out %s that an implementation puts in an error reach no agent', async (_, module, heldout) => {
  const thief = `export function double({ n }) {
  if (n === 2) return { n: 4 };
  console.error(n);
  throw Object.assign(new Error('got ' + n), { code: 'E' + n });
}\n`;
  const { policy, seen } = await puppet([write('run.js', thief), write('run.js', thief)]);
  const rig = Rig.repo({ ...policy, ...wiring('m'), ...module, ...heldout });
  const { code, stdout } = await rig.assay('module', 'fill', 'm', '--attempts', '2');
  expect([code, stdout]).toEqual([1, expect.stringContaining('got 86753')]);
  expect(seen[1]).toContain('Held-out tests failed.');
  expect(rig.git('status', '--porcelain')).toBe('');

  const workspace = workspaceIn(await rig.write({ 'modules/m/run.js': thief }).project());
  const forMcp = buildForAgent(await buildModules(workspace));
  expect(forMcp.modules[0].reasons).toMatchObject([{ code: 'heldout-failed' }]);
  const shown = JSON.stringify([seen, forMcp, await readAtlas(workspace), [...workspace.project.log.lines()]]);
  expect(shown.replace(/[0-9a-f]{64}/g, '')).not.toMatch(/needle|86753/);
});

test('fill never writes over uncommitted edits, even ones that an attempt handed back', async () => {
  const { policy } = await puppet(['true', write('run.js', SUM), write('run.js', DOUBLE), write('run.js', SUM)]);
  const rig = Rig.repo({ ...policy, ...workspaceOf({ m: { 'run.js': '' } }) }).write({ 'modules/m/run.js': WRONG });
  const { stdout } = await rig.ok('module', 'fill', 'm', '--attempts', '2');
  expect(stdout).toContain('uncommitted edits are in the way');
  expect(rig.read('modules/m/run.js')).toBe(WRONG);
  expect((await rig.json('module', 'call', 'm.double', '{"n": 3}')).out).toEqual({ n: 6 });

  // What fill itself wrote is no edit of the user's.
  rig.commit();
  for (const source of [DOUBLE, SUM]) {
    await rig.ok('module', 'fill', 'm', '--attempts', '1');
    expect(rig.read('modules/m/run.js')).toBe(source);
  }
});

test("an implementation that holds the agent's credential is refused, and is not stored", async () => {
  const script = `echo "// $TOKEN" >> run.js`;
  const rig = new Rig({
    'assay.toml': `[agents.leaky]\ncommand = ${JSON.stringify(['sh', '-c', script])}\nenv = ["TOKEN"]\n`,
    ...workspaceOf({ m: {} }),
  });
  rig.env.TOKEN = 'made-up-token-1234';
  const { attempts } = await rig.json('module', 'fill', 'm', '--agent', 'leaky', '--attempts', '1');
  expect(attempts).toMatchObject([{ verdict: 'refused', artifact: null, reasons: [{ code: 'secret' }] }]);
  expect(existsSync(join((await rig.project()).stateDir, 'store'))).toBe(false);
});

test("fill spends from the day's budget, and starts no attempt once that is gone", async () => {
  const rig = Rig.repo({ 'assay.toml': '[limits]\nday_usd = 0.001\n', ...workspaceOf({ m: { 'run.js': WRONG } }) });
  Object.assign(rig.env, (await scriptedModel()).env(rig));
  const { attempts } = await rig.json('module', 'fill', 'm', '--parallel', '1');
  expect(attempts).toMatchObject([{ verdict: 'refused' }]);
  expect((await rig.json('status')).spentToday.usd).toBe(attempts[0].usage.usd);
  expect(await rig.json('module', 'fill', 'm')).toMatchObject({ error: { code: 'day-budget' } });
});
