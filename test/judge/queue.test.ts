import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { judgeBatch } from '../../src/judge/batch.ts';
import { judgeSpec } from '../../src/judge/exam/check.ts';
import { regenerate } from '../../src/judge/generated.ts';
import { judge } from '../../src/judge/judge.ts';
import { jsLib, jsTest, jsTests, NODE, NODE_FIX, NODE_TASK, openCourt, policy, summary } from './support.ts';

const suiteRuns = (court) => court.started.filter(({ command }) => command === 'node --test').length;

describe('a batch', () => {
  const batchOf = async (court, changes, submissions = [], waived = []) =>
    summary(await judgeBatch({ base: court.base, tip: court.treeWith(changes), submissions, waived }, court.context));

  test('of one judged tree runs nothing, and nor does the next baseline', async () => {
    const court = await openCourt(NODE);
    const heldout = { 'test/far.test.js': jsTests(jsTest('far', 'lib.double(21)', 42)) };
    const submission = court.submission(NODE_FIX, { tests: NODE_TASK, heldout });
    expect(summary(await judge(submission, court.context))).toBe('admitted');
    const before = suiteRuns(court);
    expect(await batchOf(court, { ...NODE_FIX, ...NODE_TASK }, [submission])).toBe('admitted');
    expect((await checkBaseline(court.rig.git('rev-parse', 'HEAD'), court.context)).checks).toMatchObject([
      { passed: 4 },
    ]);
    expect(suiteRuns(court)).toBe(before);
  });

  test('is refused where changes break each other’s visible or held-out tests', async () => {
    const court = await openCourt(NODE);
    const visible = court.submission(NODE_FIX, { tests: NODE_TASK });
    expect(await batchOf(court, NODE_TASK, [visible])).toBe('refused test-failed');
    expect(
      await batchOf(
        court,
        { ...NODE_TASK, 'lib.js': `if (process.argv[1].includes('double')) process.exit(0);\n${jsLib()}` },
        [visible],
      ),
    ).toBe('refused test-not-run');
    const hidden = court.submission(NODE_FIX, { heldout: NODE_TASK });
    expect(await batchOf(court, { 'lib.js': jsLib('4') }, [hidden])).toBe('refused heldout-failed');
  });

  test('may lose only the tests that were moved or approved', async () => {
    const court = await openCourt({ ...NODE, 'test/other.test.js': jsTests(jsTest('other', 1, 1)) });
    const removal = { 'test/add.test.js': null };
    expect(await batchOf(court, removal)).toBe('refused test-gone');
    expect(await batchOf(court, removal, [], [{ code: 'test-edited', where: { file: 'test/add.test.js' } }])).toBe(
      'admitted',
    );
    expect(await batchOf(court, { ...removal, 'test/sum.test.js': NODE['test/add.test.js'] })).toBe('admitted');
  });
});

test('a specification is only tests, and they must fail', async () => {
  const court = await openCourt(NODE);
  const specify = async (changes) => summary(await judgeSpec(court.submission(changes), court.context));
  expect(await specify(NODE_TASK)).toBe('admitted');
  expect(
    await specify({ 'test/new.test.js': jsTests(jsTest('triples', 'triple(1)', 3)).replace('* as lib', '{ triple }') }),
  ).toBe('admitted');
  expect(await specify({ ...NODE_TASK, ...NODE_FIX })).toBe('refused spec-not-tests');
  expect(await specify({ 'test/new.test.js': jsTests(jsTest('adds more', 'lib.add(2, 2)', 4)) })).toBe(
    'refused spec-not-red',
  );
});

test('generated files must be what the generator makes, and can be made again', async () => {
  const generator = '[[generated]]\nfiles = ["gen/**"]\nrun = "tr a-z A-Z < words.txt > gen/loud.txt"\n';
  const court = await openCourt({
    'assay.toml': policy('true', '', generator),
    'words.txt': 'one\n',
    'gen/loud.txt': 'ONE\n',
  });
  const verdictOn = async (changes) => summary(await court.judge(changes, { proof: 'none' }));
  expect(await verdictOn({ 'words.txt': 'two\n', 'gen/loud.txt': 'TWO\n' })).toBe('admitted');
  expect(await verdictOn({ 'words.txt': 'two\n' })).toBe('refused generated-differs');
  expect(await verdictOn({ 'gen/loud.txt': 'BY HAND\n' })).toBe('refused generated-differs');
  expect(await verdictOn({ 'gen/extra.txt': 'BY HAND\n' })).toBe('refused generated-differs');
  expect(await verdictOn({ 'words.txt': null })).toBe('refused generator-failed');
  const made = await regenerate(court.base, court.treeWith({ 'words.txt': 'three\n' }), court.context);
  expect(court.rig.git('show', `${made}:gen/loud.txt`)).toBe('THREE');
});
