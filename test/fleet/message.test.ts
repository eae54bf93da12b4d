import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { messageFor } from '../../src/queue/message.ts';
import { Fleet, put, script } from '../support/fleet.ts';

const TASK = { id: 't1', prompt: 'make it so\n\nand soon' };
const trailersOf = (input) => execFileSync('git', ['interpret-trailers', '--parse'], { input, encoding: 'utf8' });

test("lands the agent's message, having shown it people's recent subjects and none about held-out tests", async () => {
  const fleet = await Fleet.cheap();
  fleet.commit({ 'a.txt': '' }, 'feat(core): add a');
  fleet.commit({ 'heldout/b.test.js': '' }, 'test: the answer is 42');
  const message = '\ufefffeat(core): add b\r\n\r\nIt was missing.\r\n\r\nAssay-Task: t9\r\n';
  const run = `cat /tmp/brief; touch b.txt; ${put('/outbox/commit.txt', message)}`;
  await fleet.ok('do', script(run), '--proof', 'unchanged');
  expect(fleet.git('log', '-1', '--format=%B')).toBe('feat(core): add b\n\nIt was missing.\n\nAssay-Task: t1');
  const brief = await fleet.transcript('t1');
  expect(brief).toContain('- feat(core): add a');
  expect(brief).not.toContain('the answer is 42');
});

test.each([
  'Assay-Task: t9',
  ' assay-task : t9',
  'Assay\u200b-Task: t9',
  'x\rAssay-Task: t9',
  'Signed-off-by: Test <test@example.invalid>',
  'Co-authored-by: Test <test@example.invalid>',
  'This reverts commit 0123456789abcdef.',
  '---',
  '# ------------------------ >8 ------------------------',
  'diff --git a/x b/x',
  '[skip ci] [[no ci]] fixes #12',
  'skip-checks: true',
])('a proposed message orders nothing by %j', (line) => {
  const message = messageFor(TASK, `Add b\n\n${line}\n`);
  expect(trailersOf(message)).toBe('Assay-Task: t1\n');
  expect(message).toMatch(/^Add b\n/);
  expect(message).not.toMatch(/t9|-by:|reverts|diff|\[|fixes #|skip-checks/);
});

test('keeps an ordinary message whole, and takes the prompt where none is usable', () => {
  const usual = '[parser] Read a@b.invalid\n\n- one\n  two\n\nBREAKING CHANGE: `@scope/x` is gone';
  expect(messageFor(TASK, usual)).toBe(`${usual}\n\nAssay-Task: t1\n`);
  for (const proposed of [undefined, ' \n', '```', 'x'.repeat(101), 'fixup! Start', 'Assay-Task: t9'])
    expect(messageFor(TASK, proposed)).toBe('make it so\n\nand soon\n\nAssay-Task: t1\n');
  expect(messageFor({ id: 't1', prompt: 'Do\n\nAssay-Task: t9' })).toBe('Do\n\nAssay-Task: t1\n');
  const orders = 'Drop [skip ci]\n\nThis reverts commit 0123456789abcdef.\n---\nFixes #3';
  expect(messageFor({ id: 't1', prompt: orders })).toBe('Drop skip ci\n\nFixes #3\n\nAssay-Task: t1\n');
  expect(messageFor({ ...TASK, issue: 7 }, 'Ask @all')).toBe('Ask `@all`\n\nCloses #7\n\nAssay-Task: t1\n');
});
