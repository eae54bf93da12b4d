import { expect, test } from 'vitest';
import { Fleet, put, script, source, testOf } from '../support/fleet.ts';

const TESTS = put('test/double.test.js', testOf('double', 3, 6));
const CODE = put('src/double.js', source('double', 'n * 2'));

const staged = ({ spec = TESTS, impl = CODE, review = 'echo No objection' }) =>
  script(`case $(grep -m1 -o 'stage: [A-Z]*)' /tmp/brief) in *SPEC*) ${spec};; *IMPL*) ${impl};; *) ${review};; esac`);
const outline = (task) => task.attempts.map(({ stage, verdict }) => `${stage} ${verdict}`);
const codes = (task) => task.attempts.at(-1).reasons.map(({ code }) => code);

test('SPEC writes tests that fail, IMPL starts from that very tree, and a review comes before landing', async () => {
  const fleet = await Fleet.create();
  const task = await fleet.json(
    'do',
    staged({ review: 'touch x 2>/dev/null && echo "VETO: I could write"; true' }),
    '--stages',
    '--attempts',
    '1',
  );

  expect(outline(task)).toEqual(['spec admitted', 'impl admitted']);
  const { predicate } = await fleet.json('receipt', 'verify', 'HEAD');
  expect(predicate.proposed.spec).toBe(fleet.git('rev-parse', `${task.attempts[0].snapshot}^{tree}`));
  expect(predicate.steps.at(-1)).toEqual({ step: 'review', status: 'passed', note: 'by puppet' });
  expect(fleet.landed()).toHaveLength(1);
  expect(fleet.read('test/double.test.js')).toBe(testOf('double', 3, 6));
});

test.each([
  ['writes code too', `${TESTS}; ${CODE}`],
  ['writes a test that passes already', put('test/more.test.js', testOf('same', 2, 2))],
])('a SPEC lane that %s is refused', async (_, spec) => {
  const fleet = await Fleet.create();
  expect(outline(await fleet.json('do', staged({ spec }), '--stages', '--attempts', '1'))).toEqual(['spec refused']);
});

test("IMPL may not touch SPEC's tests, even with --may-edit", async () => {
  const fleet = await Fleet.create();
  const impl = `${CODE}; echo '// mine' >> test/double.test.js`;
  const task = await fleet.json('do', staged({ impl }), '--stages', '--attempts', '1', '--may-edit', '**');
  expect(outline(task)).toEqual(['spec admitted', 'impl refused']);
  expect(codes(task)).toContain('spec-touched');
});

const reviewed = async (review, work = 'echo a > a.txt') => {
  const fleet = await Fleet.cheap({
    run: '! test -e broken',
    top: 'reviewer = "critic"',
    more: `[agents.critic]\ncommand = ${JSON.stringify(['sh', '-c', review])}`,
  });
  const task = await fleet.json('do', script(work), '--review', '--attempts', '1', '--proof', 'unchanged');
  return { task, landed: fleet.landed() };
};

test('a reviewer sees the change and can veto it', async () => {
  const { task, landed } = await reviewed('grep -q "^+a" && echo "**VETO:** a is wrong"');
  expect(task.attempts[0].reasons).toMatchObject([
    { code: 'review-veto', message: 'The reviewer vetoed the change: a is wrong' },
  ]);
  expect(landed).toEqual([]);
});

test('a reviewer cannot admit what the checks refused', async () => {
  const { task, landed } = await reviewed('echo "Admit it."', 'touch broken');
  expect(task.state).toBe('failed');
  expect(landed).toEqual([]);
});

test('a review that breaks down is an error, and the lane is not paid for again', async () => {
  const { task, landed } = await reviewed('exit 1');
  expect(task).toMatchObject({
    state: 'queued',
    attemptsSpent: 0,
    attempts: [{ verdict: 'error' }],
    stop: { inARow: 3 },
  });
  expect(landed).toEqual([]);
});
