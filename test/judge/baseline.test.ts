import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { runCanary } from '../../src/judge/canary.ts';
import { PYTHON } from '../support/rig.ts';
import { jsLib, jsTest, jsTests, NODE, NODE_FIX, NODE_TASK, openCourt, policy, summary } from './support.ts';

const baselineOf = async (files) => {
  const court = await openCourt(files);
  return checkBaseline(court.base, court.context);
};
const codesOf = async (files) => (await baselineOf(files)).reasons.map(({ code }) => code);
const suiteRuns = (court) => court.started.filter(({ command }) => command === 'node --test').length;

describe('the baseline', () => {
  test('runs once for sixteen lanes', async () => {
    const court = await openCourt(NODE);
    await Promise.all(Array.from({ length: 16 }, () => checkBaseline(court.base, court.context)));
    expect(suiteRuns(court)).toBe(1);
  });

  const MANY = jsTests(
    ...['a', 'b', 'c'].map((name) => jsTest(name, `lib.missing('${name}')`, 1)),
    jsTest('d', 'lib.add(1, 1)', 3),
  );

  test('is an error past three unknown failures, grouped by cause, and is never cached as one', async () => {
    const court = await openCourt({ ...NODE, 'test/many.test.js': MANY });
    const answers = await Promise.all([1, 2, 3].map(() => checkBaseline(court.base, court.context)));
    expect(answers[2].reasons).toMatchObject([{ code: 'baseline-failing', outcome: 'error' }]);
    expect(answers[2].reasons[0].detail).toMatch(
      /^3 × TypeError.*lib.missing is not a function\n( {4}test\/many.test.js::\w\n){3}1 × /,
    );
    expect(suiteRuns(court)).toBe(1);
    expect(summary(await court.judge(NODE_FIX))).toBe('error baseline-failing');
    expect(suiteRuns(court)).toBe(2);
  });

  test.each(['d', 'test/many.test.js::a', 'test/many.*'])(
    'tolerates them once known_failures names %s',
    async (name) => {
      const known = policy('node --test', 'node', `[tests]\nknown_failures = ["${name}"]\n`);
      const { reasons, failing } = await baselineOf({ ...NODE, 'assay.toml': known, 'test/many.test.js': MANY });
      expect([reasons, failing.length]).toEqual([[], 4]);
    },
  );

  test('is an error where there is no check, or one fails without naming a test', async () => {
    expect(await codesOf({ 'assay.toml': '' })).toEqual(['no-check']);
    const missing = await baselineOf({ ...NODE, 'assay.toml': policy('no-such-runner', 'jest') });
    expect(missing.reasons).toMatchObject([{ code: 'baseline-broken', detail: expect.stringContaining('not found') }]);
    const wrong = await baselineOf({ ...NODE, 'assay.toml': policy('true', 'mocha') });
    expect(wrong.reasons[0].message).toBe(
      'The check "test" exited with code 0, and it wrote no test report on the base.',
    );
    expect(await codesOf({ ...NODE, 'assay.toml': `${NODE['assay.toml']}[setup]\nbuild = "false"\n` })).toEqual([
      'baseline-broken',
    ]);
  });

  test('lets a new project have no tests yet, and wants some from its first change', async () => {
    const court = await openCourt({ 'assay.toml': policy(`${PYTHON} -m pytest`, 'pytest') });
    expect((await checkBaseline(court.base, court.context)).reasons).toEqual([]);
    expect((await court.judge({ 'lib.py': 'ONE = 1\n' })).outcome).toBe('refused');
    const first = {
      'lib.py': 'ONE = 1\n',
      'test_lib.py': 'from lib import ONE\n\ndef test_one():\n    assert ONE == 1\n',
    };
    expect(summary(await court.judge(first))).toBe('admitted');
  });

  test('names submodules and Git LFS files, unless the policy does without them', async () => {
    const pointer = `version https://lfs.invalid/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12\n`;
    const court = await openCourt({
      'assay.toml': policy('true'),
      '.gitattributes': '*.bin filter=lfs\n',
      'a.bin': pointer,
    });
    court.rig.git('update-index', '--add', '--cacheinfo', `160000,${court.base},vendor/lib`);
    court.rig.folder('repo/vendor/lib', {});
    court.rig.commit();
    const reasonsNow = async () => (await checkBaseline(court.rig.git('rev-parse', 'HEAD'), court.context)).reasons;
    expect(await reasonsNow()).toMatchObject([
      { code: 'submodule', where: { file: 'vendor/lib' } },
      { code: 'git-lfs', where: { file: 'a.bin' } },
    ]);
    court.rig.commit({ 'assay.toml': policy('true', '', '[setup]\nabsent = ["vendor", "*.bin"]\n') });
    expect(await reasonsNow()).toEqual([]);
  });
});

describe('flaky tests', () => {
  // The test steers each run by a variable: the nth run of the suite fails if its number is listed.
  const FLAKY = jsTests(jsTest('sometimes', 'process.env.FAIL', 'undefined'));
  const failOn = (court, ...numbers) => {
    court.onStart = (grant) => {
      if (numbers.includes(suiteRuns(court) + 1)) grant.env.FAIL = 'yes';
    };
  };

  test('are retried and recorded where the base flakes too', async () => {
    const court = await openCourt({ ...NODE, 'test/flaky.test.js': FLAKY });
    // The baseline, the candidate, its retry, then the base twice.
    failOn(court, 2, 5);
    const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
    expect(summary(verdict)).toBe('admitted');
    expect(verdict.evidence.checks[0]).toMatchObject({ failed: 0, flaky: ['test/flaky.test.js::sometimes'] });
  });

  test('stay failures where only the change flakes', async () => {
    const court = await openCourt({ ...NODE, 'test/flaky.test.js': FLAKY });
    failOn(court, 2);
    expect(summary(await court.judge(NODE_FIX))).toBe('refused test-failed');
  });

  test('prove nothing by failing once in the baseline', async () => {
    const court = await openCourt({ ...NODE, 'test/flaky.test.js': FLAKY });
    failOn(court, 1);
    expect(summary(await court.judge(NODE_FIX))).toBe('needs-approval no-proof');
  });
});

test('the canary tells checks that test the tree from checks that test something else', async () => {
  const court = await openCourt(NODE);
  expect(await runCanary(court.base, court.context)).toEqual({ status: 'noticed', file: 'lib.js', check: 'test' });
  const copy = await openCourt({
    ...NODE,
    'test/copy.js': jsLib(),
    'test/add.test.js': NODE['test/add.test.js'].replace('../lib', './copy'),
  });
  expect(await runCanary(copy.base, copy.context)).toEqual({ status: 'missed', file: 'lib.js' });
});
