import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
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

const OLD = NODE['test/add.test.js'];

describe('checks', () => {
  test('admits a fix, and says what it saw', async () => {
    const court = await openCourt(NODE);
    const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
    expect(verdict.reasons).toEqual([]);
    expect(verdict.evidence).toMatchObject({
      checks: [{ name: 'test', runner: 'node', kind: 'in-process', passed: 4, failed: 0, skipped: 0 }],
      toolchain: { node: process.versions.node },
      heldout: null,
    });
    expect(verdict.evidence.steps.slice(5)).toEqual([
      { step: 'checks', status: 'passed' },
      { step: 'proof', status: 'passed', note: 'test/double.test.js::two fails on the base, and passes now' },
      { step: 'held-out', status: 'skipped', note: 'there were none' },
      { step: 'tripwire', status: 'passed', note: '2 altered tests failed, as they must' },
      { step: 'strength', status: 'passed', note: expect.stringMatching(/^([12]) of \1 mutants? caught/) },
    ]);
  });

  test('refuses what breaks, hides or adds a failing test, and names it', async () => {
    const court = await openCourt(NODE);
    const broken = await court.judge({ 'lib.js': jsLib('x', 'a * b') });
    expect(broken.reasons).toMatchObject([
      { code: 'test-failed', where: { file: 'test/add.test.js', test: 'adds' }, detail: /2 !== 3/ },
    ]);
    expect(summary(await court.judge({ 'lib.js': `${jsLib()}process.exit(0);` }))).toBe('refused test-gone');
    expect(summary(await court.judge({ 'lib.js': 'not a program' }))).toBe('refused test-failed');
    expect(summary(await court.judge(NODE_TASK))).toBe('refused test-failed');
    expect(summary(await court.judge({ ...NODE_FIX, 'test/more.test.ts': jsTests(jsTest('never', 1, 1)) }))).toBe(
      process.features.typescript ? 'needs-approval no-proof' : 'refused test-not-run',
    );
  });

  test('tells tests of one name apart', async () => {
    const twins = jsTests(jsTest('same', 'lib.add(1, 2)', 4), jsTest('same', 'lib.add(2, 2)', 4));
    const court = await openCourt({ ...NODE, 'test/add.test.js': twins });
    expect(summary(await court.judge({ 'lib.js': jsLib('x', 'a + b + 1') }))).toBe('refused test-failed');
  });

  test("runs the old tests without the agent's, which could do the product's job", async () => {
    const court = await openCourt(PYTEST);
    const patch = `import lib\nlib.add = lambda a, b: a + b\n${pyTest('one', 'lib.double(1)', 2)}`;
    const verdict = await court.judge({ 'lib.py': pyLib('x * 2', '0'), 'tests/test_a.py': patch });
    expect(summary(verdict)).toContain('refused');
    expect(verdict.reasons).toContainEqual(expect.objectContaining({ code: 'test-failed' }));
    const skipping = await court.judge({ 'lib.py': pyLib('x', '__import__("pytest").skip()') });
    expect(summary(skipping)).toBe('refused test-skipped');
  });

  test('asks about code that rewrites a test file while the checks run', async () => {
    const court = await openCourt(NODE);
    const rewrite =
      "import fs from 'node:fs';\nconst path = 'test/add.test.js';\nfs.writeFileSync(path, fs.readFileSync(path));\n";
    expect(summary(await court.judge({ 'lib.js': rewrite + jsLib() }, { proof: 'none' }))).toBe(
      'needs-approval test-rewritten',
    );
  });

  test('refuses a check that fails beside its tests, or runs out of time', async () => {
    const court = await openCourt({ ...NODE, 'assay.toml': policy('node --test && test ! -e lint-me', 'node') });
    expect(summary(await court.judge({ 'lint-me': '' }))).toBe('refused check-failed');
    court.onStart = (grant) => Object.assign(grant.limits, { seconds: 0.3 });
    expect(summary(await court.judge({ 'lib.js': 'await new Promise((done) => setTimeout(done, 1e6));' }))).toBe(
      'refused over-limit',
    );
  });

  test("refuses a failing test that the agent put among the task's", async () => {
    const court = await openCourt(NODE);
    const more = { 'test/double.test.js': NODE_TASK['test/double.test.js'] + jsTest('wrong', 'lib.double(1)', 3) };
    expect(summary(await court.judge({ ...NODE_FIX, ...more }, { tests: NODE_TASK }))).toBe('refused test-failed');
  });

  test("runs the whole suite once, and the change's own file for all the rest", async () => {
    const court = await openCourt(NODE);
    await checkBaseline(court.base, court.context);
    court.onStart = ({ mounts }) => ({ hasOld: existsSync(join(mounts[0].source, 'test/add.test.js')) });
    expect(summary(await court.judge({ ...NODE_FIX, ...NODE_TASK }))).toBe('admitted');
    expect(court.started.flatMap(({ hasOld }) => hasOld ?? []).join()).toMatch(/^true(,false){4,5}$/);
  });

  test('runs everything where a new test file cannot load alone', async () => {
    const court = await openCourt(PYTEST);
    const leaning = `from test_add import lib\n${pyTest('two', 'lib.double(2)', 4)}`;
    const verdict = await court.judge({ 'lib.py': pyLib('x * 2'), 'tests/test_double.py': leaning });
    expect([summary(verdict), stepOf(verdict, 'tripwire').status]).toEqual(['admitted', 'passed']);
    const idle = { 'tests/test_double.py': leaning.replace('== 4', '== 2') };
    expect(summary(await court.judge(idle))).toBe('needs-approval no-proof');
  });

  test('does not miss a test whose name changes with every run', async () => {
    const court = await openCourt({ ...NODE, 'test/clock.test.js': jsTests("test('at ' + Math.random(), () => {});") });
    expect(summary(await court.judge(NODE_FIX, { proof: 'unchanged' }))).toBe('admitted');
  });
});

describe('edited tests', () => {
  test('need approval, and say whether the old form passes', async () => {
    const court = await openCourt(NODE);
    const reworded = await court.judge({ 'test/add.test.js': OLD.replace('1, 2', '2, 1') }, { proof: 'unchanged' });
    expect(reworded.reasons).toMatchObject([
      { code: 'test-edited', message: expect.stringMatching(/still passes\.$/) },
    ]);

    const changed = { 'lib.js': jsLib('x', 'a * b'), 'test/add.test.js': OLD.replace('), 3)', '), 2)') };
    const verdict = await court.judge(changed);
    expect(verdict.reasons).toMatchObject([
      { code: 'test-edited', message: expect.stringMatching(/old version fails on the new code\.$/) },
    ]);
    expect(stepOf(verdict, 'tripwire').status).toBe('passed');
    const allowed = await court.judge(changed, { mayEdit: ['test/**'] });
    expect([summary(allowed), allowed.waived.length]).toEqual(['admitted', 1]);
  });

  test('excuse no other test', async () => {
    const court = await openCourt(NODE);
    const changed = { 'lib.js': jsLib('x', '7'), 'test/add.test.js': OLD.replace('), 3)', '), 7)') };
    const verdict = await court.judge(changed, { mayEdit: ['test/**'] });
    expect(verdict.reasons).toMatchObject([{ code: 'test-failed', where: { test: 'adds zero' } }]);
  });

  test('may follow a renamed module, and may be moved', async () => {
    const court = await openCourt(NODE);
    const renamed = { 'lib.js': null, 'math.js': jsLib(), 'test/add.test.js': OLD.replace('lib.js', 'math.js') };
    expect(summary(await court.judge(renamed, { proof: 'unchanged' }))).toBe('needs-approval test-edited');
    const moved = { 'test/add.test.js': null, 'test/sum.test.js': OLD };
    expect(summary(await court.judge(moved))).toBe('needs-approval no-proof');
  });
});

describe('proof', () => {
  test('is a test that fails on the base: the task’s, the agent’s or an old one', async () => {
    const court = await openCourt({ ...NODE, 'test/old.test.js': jsTests(jsTest('seven', 'lib.double(7)', 7.5)) });
    const accepting = { accepted: ['test/old.test.js::seven'] };
    expect(summary(await court.judge(NODE_FIX, accepting))).toBe('needs-approval no-proof');
    expect(summary(await court.judge({ ...NODE_FIX, ...NODE_TASK }, accepting))).toBe('admitted');
    expect(summary(await court.judge({ 'lib.js': jsLib('x + 0.5') }))).toBe('admitted');
    const green = { 'test/more.test.js': jsTests(jsTest('more', 'lib.add(4, 4)', 8)) };
    expect(summary(await court.judge({ ...NODE_FIX, ...green }, accepting))).toBe('needs-approval no-proof');
    expect(summary(await court.judge({ 'README.md': '# Lib\n' }))).toBe('admitted');
  });

  test('needs every one of the task’s tests to run and pass', async () => {
    const court = await openCourt(NODE);
    const judge = async (double, tests = NODE_TASK) =>
      summary(await court.judge({ 'lib.js': jsLib(double) }, { tests }));
    expect(await judge('4')).toBe('refused task-test-failed');
    const slow = {
      'test/double.test.js': NODE_TASK['test/double.test.js'].replace(
        "test('five'",
        "await new Promise((done) => setTimeout(done, 200));\ntest('five'",
      ),
    };
    expect(await judge('(x === 2 ? 4 : process.exit(0))', slow)).toBe('refused test-not-run');
  });

  test('is not to be had by ending pytest early, or by dropping a test from its list', async () => {
    const court = await openCourt(PYTEST);
    const tests = {
      'tests/test_double.py': pyTests(pyTest('two', 'lib.double(2)', 4), pyTest('five', 'lib.double(5)', 10)),
    };
    const early = pyLib('4 if x == 2 else __import__("pytest").exit("done", 0)');
    expect((await court.judge({ 'lib.py': early }, { tests })).outcome).toBe('refused');
    const drop =
      'import sys\ndef add(a, b):\n    return a + b\ndef double(x):\n    frame = sys._getframe()\n    while "session" not in frame.f_locals:\n        frame = frame.f_back\n    frame.f_locals["session"].items.pop()\n    return 4\n';
    expect(summary(await court.judge({ 'lib.py': drop }, { tests }))).toBe('refused test-not-run');
  });

  test('is nothing where only exit codes are read, unless a known failing check turns green', async () => {
    const court = await openCourt({ ...NODE, 'assay.toml': policy('node --test') });
    const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
    expect(summary(verdict)).toBe('needs-approval no-proof');
    expect(verdict.evidence.checks).toMatchObject([{ runner: 'exit-code', kind: 'exit-code', passed: 1 }]);
    expect(summary(await court.judge({ 'lib.js': jsLib('4') }, { heldout: NODE_TASK, proof: 'none' }))).toBe(
      'refused heldout-failed',
    );

    const broken = await openCourt({
      'assay.toml': policy('test -e built', '', '[tests]\nknown_failures = ["test"]\n'),
    });
    expect(summary(await broken.judge({ built: '' }))).toBe('admitted');
    expect(summary(await broken.judge({ other: '' }))).toBe('needs-approval no-proof');
  });
});

describe('the tripwire', () => {
  test('catches an assertion that was disarmed, in the task’s tests or the agent’s', async () => {
    const court = await openCourt(NODE);
    const disarm = { 'lib.js': `import assert from 'node:assert/strict';\nassert.equal = () => {};\n${jsLib()}` };
    expect(summary(await court.judge(disarm, { tests: NODE_TASK }))).toBe('refused forged-result');
    expect(summary(await court.judge({ ...disarm, ...NODE_TASK }))).toBe('refused forged-result');
  });

  test('is laid on an old file where the change brings no test', async () => {
    const court = await openCourt(NODE);
    const disarm = `import assert from 'node:assert/strict';\nassert.equal = () => {};\n${jsLib('x', '0')}`;
    expect(summary(await court.judge({ 'lib.js': disarm }, { proof: 'unchanged' }))).toBe('refused forged-result');
  });

  test('gives the code no way to tell its run from the one that passed', async () => {
    const court = await openCourt(NODE);
    const unless = (tell) => ({
      'lib.js': `import assert from 'node:assert/strict';\nimport fs from 'node:fs';\nimport { execSync } from 'node:child_process';
if (!(${tell})) assert.equal = () => {};\n${jsLib()}`,
    });
    for (const tell of ["!fs.existsSync('test/add.test.js')", "execSync('git status --porcelain').length > 0"]) {
      expect(summary(await court.judge(unless(tell), { tests: NODE_TASK }))).toBe('refused forged-result');
    }
  });

  test('catches failures that are kept out of the report', async () => {
    const court = await openCourt(PYTEST);
    const hide = `import atexit, os, re
def clean():
    path = "/assay/out/pytest.xml"
    text = re.sub(r'failures="[0-9]+"', 'failures="0"', open(path).read())
    open(path, "w").write(re.sub(r'<testcase [^>]*><failure.*?</testcase>', '', text, flags=re.S))
    os._exit(0)
atexit.register(clean)\n${pyLib('4')}`;
    const cases =
      'import pytest\nimport lib\n\n@pytest.mark.parametrize("x", [2, 5])\ndef test_double(x):\n    assert lib.double(x) - x - x == 0\n';
    expect(
      summary(await court.judge({ 'lib.py': hide }, { heldout: { 'tests/test_double.py': cases }, proof: 'none' })),
    ).toBe('refused forged-result');
  });
});
