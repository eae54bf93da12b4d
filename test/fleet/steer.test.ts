import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outline } from '../exam/support.ts';
import { Fleet, script, WAIT } from '../support/fleet.ts';

const TELL = 'cat /tmp/brief';
const ask = (question) => `echo '${question}' > /outbox/question.txt`;
const told = (word) => `grep -q '^${word}' /tmp/brief`;

test('a question spends no attempt, keeps the work and sends a notice; the answer sends it on, and a follow-up knows it', async () => {
  const fleet = await Fleet.cheap();
  const notices = join(fleet.base, 'notices');
  fleet.env.ASSAY_NOTIFY_COMMAND = `cat >> ${notices}`;
  const run = `if ${told('Blue')}; then echo blue >> paint; else echo primer > paint; ${ask('Which colour, <!here>?')}; fi`;
  const { code, stdout } = await fleet.assay('do', script(run), '--proof', 'unchanged', '--attempts', '1');
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/needs-answer[\s\S]*Which colour[\s\S]*assay task answer t1/),
  ]);
  expect(JSON.parse(readFileSync(notices, 'utf8').split('\n')[0])).toMatchObject({
    text: 'Task t1 needs an answer.',
    question: 'Which colour, <!here>?',
  });
  expect((await fleet.json('status')).needsPerson).toMatchObject([{ state: 'needs-answer', attemptsSpent: 0 }]);
  expect((await fleet.json('task', 'answer', 't1', ' ')).error.message).toBe('The answer is empty.');

  fleet.commit({ 'meanwhile.txt': 'The target has moved.' });
  expect((await fleet.start(['review'], { input: 'r Blue\n' }).done).stdout).toContain('Answered t1.');
  expect((await fleet.json('task', 'answer', 't1', 'Red')).error.code).toBe('wrong-state');
  await fleet.ok('wave');
  expect(fleet.read('paint')).toBe('primer\nblue\n');

  expect((await fleet.json('task', 'amend', 't1', script(`${TELL}; echo gloss >> paint`))).id).toBe('t1-amend');
  await fleet.ok('wave');
  expect(await fleet.transcript('t1-amend')).toMatch(/What came before.*Which colour.*Blue.*task changed.*\+primer/s);
  expect(fleet.read('paint')).toBe('primer\nblue\ngloss\n');
});

test('a lane goes on after a refusal, a crash or an amendment, and starts afresh after a cheat or a retry', async () => {
  const fleet = await Fleet.cheap({
    run: '! (test -e hidden && test -e cheat)',
    files: { kept: 'old\n', clash: 'old\n' },
  });
  const again = told('# Your folder');
  const noted = (then, first) => ({ run: `if ${told('Again')}; then ${then}; else ${first}; fi`, attempts: 1 });
  await fleet.add({
    mends: {
      run: `if ${again}; then git checkout HEAD^ -- kept; else touch mends; echo new > kept; fi`,
      owns: 'mends',
    },
    cheats: {
      run: `if ${again}; then touch honest; else touch cheat; fi`,
      heldout: fleet.folder('out', { hidden: '' }),
    },
    amended: noted(`rm link; ${TELL}`, 'touch amended; ln -s /etc link; echo mine | tee clash .gitattributes'),
    retried: noted('touch retried', 'touch dropped; ln -s /etc link'),
    crashed: { run: `if ${again}; then touch second-half; else touch first-half; ${WAIT}; fi`, priority: 1 },
  });
  const wave = fleet.start(['wave', '--lanes', '1']);
  await fleet.waiting('crashed');
  wave.child.kill('SIGKILL');
  await wave.done;
  await fleet.assay('wave');
  fleet.commit({ clash: 'theirs\n' });
  await fleet.ok('task', 'amend', 'amended', 'Again, with no link');
  await fleet.ok('task', 'retry', 'retried', '--note', 'Again');
  await fleet.ok('wave');

  const changed = fleet.git('diff', '--name-only', fleet.first, 'main').split('\n');
  expect(changed).toEqual(['amended', 'clash', 'first-half', 'honest', 'mends', 'retried', 'second-half']);
  expect(await fleet.transcript('amended')).toMatch(/The earlier change[\s\S]*gitattributes[\s\S]*-old\s+\+mine/);
  const task = await fleet.task('mends');
  expect([outline(task), task.attempts[1].from]).toEqual([['refused out-of-scope', 'admitted'], 1]);
});

test('work that a person mends is judged and lands, and no agent takes over when it is refused', async () => {
  const fleet = await Fleet.cheap({ run: '! test -e broken' });
  await fleet.add({ t: { run: 'touch work broken', attempts: 1 } });
  await fleet.assay('wave');
  const refusal = async (...args) => (await fleet.json('task', ...args)).error.message;
  expect(await refusal('submit', 't')).toContain('no branch');
  fleet.commit({ 'meanwhile.txt': '' });
  await fleet.ok('task', 'checkout', 't');
  fleet.write({ mine: '' });
  expect(await refusal('submit', 't')).toBe('Your changes to mine are not committed.');
  fleet.commit();
  const refused = await fleet.json('task', 'submit', 't');
  expect([refused.state, ...outline(refused)]).toEqual(['failed', 'refused check-failed', 'refused check-failed']);
  fleet.commit({ broken: null, 'heldout/answers.txt': '' });
  expect(await refusal('amend', 't', 'More')).toContain('would be left behind');
  expect(await refusal('submit', 't')).toContain('heldout/answers.txt is held out');
  fleet.commit({ heldout: null });
  fleet.git('rebase', '-q', 'main');
  await fleet.ok('task', 'submit', 't');
  expect(fleet.git('diff', '--name-only', 'main^', 'main')).toBe('mine\nwork');
  expect((await fleet.json('receipt', 'verify', 'main')).predicate.agent.name).toMatch(/^puppet, mended by Test/);
});

test('a revert names what stands on the task, is refused where it conflicts or breaks a check, and can be reverted', async () => {
  const fleet = await Fleet.cheap({ run: 'test -e one || ! test -e two' });
  await fleet.add({
    one: 'touch one; echo 1 > shared',
    two: { run: 'touch two', after: 'one' },
    three: { run: 'echo 3 > shared; touch .envrc', after: 'two', may_edit: '.envrc' },
  });
  await fleet.ok('wave');
  const revert = (id) => fleet.json('task', 'revert', id);
  expect((await revert('one')).error).toMatchObject({
    code: 'revert-conflicts',
    hint: expect.stringContaining('three, two'),
  });
  expect(await revert('three')).toMatchObject({ id: 'three-revert', state: 'landed', dependents: [] });
  expect(await revert('one')).toMatchObject({ state: 'failed', codes: ['check-failed'], dependents: [{ id: 'two' }] });
  expect((await revert('three')).error.message).toContain('its state is reverted');
  await revert('three-revert');
  expect(await fleet.states()).toMatchObject({ one: 'landed', three: 'landed', 'three-revert': 'reverted' });

  fleet.git('reset', '-q', '--soft', fleet.first);
  fleet.commit({}, 'Squashed');
  expect((await revert('two')).error.message).toContain('may hold other work too');
});
