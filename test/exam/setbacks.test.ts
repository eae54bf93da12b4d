// What follows when an examined task does not go straight through.
import { expect, test } from 'vitest';
import { examined, HALF_DONE, outline, PROMPT, RIGHT, setsExam, testsOf, VISIBLE, writes } from './support.ts';

const DISPUTE = "echo 'Nobody gives 101 percent.' > /outbox/dispute.txt";
const secondTime = (then) => `if test -e test/discount.test.js; then ${then}; else ${writes(HALF_DONE)}; fi`;

test('a worker that disputes a test and changes nothing stands by its last attempt', async () => {
  const fleet = await examined({ worker: secondTime(DISPUTE) });
  const task = await fleet.json('do', PROMPT);
  expect(outline(task)).toEqual(['refused exam-failed', 'needs-approval exam-failed']);
  expect(task.question.worker).toBe('Nobody gives 101 percent.');
  await fleet.ok('task', 'approve', 't1');
  expect(fleet.read('src/discount.js')).toBe(HALF_DONE['src/discount.js']);
});

test('work that was bent to fit a disputed test waits for a person, and hidden data stays out of its lane', async () => {
  const reads = (name) =>
    `assert.equal(discount(400, 25), Number(process.getBuiltinModule('fs').readFileSync('test/data/${name}.txt')));`;
  const visible = { ...testsOf('test/discount.test.js', { quarter: reads('open') }), 'test/data/open.txt': '300' };
  const hidden = {
    ...testsOf('test/edges.test.js', { limit: 'assert.throws(() => discount(500, 101), RangeError);' }),
    ...testsOf('test/more.test.js', { again: reads('answers') }),
    'test/data/answers.txt': '300',
  };
  const fleet = await examined({
    worker: secondTime(`ls test/data; ${writes(RIGHT)}; ${DISPUTE}`),
    examiner: setsExam({ visible, hidden }),
  });
  const task = await fleet.json('do', PROMPT);
  expect(outline(task)).toEqual(['refused exam-failed', 'needs-approval exam-disputed']);
  expect(task.attempts[1].reasons[0].detail).toBe('Nobody gives 101 percent.');
  const seen = await fleet.transcript('t1', 2);
  expect(seen).toContain('open.txt');
  expect(seen).not.toContain('answers.txt');
});

test('a reviewer that stands in for an exam and gives no answer leaves a question', async () => {
  const fleet = await examined({ worker: writes({ ...RIGHT, ...VISIBLE }), examiner: 'true', reviewer: 'exit 1' });
  expect(outline(await fleet.json('do', PROMPT, '--attempts', '1'))).toEqual(['needs-approval review-failed']);
});

test('the merge queue tells the next lane nothing of the hidden tests that failed there', async () => {
  const rate = (value) => ({ 'src/rate.js': `export const RATE = ${value};\n` });
  const hidden = testsOf('test/edges.test.js', {
    'keeps the rate': "return import('../src/rate.js').then(({ RATE }) => assert.equal(RATE, 7));",
  });
  const fleet = await examined({
    files: rate(7),
    worker: writes({ ...RIGHT, '.github/workflows/ci.yml': 'on: push\n' }),
    examiner: setsExam({ hidden }),
  });
  expect((await fleet.json('do', PROMPT, '--attempts', '1')).state).toBe('needs-approval');
  fleet.commit(rate(8));
  await fleet.assay('task', 'approve', 't1');
  expect((await fleet.task('t1')).attempts[0].returned).toEqual([
    expect.objectContaining({ message: "Some of the exam's hidden tests fail on the present target." }),
  ]);
});
