import { expect, test } from 'vitest';
import { timeFrom } from '../../src/util/when.ts';
import { Fleet, policy, script } from '../support/fleet.ts';
import { until } from '../support/rig.ts';

const ids = (tasks) => tasks.map(({ id }) => id);

test('a night of tasks: chosen by id, reported, edited, and answered several at a time', async () => {
  const fleet = await Fleet.cheap({ run: 'test ! -e bad' });
  await fleet.add({
    done: { run: ':', prompt: script('touch done', '![x](https://a.invalid) <b>') },
    broke: { run: 'touch bad', attempts: 1 },
    asks: 'echo 1 > .envrc',
    too: 'echo 1 > .mcp.json',
    first: 'touch first',
    next: { run: 'touch next', after: 'first' },
  });
  await fleet.assay('wave', 'done', 'broke', 'asks', 'too');
  expect(ids((await fleet.json('task', 'list', '--state', 'queued,failed')).tasks)).toEqual(['broke', 'first', 'next']);
  expect((await fleet.assay('task', 'list', '--state', 'faild')).stderr).toContain('failed');
  expect((await fleet.task('next')).waitsFor).toEqual({ on: 'task', why: expect.stringContaining('first (queued)') });

  expect((await fleet.assay('task', 'cancel', 'next', 'frist')).code).toBe(2);
  const cancelled = await fleet.assay('task', 'cancel', 'done', 'first', '--json');
  expect([cancelled.code, JSON.parse(cancelled.stdout)]).toMatchObject([
    1,
    { tasks: [{ id: 'first' }], errors: [{ id: 'done' }] },
  ]);
  expect(ids((await fleet.json('status')).needsPerson)).toContain('next');

  const report = await fleet.json('report');
  expect(report).toMatchObject({
    landed: [{ id: 'done', known: "only the checks' exit codes", commit: fleet.git('rev-parse', 'main') }],
    failed: [{ id: 'broke', why: 'Its one attempt was refused.', reasons: [{ code: 'check-failed' }] }],
    cancelled: [{ id: 'first' }],
    spent: { usd: 0 },
  });
  expect(report.waiting.map(({ id, on }) => `${id} ${on}`).sort()).toEqual([
    'asks person',
    'next person',
    'too person',
  ]);
  const { stdout } = await fleet.ok('report', '--since', 'yesterday');
  expect(stdout).toContain('- `done` !\\[x\\](https\\://a.invalid) \\<b\\>');
  expect(stdout).toMatch(/## Waiting for you\n\n.*which was cancelled.*protected-path: \.envrc.*## Failed/s);
  expect(await fleet.json('report', '--since', report.until)).toMatchObject({
    landed: [],
    failed: [],
    waiting: { length: 3 },
  });

  expect((await fleet.json('task', 'edit', 'first', '--after', 'next')).error.message).toContain('wait for each other');
  expect((await fleet.json('task', 'edit', 'asks', 'other')).error.code).toBe('wrong-state');
  await fleet.ok('task', 'edit', 'next', script('touch edited', 'edited'), '--clear', 'after', '--priority', '2');
  expect((await fleet.task('next')).options).toMatchObject({ after: [], priority: 2, proof: 'unchanged' });
  expect(await fleet.json('task', 'approve', 'asks', 'too')).toMatchObject({
    tasks: [{ state: 'landed' }, { state: 'landed' }],
  });
  expect(ids((await fleet.json('task', 'retry', 'broke', 'first')).tasks)).toEqual(['broke', 'first']);
  await fleet.ok('wave', 'next');
  expect(fleet.landed().at(-1)).toBe('edited');
});

test('a mistyped agent is refused when it is added, and no one task ends a wave', async () => {
  const agents = '[agents.absent]\ncommand = ["no-such-program"]\n[agents.crashes]\ncommand = ["false"]\n';
  const fleet = await Fleet.cheap({ top: 'reviewer = "crashes"', more: `${agents}[agents.old]\ncommand = ["true"]` });
  expect((await fleet.json('task', 'add', 'x', '--agent', 'pupet')).error).toMatchObject({
    hint: 'Did you mean "puppet"?',
  });
  await fleet.add({
    old: { run: ':', agent: 'old' },
    absent: { run: ':', agent: 'absent' },
    errs: { run: 'touch e', review: true },
  });
  fleet.commit({ 'assay.toml': policy({ check: 'run = "true"', top: 'reviewer = "crashes"', more: agents }) });

  const wave = fleet.start(['wave', '--watch']);
  const errors = () => wave.output.stderr.match(/^errs error/gm)?.length;
  await until(() => errors() >= 3 || wave.child.exitCode !== null);
  await fleet.add({ later: 'touch later' });
  await until(() => fleet.landed().includes('later') || wave.child.exitCode !== null);
  wave.child.kill('SIGINT');
  expect((await wave.done).code).toBe(0);
  expect(await fleet.states()).toEqual({ old: 'failed', absent: 'queued', errs: 'queued', later: 'landed' });
});

test('reads a time as people type one, and refuses any other', () => {
  const now = new Date(2026, 4, 17, 9, 30);
  const cases = {
    '90m': new Date(2026, 4, 17, 8, 0),
    ' 2 Hours ago': new Date(2026, 4, 17, 7, 30),
    yesterday: new Date(2026, 4, 16),
    '2026-05-01': new Date(2026, 4, 1),
    '2026-05-16 18:00': new Date(2026, 4, 16, 18),
    '2026-05-01T18:00:00+02:00': new Date('2026-05-01T16:00:00Z'),
  };
  for (const [text, time] of Object.entries(cases)) expect(timeFrom(text, now)).toEqual(time);
  for (const text of ['', '12', '3 months', '2026-02-30', '2026-05-01 25:00', '2026-05-18'])
    expect(() => timeFrom(text, now)).toThrow('is not a time in the past');
});
