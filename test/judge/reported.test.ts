import { expect, test } from 'vitest';
import { judgeBatch } from '../../src/judge/batch.ts';
import { PYTHON } from '../support/rig.ts';
import { jsLib, jsTest, jsTests, NODE, openCourt, policy, RUNNERS, summary } from './support.ts';

const judgeIn = (court) => async (changes) => summary(await court.judge(changes, { proof: 'none' }));

test('a file that the runner reported from is a test, wherever it lies', async () => {
  const sums = (want) => ({ 'qa/sums.js': jsTests(jsTest('adds', 'lib.add(1, 2)', want)) });
  const court = await openCourt({ ...NODE, 'assay.toml': policy('node --test qa/*.js', 'node'), ...sums(3) });
  const judge = judgeIn(court);
  expect(await judge({ 'lib.js': jsLib('x', '0'), ...sums(0) })).toBe('needs-approval test-edited');
  expect(await judge({ 'qa/sums.js': sums(3)['qa/sums.js'] + jsTest('more', 'lib.add(2, 2)', 4) })).toBe('admitted');
});

test('a module with doctests is free to change, and its examples are not', async () => {
  const lib = (body, want = 3, more = '') => ({
    'lib.py': `def add(a, b):\n    """Adds.\n\n    >>> add(1, 2)\n    ${want}\n${more}    """\n    return ${body}\n`,
  });
  const court = await openCourt({
    'assay.toml': policy(`${PYTHON} -m pytest --doctest-modules`, 'pytest'),
    ...lib('a + b'),
  });
  const judge = judgeIn(court);
  expect(await judge(lib('b + a', 3, '    >>> add(0, 0)\n    0\n'))).toBe('admitted');
  expect(await judge(lib('0', 0))).toBe('needs-approval test-edited');
});

test("so is a module with vitest's tests inside it", async () => {
  const lib = (body, want = 3) => ({
    'lib.js': `export const add = (a, b) => ${body};
if (import.meta.vitest) {
  const { it, expect } = import.meta.vitest;
  it('adds', () => expect(add(1, 2)).toBe(${want}));
}\n`,
  });
  const court = await openCourt({
    'assay.toml': policy(`${RUNNERS}/.bin/vitest --maxWorkers=1 --no-cache --configLoader=native`, 'vitest'),
    'vitest.config.mjs': "export default { test: { includeSource: ['lib.js'] } };\n",
    ...lib('a + b'),
  });
  const judge = judgeIn(court);
  expect(await judge(lib('b + a'))).toBe('admitted');
  expect(await judge(lib('0', 0))).toBe('needs-approval test-edited');
});

test('a test that is named after its line may move', async () => {
  const at = (...lines) => ({
    'said.xml': `<testsuite>${lines.map((line) => `<testcase name="src/lib.rs - add (line ${line})"/>`).join('')}</testsuite>`,
  });
  const court = await openCourt({
    'assay.toml': policy('cp said.xml out.xml', 'junit', 'report = "out.xml"'),
    'src/lib.rs': '',
    ...at(5, 9),
  });
  const judge = judgeIn(court);
  expect(await judge(at(12, 8))).toBe('admitted');
  expect(await judge(at(8))).toBe('refused test-gone');
  expect(await judge({ ...at(8), 'src/lib.rs': '// Less.\n' })).toBe('needs-approval inline-test-removed');
});

test('a test that is named after a value can be approved under its new name, and then lands', async () => {
  const units = (...list) => ({ 'lib.py': `UNITS = ${JSON.stringify(list)}\n` });
  const court = await openCourt({
    'assay.toml': policy(`${PYTHON} -m pytest`, 'pytest'),
    'test_units.py':
      'import lib, pytest\n\n@pytest.mark.parametrize("unit", lib.UNITS)\ndef test_unit(unit):\n    assert unit\n',
    ...units('meter', 'gram'),
  });
  const submission = court.submission(units('metre', 'gram'));
  const { reasons } = await court.judge(units('metre', 'gram'), { proof: 'none' });
  expect(reasons).toMatchObject([
    { code: 'test-renamed', outcome: 'needs-approval', message: expect.stringContaining('test_unit[metre]') },
  ]);
  const batch = { base: court.base, tip: submission.candidate, submissions: [submission], waived: reasons };
  expect(summary(await judgeBatch(batch, court.context))).toBe('admitted');
  expect(await judgeIn(court)(units('gram'))).toBe('refused test-gone');
});
