// What a release stored must open whole in every later one. Never regenerate a fixture: add one for each new format.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Rig, ROOT } from '../support/rig.ts';

const FIXTURE = join(ROOT, 'test/fixtures/format-1');

test.each([
  ['as it was stored', []],
  ['rebuilt from its log', [['log', 'rebuild']]],
])('a project in format 1 opens whole, %s', async (_, first) => {
  const rig = new Rig();
  rig.git('init', '-q', '-b', 'empty');
  rig.git('fetch', '-q', join(FIXTURE, 'repository.bundle'), 'refs/*:refs/*');
  rig.git('switch', '-q', 'main');
  cpSync(join(FIXTURE, 'state'), join(rig.dir, '.git/assay'), { recursive: true });
  for (const args of first) await rig.ok(...args);

  expect(await rig.json('log', 'verify')).toMatchObject({ valid: true, anchored: true });
  await rig.ok('log', 'verify', join(FIXTURE, 'log.jsonl'));
  const refused = await rig.json('task', 'show', 'refused');
  expect(refused).toMatchObject({
    state: 'failed',
    attempts: [{ claim: 'All tests pass.', reasons: [{ code: 'heldout-failed' }] }],
  });
  expect((await rig.ok('task', 'diff', 'refused')).stdout).toContain('(n) => 6');
  expect((await rig.ok('task', 'logs', 'landed')).stdout).toContain('Done.');
  const { commit } = await rig.json('task', 'show', 'landed');
  expect((await rig.json('receipt', 'verify', commit)).predicate).toMatchObject({
    task: 'landed',
    heldout: { passed: 1 },
  });
  await rig.ok('receipt', 'verify', 'sum.as');
  await rig.ok('receipt', 'verify', 'output.ae.json');
  expect((await rig.ok('module', 'call', 'greeter.greet', '{"name":"you"}')).stdout).toContain('you');
});
