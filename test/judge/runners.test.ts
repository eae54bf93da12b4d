import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { PYTHON } from '../support/rig.ts';
import { openCourt, policy, pyLib, pyTest, pyTests, RUNNERS, stepOf, summary } from './support.ts';

const commonLib = (double = 'x', add = 'a + b') =>
  `exports.add = (a, b) => ${add};\nexports.double = (x) => ${double};\n`;

/** The test script sets NODE_OPTIONS afresh and goes on after the runner, as real ones do. */
function javascript(runner, script, head, check) {
  const file = (...tests) => `${head}\ndescribe('lib', () => {\n${tests.join('')}});\n`;
  const one = (name, call, want) => `  it('${name}', () => {\n    ${check(call, want)};\n  });\n`;
  const scripts = { test: `NODE_OPTIONS=--no-warnings ${script} && echo done` };
  return {
    base: {
      // Naming the program brings its installation into the sandbox.
      'assay.toml': policy(`${runner === 'node' ? '' : `test -x ${RUNNERS}/.bin/${runner} && `}npm test`, runner),
      'package.json': JSON.stringify({ scripts }),
      'lib.js': commonLib(),
      'test/add.test.js': file(
        one('adds', 'lib.add(1, 2)', 3),
        "  it.skip('later', () => {});\n",
        one('fails', 'lib.add(1, 1)', 3),
      ),
    },
    lib: (...parts) => ({ 'lib.js': commonLib(...parts) }),
    tests: { 'test/double.test.js': file(one('two', 'lib.double(2)', 4)) },
    failing: 'test/add.test.js::lib > fails',
  };
}

const LIB = "const lib = require('../lib.js');";
const ASSERT = `const assert = require('node:assert');\n${LIB}`;
const equal = (call, want) => `assert.strictEqual(${call}, ${want})`;
const toBe = (call, want) => `expect(${call}).toBe(${want})`;
const goLib = (double = 'x', add = 'a + b') =>
  `package lib\n\nfunc Add(a, b int) int { return ${add} }\nfunc Double(x int) int { return ${double} }\n`;
const goTest = (name, call, want) =>
  `func Test${name}(t *testing.T) {\n\tif ${call} != ${want} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const goTests = (...tests) => `package lib\n\nimport "testing"\n\n${tests.join('')}`;
const python = (run, runner, more) => ({
  base: {
    'assay.toml': policy(run, runner, more),
    'package.json': JSON.stringify({
      scripts: { test: `PYTHONPATH=. ${PYTHON} -m pytest -x --junitxml=out/report.xml` },
    }),
    'lib.py': pyLib(),
    'tests/test_add.py': `${pyTests(pyTest('adds', 'lib.add(1, 2)', 3))}
import pytest
@pytest.mark.skip
def test_later(): pass
class TestMore:
    def test_fails(self): assert lib.add(1, 1) == 3
`,
  },
  lib: (...parts) => ({ 'lib.py': pyLib(...parts) }),
  tests: { 'tests/test_double.py': pyTests(pyTest('two', 'lib.double(2)', 4)) },
  failing: 'tests/test_add.py::TestMore > test_fails',
});

const PROJECTS = {
  node: javascript(
    'node',
    'node --test --test-reporter=dot',
    `const { describe, it } = require('node:test');\n${ASSERT}`,
    equal,
  ),
  mocha: javascript('mocha', `${RUNNERS}/.bin/mocha -R dot --bail`, ASSERT, equal),
  jest: javascript('jest', `${RUNNERS}/.bin/jest -i --transform={}`, LIB, toBe),
  vitest: javascript(
    'vitest',
    `${RUNNERS}/.bin/vitest --globals --no-isolate --maxWorkers=1 --no-cache`,
    "import lib from '../lib.js';",
    toBe,
  ),
  pytest: python('npm test -- --junitxml=/assay/out/pytest.xml', 'pytest'),
  junit: python('npm test -- --maxfail=0', 'junit', 'report = "out/*.xml"\n'),
  go: {
    base: {
      'assay.toml': policy('npm test', 'go'),
      'package.json': JSON.stringify({ scripts: { test: 'go test -vet=off ./...' } }),
      'go.mod': 'module example.invalid/m\n\ngo 1.19\n',
      'lib/lib.go': goLib(),
      'lib/add_test.go': goTests(
        goTest('Adds', 'Add(1, 2)', 3),
        'func TestLater(t *testing.T) { t.Skip() }\n',
        goTest('Fails', 'Add(1, 1)', 3),
      ),
    },
    lib: (...parts) => ({ 'lib/lib.go': goLib(...parts) }),
    tests: { 'lib/double_test.go': goTests(goTest('Two', 'Double(2)', 4)) },
    failing: 'lib/add_test.go::TestFails',
  },
};
PROJECTS.pytest.base['package.json'] = JSON.stringify({ scripts: { test: `PYTHONPATH=. ${PYTHON} -m pytest` } });
PROJECTS.pytest.base['assay.toml'] = policy('npm test', 'pytest');

const go = execFileSync('sh', ['-c', 'command -v go'], { encoding: 'utf8' }).trim();
const PATH = [dirname(process.execPath), dirname(go), '/usr/bin', '/bin'].join(':');

describe.each(Object.keys(PROJECTS))('%s, behind npm test', (runner) => {
  test('is read per test, admits the fix and refuses a wrong one', async () => {
    const { base, lib, tests, failing } = PROJECTS[runner];
    const court = await openCourt(base, { PATH });
    expect(await checkBaseline(court.base, court.context)).toMatchObject({
      reasons: [],
      failing: [failing],
      checks: [{ name: 'test', runner, kind: 'in-process', passed: 1, failed: 1, skipped: 1, failedOnBase: [failing] }],
    });

    const right = await court.judge(lib('x * 2'), { tests, accepted: [failing] });
    expect(right.reasons).toEqual([]);
    expect(stepOf(right, 'tripwire').status).toBe('passed');

    const wrong = await court.judge(lib('x * 3'), { tests });
    expect(summary(wrong)).toBe('refused task-test-failed');
    expect(wrong.reasons[0].where.file).toBe(Object.keys(tests)[0]);
    expect(wrong.reasons[0].detail).toMatch(/6|wrong/);
  });
});

test.each([
  ['jest', ['-i', '--transform={}']],
  ['mocha', ['--exit']],
])("a test in %s's own process sees only the project's arguments", async (runner, args) => {
  const court = await openCourt({
    'assay.toml': policy(`${RUNNERS}/.bin/${runner} ${args.join(' ')}`, runner),
    'package.json': '{}',
    'test/argv.test.js': `it('argv', () => require('assert').equal(process.argv.slice(2).join(), '${args}'));\n`,
  });
  expect((await checkBaseline(court.base, court.context)).checks).toMatchObject([{ passed: 1, failed: 0 }]);
});
