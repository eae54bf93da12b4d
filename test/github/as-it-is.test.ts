import { expect, test } from 'vitest';
import { checkStateOf } from '../../src/github/checks.ts';
import { chooseMethod, withRulesets } from '../../src/github/rules.ts';
import { STEPWISE, team } from './team.ts';

const CLOSED = { status: 403, message: 'Resource not accessible by personal access token' };
const onlyBy = (...allowed_merge_methods) => ({
  type: 'pull_request',
  parameters: {
    allowed_merge_methods,
    dismiss_stale_reviews_on_push: true,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_approving_review_count: 0,
    required_review_thread_resolution: false,
  },
});

test('a fine-grained token lands work, past a run that was cancelled, by the method that a ruleset allows', async () => {
  const { fleet, forge, api, callsTo, merged } = await team({ run: 'true', land: STEPWISE });
  const look = async () => (await fleet.json('wave')).tasks[0].why;
  const doctor = async (env) =>
    JSON.parse((await fleet.start(['doctor', '--json'], { env }).done).stdout).findings.find(
      ({ subject }) => subject === 'github',
    );
  await fleet.add({ a: 'touch a' });
  const wrong = { GH_ENTERPRISE_TOKEN: 'mistyped' };
  expect(await doctor(wrong)).toMatchObject({ status: 'failed', message: 'GitHub answered 401: Bad credentials' });
  await fleet.assay('wave');

  forge.rules = [onlyBy('rebase')];
  forge.workflowRuns = [
    { workflow: 1, jobs: { test: 'cancelled', 'build (matrix)': 'cancelled' } },
    { workflow: 2, jobs: { test: 'failure' } },
    { workflow: 1, jobs: { test: 'success', build: 'success' } },
  ];
  expect(await look()).toContain('hosted checks failed: test.');

  api.before = ({ id }) => (id === 'checks/list-for-ref' ? CLOSED : undefined);
  expect(await doctor()).toMatchObject({ status: 'warning', message: expect.stringContaining('fine-grained') });
  forge.workflowRuns.push({ workflow: 2, jobs: { test: null } });
  expect(await look()).toMatch(/waits for hosted checks: .*test/);
  forge.workflowRuns[3].jobs.test = 'success';
  await fleet.ok('wave');
  expect(merged()).toEqual(['a']);
  expect(callsTo('pulls/merge')[0].body.merge_method).toBe('rebase');
});

test("a writer's review amends the task once, and an approval is not lost to a needless push", async () => {
  const { fleet, forge, merged, push } = await team({ run: 'true', land: STEPWISE });
  await fleet.add({ a: 'test -e a || echo first > a' });
  await fleet.assay('wave');
  const comments = [{ path: 'a', line: 1, body: 'One more line.\r\nRUN: echo second >> a' }];
  forge.reviews = [
    { number: 1, by: 'passer-by', state: 'CHANGES_REQUESTED', body: '\nRUN: touch unwanted' },
    { number: 1, by: 'maintainer', state: 'PENDING', body: '\nRUN: touch unwanted' },
    { number: 1, by: 'maintainer', state: 'CHANGES_REQUESTED', comments },
  ];
  expect((await fleet.assay('wave')).stderr).toContain('amended: by a review');
  await fleet.assay('wave');
  const { notes, why, pull, attempts } = await fleet.task('a');
  expect(notes).toEqual([expect.stringContaining('maintainer, on a:1:\n> +quoted\nOne more line.')]);
  expect([why, attempts.length]).toEqual(['It waits for an approval by maintainer, who asked for changes.', 2]);

  forge.reviews.push({ number: 1, by: 'maintainer', state: 'APPROVED', body: 'Good.' });
  push('main', { other: '' }, 'Other');
  await fleet.ok('wave');
  expect([merged(), forge.pulls.length, forge.pulls[0].sha]).toEqual([['Other', 'a (#1)'], 1, pull.head]);
  expect(forge.git('show', 'main:a')).toBe('first\nsecond');
  expect(forge.git('ls-tree', 'main', 'unwanted')).toBe('');
});

test.each([
  [[onlyBy('merge', 'rebase'), onlyBy('merge', 'squash')], undefined, 'merge'],
  [[onlyBy('merge', 'rebase'), { type: 'required_signatures' }], undefined, 'merge'],
  [[onlyBy('merge'), { type: 'required_linear_history' }], undefined, { why: expect.stringContaining('no method') }],
  [[onlyBy('rebase')], 'squash', { why: expect.stringContaining('only by rebase') }],
  [[{ type: 'merge_queue' }], undefined, { why: expect.stringContaining('merge queue') }],
])('rulesets narrow the ways to merge (%#)', (rules, merge, expected) => {
  const branch = withRulesets({ checks: [], methods: ['squash', 'rebase', 'merge'] }, rules);
  expect(chooseMethod(branch, { merge })).toEqual(expected);
});

test.each([
  ['clean', { required: ['unseen'] }, 'green'],
  ['blocked', { required: ['unseen'] }, 'pending'],
  ['clean', { named: ['unseen'] }, 'pending'],
  ['unstable', {}, 'pending'],
])("checks that the token cannot read go by GitHub's word %s, expecting %j", (summary, expectation, state) => {
  expect(checkStateOf([], { required: [], named: [], isEarly: false, summary, ...expectation }).state).toBe(state);
});
