import { expect, test } from 'vitest';
import { examined, HALF_DONE, outline, PROMPT, RIGHT, writes } from '../exam/support.ts';
import { jsLib, jsTest, jsTests, NODE, NODE_FIX, NODE_TASK, openCourt, policy, stepOf, summary } from './support.ts';

const FAR = Object.fromEntries(
  [...'abcdefgh'].map((name) => [
    `test/${name}.test.js`,
    `import test from 'node:test';\ntest('${name}', () => {});\n`,
  ]),
);
const STOPPED = 'a test near the change failed, so the rest did not run';

test.concurrent('a slow suite is not run where a near test fails, unless that test needs a file that was left out', async () => {
  // Only the base is slow.
  const run = '[ ! -e test/a.test.js ] || ! grep -q "=> x;" lib.js || sleep 5; node --test';
  const borrows = `import { existsSync } from 'node:fs';\n${jsTests(jsTest('adds', 'lib.add(1, 2)', 3))}assert.ok(existsSync('test/a.test.js'));\n`;
  const [plain, needy] = await Promise.all(
    [{}, { 'test/add.test.js': borrows }].map((files) =>
      openCourt({ ...NODE, ...FAR, 'assay.toml': policy(run, 'node'), ...files }),
    ),
  );
  const [broken, right] = await Promise.all([
    plain.judge({ 'lib.js': jsLib('x * 2', 'a - b') }, { tests: NODE_TASK }),
    needy.judge(NODE_FIX, { tests: NODE_TASK, proof: 'none' }),
  ]);
  expect([summary(broken), stepOf(broken, 'checks').note]).toEqual(['refused test-failed', STOPPED]);
  expect(broken.evidence.checks).toMatchObject([{ passed: 3, failed: 1 }]);
  expect(summary(right)).toBe('admitted');
  expect(right.evidence.checks).toMatchObject([{ passed: 11, failed: 0 }]);
});

test.concurrent('a first attempt that fails its exam is spared a slow suite, and one that a person may approve is not', async () => {
  const slowOnBase = '[ ! -e test/a.test.js ] || [ -e src/discount.js ] || [ -e test/discount.test.js ] || sleep 5';
  const fleet = await examined({
    worker: `if grep -qs RangeError test/*; then ${writes(RIGHT)}; else ${writes(HALF_DONE)}; fi`,
    check: `run = "${slowOnBase}; node --test"\nrunner = "node"`,
    files: FAR,
  });
  const checksOf = ({ attempts }) =>
    attempts.map(({ evidence }) => evidence.steps.find(({ step }) => step === 'checks').status);
  await fleet.assay('do', PROMPT, '--attempts', '1');
  const only = await fleet.task('t1');
  expect([outline(only), checksOf(only)]).toEqual([['needs-approval exam-failed'], ['passed']]);
  await fleet.ok('task', 'cancel', 't1');

  await fleet.ok('do', PROMPT);
  const mended = await fleet.task('t2');
  expect(outline(mended)).toEqual(['refused exam-failed', 'admitted']);
  expect(checksOf(mended)).toEqual(['skipped', 'passed']);
});
