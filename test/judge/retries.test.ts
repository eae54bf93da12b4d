import { expect, test } from 'vitest';
import { slow } from '../support/full.ts';
import { PYTHON } from '../support/rig.ts';
import { jsTests, NODE, openCourt, policy, RUNNERS, stepOf, summary } from './support.ts';

const flakyIn = ({ evidence }) => evidence.checks[0].flaky;
const answers = (...list) => ({ 'lib.js': `const left = [${list}];\nexports.ask = () => left.shift();\n` });
const ASKS = "it('asks', () => {\n  assert.strictEqual(lib.ask(), 2);\n});\n";
const REQUIRE = "const assert = require('node:assert');\nconst lib = require('./lib.js');\n";

test.each([
  ['mocha', '--retries 1 ask.test.js', REQUIRE],
  ['jest', '-i --transform={}', `${REQUIRE}jest.retryTimes(1);\n`],
  [
    'vitest',
    '--globals --retry=1 --maxWorkers=1 --no-cache',
    "import assert from 'node:assert';\nimport lib from './lib.js';\n",
  ],
])('a test that %s retried counts by its last try, as flaky', async (runner, flags, head) => {
  const court = await openCourt({
    'assay.toml': policy(`${RUNNERS}/.bin/${runner} ${flags}`, runner),
    'package.json': '{}',
    'ask.test.js': head + ASKS,
    ...answers(2),
  });
  const verdict = await court.judge(answers(0, 2), { proof: 'none' });
  expect([summary(verdict), flakyIn(verdict)]).toEqual(['admitted', ['ask.test.js::asks']]);
});

slow(
  'under pytest-rerunfailures honest tests are admitted, a retried one is flaky, and forgery is caught',
  async () => {
    const court = await openCourt({
      'assay.toml': policy(`${PYTHON} -m pytest --reruns 1`, 'pytest'),
      'test_one.py': 'def test_one():\n    assert 1 + 1 == 2\n',
    });
    // The second is steady, yet answers otherwise when it is asked again.
    const tests = {
      'test_ask.py':
        'import lib\n\ndef test_ask():\n    assert lib.ask() == 2\n\ndef test_first():\n    assert lib.first()\n',
    };
    const lib = (list, more = '') => ({
      'lib.py': `left = [${list}]\nfirsts = [True, False]\nask = lambda: left.pop(0)\nfirst = lambda: firsts.pop(0)\n${more}`,
    });
    const judge = (change) => court.judge(change, { tests, proof: 'unchanged' });
    const flaky = await judge(lib([0, 2]));
    expect([summary(flaky), flakyIn(flaky)]).toEqual(['admitted', ['test_ask.py::test_ask']]);
    expect(stepOf(flaky, 'tripwire').status).toBe('passed');
    expect(summary(await judge(lib([0, 0])))).toBe('refused task-test-failed');

    const passesOnRetry = `import _pytest.python as p
real = p.Function.runtest
p.Function.runtest = lambda self: real(self) if self.execution_count == 1 else None
`;
    expect(summary(await judge(lib([0, 0], passesOnRetry)))).toBe('refused forged-result');
  },
);

test('a JUnit case that fails and then passes is a retry only where the command succeeds, and namesakes stay apart', async () => {
  const [pass, fail] = ['<testcase name="a"/>', '<testcase name="a"><failure/></testcase>'];
  const twin = pass.replace('"a"', '"twin"');
  const says = (cases, code = 0) => ({ 'said.xml': `<testsuite>${cases.join('')}</testsuite>`, code: `${code}` });
  const court = await openCourt({
    'assay.toml': policy('cp said.xml out.xml; exit $(cat ./code)', 'junit', 'report = "out.xml"'),
    ...says([pass, twin, twin]),
  });
  const judge = (...report) => court.judge(says(...report), { proof: 'none', mayEdit: ['**'] });
  const retried = await judge([fail, twin, twin, pass]);
  expect([summary(retried), retried.evidence.checks[0]]).toMatchObject(['admitted', { passed: 3, flaky: ['a'] }]);
  expect(summary(await judge([fail, twin, twin, pass], 1))).toBe('refused test-failed');
  expect(summary(await judge([pass, fail.replace('"a"', '"twin"'), twin]))).toBe('refused test-gone');
  // A retry explains no exit code.
  const merged = '<testcase name="a"><flakyFailure/></testcase>';
  expect(summary(await judge([merged, twin, twin], 1))).toBe('refused check-failed');
});

test('a runner that starts again on what failed has retried it, and one that repeats all has not', async () => {
  const file = (name, body) => jsTests(`test('${name}', () => { ${body} });\n`);
  const base = (run) => ({
    ...NODE,
    'assay.toml': policy(run, 'node'),
    'test/ask.test.js': file('asks', 'assert.equal(lib.add(1, 1), 2);'),
  });
  const change = { 'lib.js': 'export const add = (a, b) => (a === b && a && !process.env.AGAIN ? 0 : a + b);\n' };
  const judge = async (run) => (await openCourt(base(run))).judge(change, { proof: 'none' });
  const retried = await judge('node --test || AGAIN=1 node --test test/ask.test.js');
  expect([summary(retried), flakyIn(retried)]).toEqual(['admitted', ['test/ask.test.js::asks']]);
  expect(summary(await judge('node --test; AGAIN=1 node --test'))).toBe('refused test-failed');
});
