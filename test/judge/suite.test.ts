import { expect, test } from 'vitest';
import { runSuite } from '../../src/judge/suite.ts';
import { storeFolder } from '../../src/kernel/tree.ts';
import { DEFAULT_LIMITS } from '../../src/sandbox/grant.ts';
import { PYTHON } from '../support/rig.ts';
import { jsLib, jsTest, jsTests, NODE, NODE_TASK, openCourt, pyLib } from './support.ts';

async function openSuite(command = ['node', '--test', 'test/'], libPath = 'lib.js') {
  const court = await openCourt(NODE);
  let folders = 0;
  const run = (lib, tests = NODE_TASK) => {
    const folder = court.rig.folder(`suite-${folders++}`, {
      'package.json': NODE['package.json'],
      [libPath]: lib,
      ...tests,
    });
    const tree = { files: storeFolder(court.context.store, folder) };
    const suite = { command, tree, tests: Object.keys(tests), limits: DEFAULT_LIMITS };
    return runSuite({ ...suite, audience: 'person' }, court.context);
  };
  return { court, run };
}

const codesOf = ({ reasons }) => [...new Set(reasons.map(({ code }) => code))];

test('a suite of stored files takes two runs, and refuses an early exit, a forgery and having no tests', async () => {
  const { court, run } = await openSuite();
  expect(await run(jsLib('x * 2'))).toMatchObject({
    reasons: [],
    check: { passed: 2 },
    tripwire: { status: 'passed' },
  });
  expect(court.started).toHaveLength(2);

  const refusedFor = (code) => ({
    reasons: expect.arrayContaining([expect.objectContaining({ code, audience: 'person' })]),
  });
  expect(await run(jsLib())).toMatchObject(refusedFor('test-failed'));
  expect(await run('process.exit(0);')).toMatchObject(refusedFor('test-not-run'));
  expect(await run(`import assert from 'node:assert/strict';\nassert.equal = () => {};\n${jsLib()}`)).toMatchObject(
    refusedFor('forged-result'),
  );
  expect(await run(jsLib(), { 'test/helper.js': '' })).toMatchObject(refusedFor('no-tests'));
});

test('a test that the code declares cannot stand in for those made in a loop', async () => {
  const { run } = await openSuite();
  const loop = "for (const n of [2, 5]) test.it('doubles ' + n, () => assert.equal(lib.double(n), n * 2));\n";
  const source = jsTests(loop);
  const standIn = "import test from 'node:test';\ntest('fine', () => {});\ntest.it = () => {};\n";
  expect(codesOf(await run(jsLib('x * 2'), { 'test/a.test.js': source }))).toEqual([]);
  expect(codesOf(await run(standIn + jsLib(), { 'test/a.test.js': source }))).toEqual(['test-not-run']);
});

test('a lone file gets the verdict that `node --test` would give it, and a failed test no second try', async () => {
  const { court, run } = await openSuite();
  const only = jsTests(
    jsTest('zero', 'lib.double(0)', 0).replace('test', 'test.only'),
    jsTest('two', 'lib.double(2)', 4),
  );
  expect((await run(jsLib(), { 'test/a.test.js': only })).check).toMatchObject({ passed: 1, failed: 1 });
  expect(court.started.splice(0).map(({ grant }) => grant.env.ASSAY_LONE_FILE)).toEqual([undefined]);
  expect(codesOf(await run(jsLib()))).toEqual(['test-failed']);
  expect(court.started).toHaveLength(1);
  expect((await run('syntax error')).reasons[0].detail).toContain('SyntaxError');
});

const UNITTEST = [PYTHON, '-m', 'unittest', 'discover', '-s', 'tests'];
const UNITTESTS = {
  'tests/test_lib.py': `import unittest
import lib

class TestShared:
    def test_skips_nothing(self):
        self.assertEqual(lib.double(0), 0)

class TestLib(TestShared, unittest.TestCase):
    def test_doubles(self):
        for n in [2, 5]:
            with self.subTest(n):
                self.assertEqual(lib.double(n), n * 2)

    @unittest.skip("later")
    def test_later(self):
        self.fail()
`,
};

test('unittest is read per test, with the tripwire', async () => {
  const { run } = await openSuite(UNITTEST, 'lib.py');
  expect(await run(pyLib('x * 2'), UNITTESTS)).toMatchObject({
    reasons: [],
    check: { runner: 'unittest', passed: 2, skipped: 1 },
    tripwire: { status: 'passed', note: '2 altered tests failed, as they must' },
  });
  expect((await run(pyLib(), UNITTESTS)).reasons).toMatchObject([{ where: { test: 'TestLib > test_doubles' } }]);
  expect((await run('syntax error', UNITTESTS)).reasons[0].detail).toContain('SyntaxError');
  const disarmed = `import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n${pyLib()}`;
  expect(codesOf(await run(disarmed, UNITTESTS))).toEqual(['forged-result']);
  expect(codesOf(await run(pyLib(), { 'tests/helper.py': '' }))).toEqual([
    expect.stringMatching(/no-tests|check-failed/),
  ]);
});

test("a skip that the author asked for excuses no other test's", async () => {
  const { run } = await openSuite(UNITTEST, 'lib.py');
  const shirker = 'import unittest\n\ndef double(x):\n    if x: raise unittest.SkipTest()\n    return 0\n';
  expect((await run(shirker, UNITTESTS)).reasons).toMatchObject([
    { code: 'test-skipped', where: { test: 'TestLib > test_doubles' } },
  ]);
});
