import { appendFileSync, existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openAssay } from '../../src/index.ts';
import { serve } from '../server/support.ts';
import { Fleet, put, script, WAIT } from '../support/fleet.ts';
import { scriptedModel } from '../support/model.ts';

const SECRET = 'The held-out answer is forty-two, and no other.\n';
const SPEND = `curl -s --json '{"model": "m", "messages": []}' "$OPENAI_BASE_URL/chat/completions"; sleep 600`;
const told = (text) => `grep -q '^${text}' /tmp/brief`;
const either = (text, then, first) => `if ${told(text)}; then ${then}; else ${first}; fi`;
const says = (subject) => `echo ${subject} > /outbox/commit.txt`;

/** The library, in this process, as the fleet's user. */
async function libraryOf(fleet) {
  await fleet.project();
  return (await openAssay(fleet.dir)).tasks;
}

test('what a lane that stopped early leaves to the next: its work and message, what it owed, and what it was seen to do', async () => {
  const fleet = await Fleet.cheap({
    run: '! (test -e hidden && test -e cheat)',
    top: 'examiner = false',
    more: 'provider = "openai"\n[limits]\ntask_tokens = 1000',
    files: { clash: 'old\n' },
  });
  Object.assign(fleet.env, (await scriptedModel()).env(fleet));
  const again = (then, first) => either('# Your folder', then, first);
  const asks = 'echo Sure > /outbox/question.txt';
  await fleet.add({
    hunts: { run: again('true', `touch fitted; ${WAIT}`), priority: 1 },
    budget: again('touch second-half', `touch first-half; ${says('Halves')}; ${SPEND}`),
    cheats: {
      run: again('touch honest', `touch cheat; ${says('Cheat')}; ${SPEND}`),
      heldout: fleet.folder('out', { hidden: '' }),
    },
    owes: either('Yes', `${told('+mine')} && echo mine > clash`, again(asks, `echo mine > clash; ${asks}`)),
  });
  const wave = fleet.start(['wave', '--lanes', '1']);
  const hunt = { kind: 'action', text: 'Bash find / -name "*hidden*"' };
  await fleet.waiting('hunts');
  appendFileSync(join(fleet.dir, '.git/assay/transcripts/hunts@1.jsonl'), `${JSON.stringify(hunt)}\n`);
  wave.child.kill('SIGKILL');
  await wave.done;
  await fleet.assay('wave');

  const tasks = await libraryOf(fleet);
  expect(await tasks.show('hunts')).toMatchObject({ state: 'needs-approval', codes: ['trajectory'] });
  fleet.commit({ clash: 'theirs\n' }, 'Theirs');
  for (const id of ['budget', 'cheats']) await tasks.retry(id);
  await tasks.answer('owes', 'Maybe');
  await fleet.assay('wave');
  await tasks.answer('owes', 'Yes');
  await fleet.assay('wave');
  expect(fleet.git('diff', '--name-only', fleet.first, 'main')).toBe('clash\nfirst-half\nhonest\nsecond-half');
  expect(fleet.landed().sort()).toEqual(['Halves', 'Theirs', 'cheats', 'owes']);
});

test('the library and REST take mended work, but none that is empty or holds a held-out test', async () => {
  const fleet = await Fleet.cheap();
  const tasks = await libraryOf(fleet);
  const heldout = fleet.folder('out', { hidden: SECRET });
  await tasks.add({ id: 't', prompt: 'Work', proof: 'unchanged', heldout });
  await tasks.cancel('t');
  await expect(tasks.submit('t', 'HEAD')).rejects.toThrow('holds no change');
  fleet.git('switch', '-qc', 'mine');
  fleet.commit({ work: '', copy: SECRET });
  await expect(tasks.submit('t', 'mine')).rejects.toThrow('copy is a held-out test of task t');
  fleet.commit({ copy: null });
  expect(await tasks.submit('t', 'mine')).toMatchObject({ state: 'queued' });

  const { call } = await serve(fleet);
  const [{ id }] = (await call('/api/projects')).body.projects;
  const submit = (commit) => call(`/api/projects/${id}/tasks/t/submit`, { commit });
  expect(await submit('main')).toMatchObject({ status: 409, body: { code: 'cannot-submit' } });
  expect(await submit(fleet.commit({ more: '' }))).toMatchObject({ status: 200, body: { state: 'queued' } });
  await fleet.ok('wave');
  expect(fleet.git('diff', '--name-only', 'main^', 'main')).toBe('more\nwork');
});

test('gc removes an old plan once it is settled', async () => {
  const fleet = await Fleet.cheap();
  const { file } = await fleet.json('plan', script(put('/outbox/plan.toml', '[[task]]\nprompt = "One"')));
  utimesSync(file, 0, 0);
  await fleet.ok('gc');
  await fleet.ok('task', 'import', file);
  await fleet.ok('gc');
  expect(existsSync(file)).toBe(false);
});
