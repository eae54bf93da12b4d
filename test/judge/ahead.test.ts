import { expect, test, vi } from 'vitest';
import { judgeBatch } from '../../src/judge/batch.ts';
import { judge } from '../../src/judge/judge.ts';
import { jsLib, jsTest, jsTests, NODE, openCourt, policy, summary } from './support.ts';

// The machine is said to be idle, whatever other tests are running.
vi.mock('node:os', async (original) => ({
  ...(await original()),
  availableParallelism: () => 2,
  cpus: () => [{ times: { idle: performance.now(), user: 0 } }],
}));

test("the merge queue's run is made beside the verdict's, and is of use only if it passed", async () => {
  const run = '[ ! -e test/add.test.js ] || sleep 2; node --test';
  const guard = "import { existsSync } from 'node:fs';\n";
  const court = await openCourt({
    ...NODE,
    'assay.toml': policy(run, 'node'),
    'test/alone.test.js': guard + jsTests(jsTest('alone', "existsSync('test/rival.test.js')", false)),
  });
  const inQueue = async (tests) => {
    // It has no mutant, which would take a whole run.
    const submission = court.submission(
      { 'lib.js': `${jsLib()}export { add as plus };\n`, ...tests },
      { mayDefer: false },
    );
    expect(summary(await judge(submission, court.context))).toBe('admitted');
    court.started.length = 0;
    const batch = { base: court.base, tip: submission.candidate, submissions: [submission], waived: [] };
    return [summary(await judgeBatch(batch, court.context)), court.started.some(({ command }) => command === run)];
  };
  const own = jsTests(jsTest('plus', 'lib.plus(1, 2)', 3));
  expect(await inQueue({ 'test/plus.test.js': own })).toEqual(['admitted', false]);
  expect(await inQueue({ 'test/rival.test.js': own })).toEqual(['refused test-failed', true]);
});
