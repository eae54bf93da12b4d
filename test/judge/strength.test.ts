import { expect, test } from 'vitest';
import { measureStrength } from '../../src/judge/steps/strength.ts';
import { parsePolicy } from '../../src/kernel/policy/policy.ts';
import { approval } from '../../src/kernel/reason.ts';
import { slow } from '../support/full.ts';
import { Rig } from '../support/rig.ts';
import {
  jsLib,
  jsTest,
  jsTests,
  NODE,
  NODE_FIX,
  NODE_TASK,
  openCourt,
  PYTEST,
  policy,
  pyLib,
  pyTest,
  pyTests,
  stepOf,
  summary,
} from './support.ts';

const gated = (files, least = 1) => ({
  ...files,
  'assay.toml': `${files['assay.toml']}[gates]\nmin_strength = ${least}\n`,
});
const ADULT = { 'lib.js': `${jsLib()}export const isAdult = (age) => age >= 18;\n` };
const ages = (...cases) => ({
  'test/age.test.js': jsTests(...cases.map((age) => jsTest(`age ${age}`, `lib.isAdult(${age})`, age >= 18))),
});

test('the gate refuses weak tests, never counts held-out ones, and judges no tree twice', async () => {
  const court = await openCourt(gated(NODE));
  const heldout = { 'test/secret.test.js': ages(18)['test/age.test.js'] };
  const weak = await court.judge({ ...ADULT, ...ages(30) }, { heldout });
  expect(summary(weak)).toBe('refused weak-tests');
  expect(weak.reasons[0].detail).toBe(
    'lib.js:3: `>=` became `>`, and no test notices this\nlib.js:3: `18` became `19`, and no test notices this',
  );
  const strong = await court.judge({ ...ADULT, ...ages(17, 18) }, { proof: 'none' });
  expect([summary(strong), strong.evidence.strength]).toEqual(['admitted', { caught: 2, survivors: [], untried: 0 }]);
  const steps = [];
  court.context.onStep = (step) => steps.push(step);
  const again = await court.judge({ ...ADULT, ...ages(17, 18) }, { proof: 'none' });
  expect([again.evidence.strength, steps.includes('strength')]).toEqual([strong.evidence.strength, false]);
});

test('an old test may catch a mutant, as a hang does; one that does not load is none, and moved lines have none', async () => {
  const moved = 'export const half = (x) => x / 2;\n';
  const court = await openCourt(gated({ ...NODE, 'old.js': moved }));
  const added = 'export function wait(n) {\n  while (n) n--;\n}\nexport const { length } = [[]][0];\n';
  const lib = jsLib('x', 'b + a') + moved + added;
  const tests = { 'test/wait.test.js': jsTests(jsTest('waits', 'lib.wait(1)', undefined)) };
  const verdict = await court.judge({ 'lib.js': lib, 'old.js': '', ...tests });
  expect(verdict.evidence.strength).toEqual({ caught: 2, survivors: [], untried: 0 });
});

test('what one run leaves or rewrites does not catch the next mutant', async () => {
  const court = await openCourt(gated({ ...NODE, 'count.txt': '' }));
  for (const leave of ["fs.writeFileSync('left', '', { flag: 'wx' })", "fs.renameSync('count.txt', 'gone')"]) {
    const messy = `import fs from 'node:fs';\n${ages(30)['test/age.test.js']}test('mess', () => ${leave});\n`;
    const { evidence } = await court.judge({ ...ADULT, 'test/age.test.js': messy });
    expect([evidence.strength.caught, evidence.strength.survivors.length]).toEqual([0, 2]);
  }
});

test('a build, and a setup that copies the source, both see the mutant', async () => {
  const tests = { 'test/age.test.js': ages(18)['test/age.test.js'].replace('../lib.js', '../out/lib.js') };
  const copy = '"mkdir -p out && cp lib.js out/"';
  for (const setup of [`build = ${copy}`, `run = ${copy}\ninputs = ["lib.js"]\noutputs = ["out"]`]) {
    const court = await openCourt(gated({ ...NODE, 'assay.toml': `${NODE['assay.toml']}[setup]\n${setup}\n` }));
    expect((await court.judge({ ...ADULT, ...tests })).evidence.strength).toMatchObject({ caught: 2, survivors: [] });
  }
});

slow('Python mutants of one size are told apart, and a Go mutant that does not compile is none', async () => {
  const python = await openCourt(gated(PYTEST));
  const test = pyTests(pyTest('one', 'lib.double(2)', 4));
  const { evidence } = await python.judge({ 'lib.py': pyLib('x + x + x // 9'), 'tests/test_double.py': test });
  expect(evidence.strength.survivors.map(({ change }) => change)).toEqual(['`+` became `-`', '`9` became `10`']);
  expect(evidence.strength.caught).toBe(3);

  const go = await openCourt(
    gated({
      'assay.toml': policy('go test ./...', 'go'),
      'go.mod': 'module a\n',
      'a.go': 'package a\n',
      'a_test.go': 'package a\nimport "testing"\nfunc TestOld(t *testing.T) {}\n',
    }),
  );
  const verdict = await go.judge({
    'a.go': 'package a\nfunc Join(a, b string) string { return a + b }\nfunc Less(a, b int) bool { return a < b }\n',
    'b_test.go':
      'package a\nimport "testing"\nfunc TestLess(t *testing.T) {\n\tif Less(1, 1) {\n\t\tt.Fatal("less")\n\t}\n}\n',
  });
  expect(verdict.evidence.strength).toEqual({ caught: 1, survivors: [], untried: 0 });
});

test('code that the grammar cannot parse does not pass the gate for having no mutants', async () => {
  const court = await openCourt(gated(NODE));
  const verdict = await court.judge({ 'a.cc': 'BEGIN_LIST ) a, b ( {{ ;\n' }, { proof: 'unchanged' });
  expect(summary(verdict)).toBe('needs-approval strength-unknown');
  expect(stepOf(verdict, 'strength').note).toBe('Assay cannot parse the new lines of a.cc');
});

test('a fault in the step stops only a gated change, and the step says why it is skipped', async () => {
  for (const [files, outcome] of [
    [NODE, 'admitted'],
    [gated(NODE), 'needs-approval strength-unknown'],
  ]) {
    const court = await openCourt(files);
    court.context.onStep = (step) => {
      if (step !== 'strength') return;
      court.onStart = () => {
        throw new Error('no sandbox');
      };
    };
    const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
    expect([summary(verdict), verdict.evidence.strength]).toEqual([outcome, undefined]);
    expect(stepOf(verdict, 'strength').note).toBe('the mutants could not be run (an internal fault)');
  }
  const noteFor = async (findings) => {
    const known = { checker: { policy: { gates: {} } }, change: { submission: { proof: 'none' } }, findings };
    return (await measureStrength(known)).findings.strength.note;
  };
  expect(await noteFor({ exam: { reasons: [approval('exam-failed', '')] } })).toBe('the work fails its exam');
  expect(await noteFor({})).toBe('no min_strength is set');
});

test('min_strength is a fraction', () => {
  expect(() => parsePolicy(Buffer.from(gated(NODE, 80)['assay.toml']))).toThrow(
    'gates.min_strength is a fraction from 0 to 1: for 80%, write 0.8.',
  );
});

test('with no gate weak tests land, and the task and its receipt show the survivors', async () => {
  const writes = Object.entries({ ...ADULT, ...ages(30) }).map(
    ([path, text]) => `require('fs').writeFileSync(${JSON.stringify(path)}, ${JSON.stringify(text)});`,
  );
  const agent = `[agents.writer]\ncommand = ${JSON.stringify(['node', '--input-type=commonjs', '-e', writes.join('')])}\n`;
  const rig = Rig.repo({ ...NODE, 'assay.toml': NODE['assay.toml'] + agent });
  await rig.ok('trust');
  await rig.ok('do', 'Tell adults', '--id', 'adult', '--agent', 'writer');
  for (const args of [
    ['task', 'show', 'adult'],
    ['receipt', 'show', 'main'],
  ]) {
    const { stdout } = await rig.ok(...args);
    expect(stdout).toMatch(/strength:? +0 of \d mutants? caught/);
    expect(stdout).toContain('lib.js:3: `>=` became `>`, and no test notices this');
  }
});
