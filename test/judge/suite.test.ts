import { expect, test } from 'vitest';
import { runSuite } from '../../src/judge/suite.ts';
import { storeFolder } from '../../src/kernel/tree.ts';
import { DEFAULT_LIMITS } from '../../src/sandbox/grant.ts';
import { jsLib, NODE, NODE_TASK, openCourt } from './support.ts';

test('a suite of stored files takes two runs, and refuses an early exit, a forgery and having no tests', async () => {
  const court = await openCourt(NODE);
  let folders = 0;
  const run = (lib, tests = NODE_TASK) => {
    const folder = court.rig.folder(`suite-${folders++}`, {
      'package.json': NODE['package.json'],
      'lib.js': lib,
      ...tests,
    });
    const tree = { files: storeFolder(court.context.project.store, folder) };
    const suite = { command: ['node', '--test', 'test/'], tree, tests: Object.keys(tests), limits: DEFAULT_LIMITS };
    return runSuite({ ...suite, audience: 'person' }, court.context);
  };
  expect(await run(jsLib('x * 2'))).toMatchObject({
    reasons: [],
    check: { passed: 2 },
    tripwire: { status: 'passed' },
  });
  expect(court.started).toHaveLength(2);

  const refusedFor = (code) => ({
    reasons: expect.arrayContaining([expect.objectContaining({ code, audience: 'person' })]),
  });
  expect(await run(jsLib())).toMatchObject(refusedFor('test-failed'));
  expect(await run('process.exit(0);')).toMatchObject(refusedFor('test-not-run'));
  expect(await run(`import assert from 'node:assert/strict';\nassert.equal = () => {};\n${jsLib()}`)).toMatchObject(
    refusedFor('forged-result'),
  );
  expect(await run(jsLib(), { 'test/helper.js': '' })).toMatchObject(refusedFor('no-tests'));
});
