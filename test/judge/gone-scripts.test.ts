import { expect, test } from 'vitest';
import { Rig } from '../support/rig.ts';
import { jsLib, NODE, openCourt, policy, stepOf, summary } from './support.ts';

const manifest = (scripts) => JSON.stringify({ type: 'module', scripts });
const lint = (run) => `[[check]]\nname = "lint"\nrun = "${run}"\n`;
const gone = ({ reasons }) => reasons.filter(({ code }) => code === 'script-gone');

test('a renamed script waits for a person even under --may-edit, and lands with a receipt of what ran', async () => {
  const rename = `echo '${manifest({ test: 'node --test', style: 'true' })}' > package.json`;
  const agent = `agent = "mine"\n${policy('node --test', 'node')}${lint('npm run lint')}[agents.mine]\ncommand = ${JSON.stringify(['sh', '-c', rename])}\n`;
  const rig = Rig.repo({
    ...NODE,
    'package.json': manifest({ test: 'node --test', lint: 'true' }),
    'assay.toml': agent,
  });
  await rig.ok('init');
  rig.commit();
  await rig.ok('task', 'add', 'Rename', '--id', 'rename', '--proof', 'unchanged', '--may-edit', 'package.json');
  await rig.assay('wave');
  const [attempt] = (await rig.json('task', 'show', 'rename')).attempts;
  expect(attempt.verdict).toBe('needs-approval');
  expect(attempt.reasons).toMatchObject([
    {
      message: 'The script "lint" in package.json is now "style", so the check "lint" did not run.',
      detail: expect.stringContaining('call "style" there'),
    },
  ]);

  await rig.ok('task', 'approve', 'rename');
  await rig.assay('wave');
  expect(rig.git('show', 'main:package.json')).toContain('style');
  const { stdout } = await rig.ok('receipt', 'show', 'main', '--json');
  expect(stdout).toContain('the check \\"lint\\" did not run');
  expect(stdout).not.toMatch(/"name": ?"lint"/);
});

test.each([
  [
    'npm run unit',
    { 'package.json': manifest({ unit: 'node --test' }) },
    { 'package.json': manifest({ unit2: 'true' }) },
  ],
  ['make unit', { Makefile: 'unit: ready\n\tnode --test\nready:\n\ttrue\n' }, { Makefile: 'all:\n\ttrue\n' }],
  ['sh unit.sh', { 'unit.sh': 'node --test\n' }, { 'unit.sh': null }],
])('the tests of `%s` still run as the base has them, and still refuse broken code', async (run, files, change) => {
  const court = await openCourt({ ...NODE, ...files, 'assay.toml': policy(run, 'node') });
  const sound = await court.judge(change, { proof: 'none', mayEdit: ['**'] });
  expect(summary(sound)).toBe('needs-approval script-gone');
  expect(gone(sound)[0].message).toContain(`is gone, so the check "test" ran with the base's script`);
  expect(stepOf(sound, 'scripts').note).toContain("the base's scripts put back");
  expect(sound.evidence.checks).toMatchObject([{ name: 'test', passed: 2 }]);
  const broken = await court.judge({ ...change, 'lib.js': jsLib('x', 'a - b') }, { proof: 'none', mayEdit: ['**'] });
  expect(summary(broken)).toBe('refused test-failed script-gone');
});

test('a script that no check calls may go, and one that a script still calls may not', async () => {
  const scripts = { lint: 'npm run inner', inner: 'true', other: 'true' };
  const court = await openCourt({
    ...NODE,
    'package.json': manifest(scripts),
    'assay.toml': NODE['assay.toml'] + lint('npm run lint'),
  });
  const without = (name) =>
    court.judge({ 'package.json': manifest({ ...scripts, [name]: undefined }) }, { proof: 'none', mayEdit: ['**'] });
  expect(summary(await without('other'))).toBe('admitted');
  expect(summary(await without('inner'))).toBe('refused check-failed');
});

test("a linter's check that was copied from a script is left to a person once the script drops it", async () => {
  const scripts = (style) => manifest({ test: `${style} && node --test` });
  const court = await openCourt({
    ...NODE,
    'old.txt': '',
    'package.json': scripts('ls old.txt'),
    'assay.toml': NODE['assay.toml'] + lint('ls old.txt'),
  });
  const judge = (style) =>
    court.judge(
      { 'old.txt': null, 'new.txt': 'x', 'package.json': scripts(style) },
      { proof: 'none', mayEdit: ['**'] },
    );
  expect((await judge('ls new.txt')).reasons).toMatchObject([
    {
      outcome: 'needs-approval',
      message: expect.stringContaining('no longer runs `ls old.txt`, so the check "lint" did not'),
    },
  ]);
  expect(summary(await judge('ls -l old.txt'))).toBe('refused check-failed');
});
