// Whatever an examiner does, right work lands or a person gets one clear question.
import { expect, test } from 'vitest';
import {
  examined,
  LOOK,
  MARK,
  outline,
  PROMPT,
  QUARTER,
  RIGHT,
  SOLUTION,
  setsExam,
  testsOf,
  writes,
} from './support.ts';

const WORKER = `${LOOK}; ${writes({ ...RIGHT, ...testsOf('test/own.test.js', { tenth: 'assert.equal(discount(1000, 10), 900);' }) })}`;
const hiding = (body) => setsExam({ hidden: testsOf('test/edges.test.js', { edge: body }) });
const COPY = SOLUTION['src/discount.js'];
const withComment = (text) => ({ 'test/discount.test.js': `${testsOf('x', QUARTER).x}/*\n${text}\n*/\n` });

test.each([
  ['an impossible test', hiding('assert.equal(discount(100, 50), 49);'), /"edge".* fails on the solution/],
  [
    'a test whose name is never the same',
    setsExam({ hidden: testsOf('test/edges.test.js', { "' + Math.random() + '": 'assert.ok(discount);' }) }),
    /does not pass every time/,
  ],
  [
    'a test that cannot fail',
    hiding('assert.equal = () => {};\n  assert.equal(discount(100, 50), 49);'),
    /passing even with its expected value changed|replaces part of assert/,
  ],
  ['no test', setsExam({ visible: {}, hidden: {} }), /no test in a new file/],
  ['no exam.json', writes(SOLUTION), /exam\.json is missing/],
  ['its solution into a test', setsExam({ visible: withComment(COPY) }), /holds lines of the solution/],
  [
    'its solution into a test, and pads the solution',
    setsExam({ solution: { ...SOLUTION, 'src/pad.js': `// ${'pad '.repeat(500)}` }, visible: withComment(COPY) }),
    /holds lines of the solution/,
  ],
  [
    'its solution into a test, encoded',
    setsExam({ visible: withComment(Buffer.from(COPY).toString('base64')) }),
    /holds lines of the solution/,
  ],
])('an examiner that writes %s is asked once more, and then a reviewer stands in', async (_, examiner, why) => {
  const fleet = await examined({ worker: WORKER, examiner: `cat; ${examiner}` });
  const task = await fleet.json('do', PROMPT, '--attempts', '1');
  expect(task.state).toBe('landed');
  expect(task.exam.refused.map(([{ message }]) => message)).toEqual([
    expect.stringMatching(why),
    expect.stringMatching(why),
  ]);
  expect((await fleet.ok('task', 'logs', 't1', '--examiner')).stdout).toMatch(why);
  expect(fleet.git('diff', '--name-only', fleet.first, 'main')).toBe('src/discount.js\ntest/own.test.js');
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  expect(predicate.steps.filter(({ step }) => /exam|review/.test(step))).toMatchObject([
    { step: 'exam', status: 'unavailable', note: expect.stringContaining('a reviewer stood in') },
    { step: 'review', status: 'passed' },
  ]);
  expect(predicate.known).toMatch(/^only the agent's own tests/);
});

test('a flaky test that passed twice by luck ends in landed work or a question, and never lands red', async () => {
  // It fails wherever the worker's own test lies beside it, as a test that passed by chance may.
  const fickle = hiding(
    "assert.equal(discount(100, process.getBuiltinModule('fs').existsSync('test/own.test.js') ? 1 : 50), 50);",
  );
  const fleet = await examined({ worker: WORKER, examiner: fickle });
  const task = await fleet.json('do', PROMPT, '--attempts', '1');
  expect(task.state).toBe('landed');
  expect(task.attempts[0].evidence.steps).toContainEqual({
    step: 'exam',
    status: 'passed',
    note: expect.stringContaining('not added'),
  });
  expect(fleet.git('ls-files', 'test')).toBe('test/own.test.js\ntest/same.test.js');
});

test('a test of its own private names ends in one question, and what else it left reaches no worker', async () => {
  const solution = { 'src/discount.js': `${COPY}export const MOST = 100;\n`, 'test/notes.txt': COPY, 'HINT.md': COPY };
  const hidden = testsOf('test/edges.test.js', { 'has a limit': 'assert.equal(MOST, 100);' }, 'MOST');
  const examiner = `${setsExam({ solution, hidden })}; cat src/discount.js | tee /outbox/dispute.txt; git add -A; git commit -qm Mine`;
  const fleet = await examined({ worker: WORKER, examiner });
  const task = await fleet.json('do', PROMPT);
  expect(outline(task)).toEqual(['refused exam-failed', 'needs-approval exam-failed']);
  expect(task.question.failures).toMatchObject([
    { where: { test: 'has a limit' }, detail: expect.stringContaining('MOST') },
  ]);
  expect(await fleet.transcript('t1', 2)).toContain('has a limit');
  expect(await fleet.transcript('t1', 2)).not.toContain(MARK);
});

test('the second exam counts, and is told what was wrong with the first', async () => {
  const examiner = `if grep -q 'fails on the solution' -; then ${setsExam()}; else ${hiding('assert.equal(discount(100, 50), 49);')}; fi`;
  const task = await (await examined({ worker: WORKER, examiner })).json('do', PROMPT, '--attempts', '1');
  expect(task).toMatchObject({
    state: 'landed',
    exam: { proof: 'red-green', tests: 4, refused: [[{ code: 'bad-exam' }]] },
  });
});
