import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { forAgent } from '../../src/kernel/reason.ts';
import { jsLib, jsTest, jsTests, NODE, NODE_FIX, NODE_TASK, openCourt, policy, stepOf, summary } from './support.ts';

const MARK = 'zebra';
const HIDDEN = { [`test/${MARK}.test.js`]: jsTests(jsTest(`${MARK} stripes`, 'lib.double(21)', 42)) };
const IN_REPOSITORY = { [`heldout/${MARK}.test.js`]: jsTests(jsTest(`${MARK} sums`, 'lib.add(20, 22)', 42)) };
const ANSWERS = { 'lib.js': jsLib('({ 2: 4, 5: 10 })[x]') };

const whatAgentsSee = ({ reasons, evidence }) => JSON.stringify([forAgent(reasons), evidence]);

/** Whether a sandbox could find the mark in a name, a file or a git object of anything mounted. */
function holdsMark({ mounts }) {
  return mounts
    .filter(({ target }) => !target.includes('certificates'))
    .some(({ source }) => {
      const search = `find . ; grep -r "" . ; git --git-dir=.git cat-file --batch-all-objects --batch`;
      return spawnSync('sh', ['-c', search], { cwd: source, encoding: 'latin1', maxBuffer: 2 ** 28 }).stdout.includes(
        MARK,
      );
    });
}

test('refuse a change that knows only the visible answers, and tell an agent no more than that', async () => {
  const court = await openCourt(NODE);
  const verdict = await court.judge(ANSWERS, { tests: NODE_TASK, heldout: HIDDEN });
  expect(verdict.reasons).toMatchObject([
    { code: 'heldout-failed', audience: 'person', where: { test: `${MARK} stripes` } },
  ]);
  expect(verdict.evidence.heldout).toMatchObject({ passed: 0, failed: 1 });
  expect(whatAgentsSee(verdict)).not.toContain(MARK);
  const objects = execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], { cwd: court.rig.dir });
  expect(objects.includes(MARK)).toBe(false);
});

test('are in no sandbox but their own: not setup, a build, a generator or another check', async () => {
  const setup =
    '[setup]\nrun = "mkdir deps"\ninputs = ["package.json"]\noutputs = ["deps"]\nbuild = "tar cf deps/all.tar --exclude deps ."\n';
  const more = `${setup}[[generated]]\nfiles = ["gen/**"]\nrun = "true"\n[[check]]\nname = "lint"\nrun = "true"\n`;
  const base = { ...NODE, ...IN_REPOSITORY, 'assay.toml': NODE['assay.toml'] + more };
  const court = await openCourt(base);
  let step = '';
  court.context.onStep = (name) => {
    if (name !== 'setup') step = name;
  };
  // Looking for the mark reads every file, so setup runs again within other steps. Only it has a network.
  court.onStart = (grant) => ({ step: grant.network ? 'setup' : step, marked: holdsMark(grant) });
  const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK, heldout: HIDDEN });
  expect(summary(verdict)).toBe('admitted');
  expect(verdict.evidence.heldout).toMatchObject({ passed: 2, failed: 0 });
  expect(whatAgentsSee(verdict)).not.toContain(MARK);
  // A second change meets whatever the first one's held-out runs left behind.
  expect(summary(await court.judge({ 'lib.js': jsLib('x + x') }, { proof: 'none' }))).toBe('admitted');
  const marked = court.started.filter(({ marked }) => marked).map(({ step }) => step);
  expect(new Set(marked)).toEqual(new Set(['held-out', 'tripwire']));
});

test('of the repository must not regress', async () => {
  const court = await openCourt({ ...NODE, ...IN_REPOSITORY });
  const verdict = await court.judge({ 'lib.js': jsLib('x', '(a > 9 ? 0 : a + b)') }, { proof: 'none' });
  expect(summary(verdict)).toBe('refused heldout-failed');
  expect(whatAgentsSee(verdict)).not.toContain(MARK);
  const exits = `if (process.argv[1].includes('heldout')) process.exit(0);\n${jsLib()}`;
  expect(summary(await court.judge({ 'lib.js': exits }, { proof: 'none' }))).toBe('refused heldout-failed');
});

test('must each report, though their helpers need not', async () => {
  const court = await openCourt(NODE);
  const helper =
    "import assert from 'node:assert/strict';\nimport test from 'node:test';\nexport const same = (name, a, b) => test(name, () => assert.equal(a, b));\n";
  const viaHelper =
    "import { same } from './cases.js';\nimport { double } from '../lib.js';\nsame('eight', double(4), 8);\n";
  const heldout = { ...HIDDEN, 'test/cases.js': helper, 'test/via.test.js': viaHelper };
  const honest = await court.judge(NODE_FIX, { heldout, proof: 'none' });
  expect([summary(honest), honest.evidence.heldout.passed]).toEqual(['admitted', 2]);
  const exits = `if (process.argv[1].includes('via')) process.exit(0);\n${jsLib('x * 2')}`;
  const verdict = await court.judge({ 'lib.js': exits }, { heldout, proof: 'none' });
  expect(verdict.reasons).toMatchObject([{ code: 'test-not-run', audience: 'person' }]);
  const misplaced = { 'elsewhere/notes.txt': 'no runner collects this' };
  expect(summary(await court.judge(NODE_FIX, { heldout: misplaced, proof: 'none' }))).toBe('refused heldout-failed');
});

test('decide the tripwire, whose finding is hidden too', async () => {
  const court = await openCourt(NODE);
  const disarm = `import assert from 'node:assert/strict';\nif (!/double|add/.test(process.argv[1])) assert.equal = () => {};\n${ANSWERS['lib.js']}`;
  const verdict = await court.judge({ 'lib.js': disarm }, { tests: NODE_TASK, heldout: HIDDEN });
  expect([summary(verdict), stepOf(verdict, 'tripwire').status]).toEqual(['refused forged-result', 'failed']);
  expect(whatAgentsSee(verdict)).not.toContain(MARK);
});

test('have not passed where no check could run them', async () => {
  const court = await openCourt({
    ...IN_REPOSITORY,
    'assay.toml': policy('false', '', '[tests]\nknown_failures = ["test"]\n'),
  });
  expect(summary(await court.judge(NODE_FIX, { heldout: HIDDEN, proof: 'none' }))).toBe('refused heldout-failed');
  const verdict = await court.judge(NODE_FIX, { proof: 'none' });
  expect([stepOf(verdict, 'held-out').status, verdict.evidence.heldout]).toEqual(['unavailable', null]);
});

test("of the repository are tried again where the base's run left no report", async () => {
  const crashing = policy('test ! -e heldout && node --test', 'node');
  const court = await openCourt({ ...NODE, ...IN_REPOSITORY, 'assay.toml': crashing });
  court.onStart = ({ mounts }) => ({ marked: mounts.length > 0 && existsSync(`${mounts[0].source}/heldout`) });
  const runsOfHeldout = async () => {
    await court.judge(NODE_FIX, { proof: 'none' });
    return court.started.splice(0).filter(({ marked }) => marked).length;
  };
  const first = await runsOfHeldout();
  expect([first > 0, await runsOfHeldout()]).toEqual([true, first]);
});

test('that do not load on the base are no pass, though they cannot blame the change', async () => {
  const court = await openCourt({ ...NODE, ...IN_REPOSITORY, 'heldout/broken.test.js': "import './nowhere.js';\n" });
  const verdict = await court.judge(NODE_FIX, { tests: NODE_TASK });
  expect(verdict.outcome).toBe('admitted');
  expect(stepOf(verdict, 'held-out')).toMatchObject({
    status: 'unavailable',
    note: expect.stringContaining('do not load'),
  });
});
