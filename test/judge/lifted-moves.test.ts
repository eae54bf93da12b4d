// Tests follow the code when it moves. Mocha gives no report at all once one file cannot load.
import { expect, test } from 'vitest';
import { openCourt, policy, RUNNERS, summary } from './support.ts';

const PERSON = 'needs-approval test-edited';
const OLD = 'test/sums.js';
const ADD = 'exports.add = (a, b) => a + b;\n';
const TWICE = 'exports.twice = (n) => n * 2;\n';
const ADDS = "it('adds', () => assert.equal(lib.add(1, 2), 3));\n";
const DOUBLES = "it('doubles', () => assert.equal(lib.twice(2), 4));\n";
const tests = (from, ...all) => `const assert = require('assert');\nconst lib = require('${from}');\n${all.join('')}`;

async function outcomes() {
  const court = await openCourt({
    'assay.toml': policy(`${RUNNERS}/.bin/mocha --recursive`, 'mocha'),
    'sums.js': ADD + TWICE,
    [OLD]: tests('../sums', ADDS, DOUBLES),
  });
  return async (changes, ...names) => {
    const released = names.map((name) => ({ check: 'test', file: OLD, name, occurrence: 1 }));
    const exam = { released, visible: {}, hidden: {}, tests: [] };
    return summary(await court.judge(changes, { proof: 'unchanged', exam }));
  };
}

test('a test file may move if it imports what it did and loses no test', async () => {
  const outcome = await outcomes();
  const moved = (text, more) => outcome({ [OLD]: null, 'test/unit/sums.js': text, ...more });
  expect(await moved(tests('../../sums', ADDS, DOUBLES))).toBe('admitted');
  expect(await moved(tests('../../sums', ADDS))).toBe(PERSON);
  const copy = { 'test/sums/index.js': `${ADD}\n${TWICE}` };
  expect(await moved(tests('../sums', ADDS, DOUBLES), copy)).toBe(PERSON);
  expect(await moved(tests('../sums', ADDS, DOUBLES, '// Moved.\n'), copy)).toBe(PERSON);
});

test('released tests may follow their code to another module and another file', async () => {
  const outcome = await outcomes();
  const renamed = { 'sums.js': null, 'maths.js': ADD + TWICE, [OLD]: null };
  const following = { ...renamed, 'test/maths.js': tests('../maths', ADDS, DOUBLES) };
  expect(await outcome(following, 'adds', 'doubles')).toBe('admitted');
  expect(await outcome(following)).toBe(PERSON);

  const split = { 'sums.js': ADD, 'twice.js': TWICE, [OLD]: tests('../sums', ADDS) };
  expect(await outcome({ ...split, 'test/twice.js': tests('../twice', DOUBLES) }, 'doubles')).toBe('admitted');
  const emptied = tests('../twice', "it('doubles', () => { lib.twice(2); });\n");
  expect(await outcome({ ...split, 'test/twice.js': emptied }, 'doubles')).toBe(PERSON);
});
