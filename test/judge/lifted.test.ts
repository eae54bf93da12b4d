import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { judge } from '../../src/judge/judge.ts';
import { judgeHere } from '../../src/judge/questions.ts';
import { policyAt } from '../../src/kernel/policy/policy.ts';
import { judgeStack } from '../../src/queue/stack.ts';
import { slow } from '../support/full.ts';
import { jsLib, jsTest, jsTests, NODE, openCourt, PYTEST, policy, pyLib, stepOf, summary } from './support.ts';

const PERSON = 'needs-approval test-edited';
const OLD = 'test/add.test.js';
const exam = (file, ...names) => ({
  exam: {
    released: names.map((name) => ({ check: 'test', file, name, occurrence: 1 })),
    visible: {},
    hidden: {},
    tests: [],
  },
});
const judging = (court) => (changes, options) => court.judge(changes, { proof: 'unchanged', ...options });
const outcomes = (court) => async (changes, options) => summary(await judging(court)(changes, options));

test('an old test, its table and its helper may grow, unless that leaves an old assertion idle', async () => {
  const helper = (more = '') => ({
    'test/state.js': `export const state = { on: true };\nexport function setUp() {\n  state.calls = 0;\n${more}}\nexport function off() {\n  state.on = false;\n}\nexport function blunt(library) {\n  library.equal = () => {};\n}\n`,
  });
  const file = (line = '', row = '', title = 'adds') => ({
    [OLD]: jsTests(`import { blunt, off, setUp, state } from './state.js';
test('${title}', () => {
  setUp();
  ${line}
  if (process.platform === 'aix') assert.equal(lib.add(1, 1), 2);
  if (state.on) assert.equal(lib.add(2, 2), 4);
  for (const [a, b, sum] of [[1, 2, 3]${row}]) assert.equal(lib.add(a, b), sum);
});\n`),
  });
  const court = await openCourt({
    ...NODE,
    'assay.toml': policy('node --test test/*.test.js', 'node'),
    ...helper(),
    ...file(),
  });
  const grown = await judging(court)(file('assert.equal(lib.add(5, 5), 10);', ', [0, 1, 1]'));
  expect([summary(grown), grown.waived, grown.lifted.length]).toEqual(['admitted', [], 1]);
  expect(stepOf(grown, 'test-edits')).toMatchObject({
    status: 'passed',
    note: expect.stringMatching(/add.test.js.*reaches all/),
  });

  const outcome = outcomes(court);
  expect(await outcome(helper('  console.log(state);\n'))).toBe('admitted');
  expect(await outcome(file('', '', 'adds up'))).toBe('admitted');
  // Only a run tells these from set-up.
  expect(await outcome(file('off();'))).toBe(PERSON);
  const withNewTest = { [OLD]: file()[OLD] + jsTest('more', 'lib.add(3, 3)', 6) };
  expect(await outcome({ ...helper('  off();\n'), ...withNewTest })).toBe(PERSON);
  expect(await outcome(file('blunt(assert);'))).toMatch(/^(refused|needs-approval) test-edited/);
  expect(await outcome({ ...file('', ', [0, 0, 0]'), 'lib.js': jsLib('x', '0') })).toMatch(/^refused/);
}, 120_000);

test('a released test may be rewritten, under a new title too, and the queue does not miss it', async () => {
  const court = await openCourt(NODE);
  const zero = jsTest('adds zero', 'lib.add(0, 0)', 0);
  const change = (...tests) => ({ 'lib.js': jsLib('x', 'a * b'), [OLD]: jsTests(...tests) });
  const times = jsTest('multiplies', 'lib.add(2, 3)', 6);
  const outcome = (changes) => outcomes(court)(changes, exam(OLD, 'adds'));
  expect(await outcomes(court)(change(times, zero))).toBe(PERSON);
  expect(await outcome(change(zero))).toBe(PERSON);
  expect(await outcome(change(jsTest('adds', 'lib.add(2, 2)', 4), zero))).toBe(PERSON);
  expect(await outcome(change(times.replace('test(', 'test.skip('), zero))).toBe(PERSON);
  expect(await outcome(change(times, jsTest('adds zero', 'lib.add(0, 5)', 0)))).toBe(PERSON);

  const submission = court.submission(change(times, zero), exam(OLD, 'adds'));
  const verdict = await judge(submission, court.context);
  expect([summary(verdict), stepOf(verdict, 'test-edits').note]).toEqual([
    'admitted',
    expect.stringContaining('released 1 test'),
  ]);
  const project = await court.rig.project();
  const stack = {
    base: court.base,
    layers: [{ admission: { submission, verdict, approved: [] }, tree: submission.candidate }],
  };
  const rules = await policyAt(project.repository, court.base);
  expect(summary(await judgeStack(project, stack, rules, judgeHere(court.context)))).toBe('admitted');
  stack.layers[0].isDisplaced = true;
  expect(summary(await judgeStack(project, stack, rules, judgeHere(court.context)))).toBe('admitted');
}, 120_000);

test('a released row, helper or data file may change, and its neighbours may not', async () => {
  const FILE = 'tests/test_add.py';
  const file = (rows, want = 5, more = '') => ({
    [FILE]: `import pytest\nimport lib\n\nWANT = ${want}\n
@pytest.mark.parametrize("a,b,want", [${rows}])
def test_adds(a, b, want):
    assert lib.add(a, b) == want${more}

def test_constant():
    assert lib.add(2, 3) == WANT

def test_data():
    assert lib.add(3, 3) == int(open("tests/sum.txt").read())\n`,
  });
  const court = await openCourt({ ...PYTEST, ...file('(0, 0, 0), (1, 2, 3)'), 'tests/sum.txt': '6\n' });
  const outcome = outcomes(court);
  expect(await outcome(file('(0, 0, 0), (4, 4, 8), (1, 2, 3)', 5, '\n    assert lib.add(b, a) == want'))).toBe(
    'admitted',
  );
  const times = { 'lib.py': pyLib('x', 'a * b'), 'tests/sum.txt': '9\n' };
  const released = exam(FILE, 'test_adds[1-2-3]', 'test_constant', 'test_data');
  expect(await outcome({ ...times, ...file('(0, 0, 0), (1, 2, 2)', 6) }, released)).toBe('admitted');
  const more = '\n    assert lib.add(b, a) == want';
  expect(await outcome({ ...times, ...file('(0, 0, 0), (1, 2, 2)', 6, more) }, released)).toBe('admitted');
  expect(await outcome({ ...times, ...file('(0, 1, 0), (1, 2, 2)', 6) }, released)).toBe(PERSON);
  expect(
    await outcome({ ...times, ...file('(0, 0, 0), (1, 2, 2)', 6) }, exam(FILE, 'test_adds[1-2-3]', 'test_constant')),
  ).toBe(PERSON);
}, 120_000);

test('a skip may go, a test may join a plain group, and a data file may gain cases', async () => {
  const later = jsTest('later', 'lib.add(4, 4)', 8);
  const adds = jsTest('adds', 'lib.add(1, 2)', 3);
  const head = `import { describe } from 'node:test';\nimport { readFileSync } from 'node:fs';
const { rows, allowed } = JSON.parse(readFileSync('test/cases.json'));
for (const n of rows) test(\`doubles \${n}\`, () => assert.ok(allowed.includes(lib.add(n, n))));\n`;
  const file = (...tests) => ({ [OLD]: jsTests(head, ...tests) });
  const data = (rows, allowed = [2, 4]) => ({ 'test/cases.json': JSON.stringify({ rows, allowed }) });
  const skipped = later.replace('test(', 'test.skip(');
  const outcome = outcomes(await openCourt({ ...NODE, ...file(adds, skipped), ...data([1]) }));
  const grouped = (more) => `describe('add', () => {\n${more}${adds}});\n`;
  expect(await outcome({ ...file(grouped(''), later), ...data([1, 2]) })).toBe('admitted');
  expect(await outcome(file(grouped('const lib = { add: () => 3 };\n'), skipped))).toBe(PERSON);
  expect(await outcome(file(adds, jsTest('later', 'lib.add(0, 0)', 0)))).toBe(PERSON);
  expect(await outcome(data([1], [2, 4, 5]))).toBe(PERSON);
  expect(await outcome(data([1, 3], [2, 4, 6]))).toBe(PERSON);
}, 120_000);

slow(
  'in a Go package that no longer compiles, only the test that had to change is a rewrite',
  async () => {
    const go = execFileSync('sh', ['-c', 'command -v go'], { encoding: 'utf8' }).trim();
    const lib = (more = '') => ({
      'lib.go': `package m\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\nfunc Scale(x${more} int) int {\n\treturn x * ${more ? 'by' : 2}\n}\n`,
    });
    const file = (rows, scale = '2') => ({
      'lib_test.go': `package m\n\nimport "testing"\n
func TestAdd(t *testing.T) {
	for _, row := range []struct{ a, b, want int }{${rows}} {
		if got := Add(row.a, row.b); got != row.want {
			t.Errorf("got %d", got)
		}
	}
}

func TestScale(t *testing.T) {
	if got := Scale(${scale}); got != 4 {
		t.Errorf("got %d", got)
	}
}\n`,
    });
    const files = {
      'assay.toml': policy('go test -vet=off ./...', 'go'),
      'go.mod': 'module example.invalid/m\n\ngo 1.19\n',
    };
    const outcome = outcomes(
      await openCourt({ ...files, ...lib(), ...file('{1, 2, 3}') }, { PATH: `${dirname(go)}:/usr/bin:/bin` }),
    );
    expect(await outcome(file('{1, 2, 3}, {2, 2, 4}'))).toBe('admitted');
    const released = exam('lib_test.go', 'TestAdd', 'TestScale');
    expect(await outcome({ ...lib(', by'), ...file('{1, 2, 3}', '2, 2') }, released)).toBe('admitted');
    expect(await outcome({ ...lib(', by'), ...file('{0, 0, 0}', '2, 2') }, released)).toBe(PERSON);
  },
  240_000,
);
