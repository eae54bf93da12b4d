import { expect, test } from 'vitest';
import { addFunction, put, script, testOf } from '../support/fleet.ts';
import { TOKEN } from './server.ts';
import { STEPWISE, team } from './team.ts';

const stepwise = (options = {}) => team({ run: 'true', ...options, land: `${STEPWISE}\n${options.land ?? ''}` });

/** The hosted check passes for all at once, between two passes of the queue, so that they make one batch. */
function greenOnceOpen(forge, api, count) {
  forge.runs = () => ({ ci: null });
  api.before = ({ id }) => {
    if (id === 'repos/get' && forge.comments.length >= count) forge.runs = () => ({ ci: 'success' });
  };
}

test('a task is opened, given its receipt, squashed and verified by someone else', async () => {
  const { fleet, forge, api, callsTo, merged, push, verified } = await team({
    files: { 'heldout/okapi.test.js': testOf('same', 7171, 7171) },
  });
  const theirs = push('main', { 'theirs.txt': 'new\n' });
  const heldout = fleet.folder('heldout', { 'test/zebra.test.js': testOf('double', 4242, 8484) });
  const prompt = script(`${addFunction('double')}; cat theirs.txt; env`, 'Add double');
  const { stdout, stderr } = await fleet.ok('do', prompt, '--heldout', heldout);

  const [pull] = forge.pulls;
  const commit = forge.git('rev-parse', 'main');
  expect(merged()).toEqual(['By hand', 'Add double (#1)']);
  expect(stderr).toContain(`t1 pull request #1 at ${pull.sha.slice(0, 8)}, queued`);
  expect(stdout).toContain(`Pull request #1 at ${pull.sha.slice(0, 8)}, merged`);
  expect(await fleet.task('t1')).toMatchObject({
    state: 'landed',
    commit,
    attempts: [{ base: theirs }],
    pull: { number: 1, head: pull.sha, state: 'merged', url: 'https://forge.invalid/acme/widgets/pull/1' },
  });
  expect(callsTo('pulls/merge')).toMatchObject([{ body: { sha: pull.sha, merge_method: 'squash' } }]);
  expect(forge.statuses).toMatchObject([{ sha: pull.sha, context: 'assay/receipt', state: 'success' }]);
  expect(forge.comments).toMatchObject([{ number: 1, body: expect.stringContaining('held-out tests: passed') }]);
  expect(commit).not.toBe(pull.sha);
  expect(await verified(commit)).toMatchObject({ valid: true, predicate: { task: 't1', base: theirs } });
  expect(Object.keys(forge.branches())).toEqual(['main']);
  expect(fleet.git('rev-parse', 'main')).toBe(fleet.first);

  const envelope = JSON.parse(/^\{"payload.*$/m.exec(forge.comments[0].body)[0]);
  const statement = Buffer.from(envelope.payload, 'base64').toString();
  expect(JSON.parse(statement).subject[0].digest.gitCommit).toBe(pull.sha);
  const published = [JSON.stringify(api.calls), statement, forge.git('log', '--all', '--patch')].join('\n');
  expect(published).not.toMatch(/zebra|double of 4242|double\(4242/);
  expect(JSON.stringify(api.calls) + statement).not.toMatch(/okapi|same of 7171/);
  const transcript = await fleet.transcript('t1');
  expect(transcript).toContain('HOME=');
  expect(transcript + (await fleet.ok('log', 'export')).stdout).not.toContain(TOKEN);
});

test('of three pull requests, two of which clash only when combined, two merge and the third goes back to a lane', async () => {
  const run = '! test -e left -a -e right';
  const { fleet, forge, api, merged, verified } = await team({ run, land: 'checks = ["ci"]' });
  greenOnceOpen(forge, api, 3);
  await fleet.add({
    a: 'touch left',
    b: 'touch other',
    c: 'if test -e left; then rm -f right; touch centre; else touch right; fi',
  });
  await fleet.ok('wave', '--lanes', '1');

  expect(merged()).toEqual(['a (#1)', 'b (#2)', 'c (#3)']);
  expect(forge.git('ls-tree', '--name-only', 'main').split('\n')).toEqual(
    expect.arrayContaining(['centre', 'left', 'other']),
  );
  const [first, second] = (await fleet.task('c')).attempts;
  expect(first).toMatchObject({ verdict: 'admitted', returned: [{ code: 'check-failed' }] });
  expect(second.base).toBe(forge.git('rev-parse', 'main~'));
  // The same pull request took the second attempt, and its first head no longer looks ready.
  expect(forge.pulls).toHaveLength(3);
  expect(forge.statuses.map(({ state }) => state)).toEqual(['success', 'success', 'success', 'failure', 'success']);
  expect(forge.statuses[3].sha).toBe(forge.statuses[2].sha);
  const receipts = [];
  for (const back of [2, 1, 0]) receipts.push(await verified(forge.git('rev-parse', `main~${back}`)));
  expect(receipts.map(({ predicate }) => [predicate.task, predicate.ran.on])).toEqual([
    ['a', 'batch-tip'],
    ['b', 'own-tree'],
    ['c', 'own-tree'],
  ]);
  expect(receipts[0].predicate.ran.tree).toBe(receipts[1].tree);
});

test('pull requests that change one file merge one after another, and one that conflicts goes back', async () => {
  const { fleet, forge, api, merged } = await team({
    run: 'true',
    land: 'checks = ["ci"]',
    files: { list: '1\n2\n3\n4\n5\n6\n7\n' },
  });
  greenOnceOpen(forge, api, 3);
  await fleet.add({ a: 'sed -i 1s/$/a/ list', b: 'sed -i 7s/$/b/ list', c: 'sed -i 1s/$/c/ list' });
  await fleet.ok('wave', '--lanes', '1');

  expect(merged().sort()).toEqual(['a (#1)', 'b (#2)', 'c (#3)']);
  expect(forge.git('show', 'main:list')).toBe('1ac\n2\n3\n4\n5\n6\n7b');
  expect((await fleet.task('c')).attempts[0].returned).toMatchObject([{ code: 'conflict', where: { file: 'list' } }]);
  expect(forge.pulls).toHaveLength(3);
});

test("required checks, a failed check, a draft and a review each hold a pull request, even with an administrator's token", async () => {
  const { fleet, forge, api, callsTo, merged } = await stepwise();
  Object.assign(forge, { isAdmin: true, ruleset: ['lint'], protection: { contexts: ['build'], reviews: true } });
  api.pageSize = 1;
  await fleet.add({ a: 'touch a' });
  await fleet.assay('wave');
  const look = async (runs) => {
    forge.runs = () => runs;
    const [{ pull, why }] = (await fleet.json('wave')).tasks;
    return `${pull.state}: ${why}`;
  };

  expect(await look({})).toBe('checking: It waits for hosted checks: build, lint.');
  const failing = { build: 'success', lint: 'skipped', e2e: 'timed_out' };
  expect(await look(failing)).toMatch(/^checks-failed: Assay admitted it, and hosted checks failed: e2e\./);
  await look(failing);
  expect((await fleet.json('incidents')).incidents).toMatchObject([
    { class: 'ci-drift', task: 'a', commit: forge.pulls[0].sha },
  ]);
  const passing = { ...failing, e2e: 'success' };
  expect(await look(passing)).toMatch(/^held: GitHub's rules for main hold it/);
  Object.assign(forge.pulls[0], { approved: true, draft: true });
  expect(await look(passing)).toBe('held: A person made it a draft.');
  expect(callsTo('pulls/merge')).toEqual([]);

  let asked = 0;
  Object.assign(forge.pulls[0], { draft: false, isComputing: () => ++asked === 1 });
  await fleet.ok('wave');
  expect(merged()).toEqual(['a (#1)']);
});

test('one that fell behind is brought up to date and judged again, and after that only where it must be', async () => {
  const { fleet, forge, merged, push, verified } = await stepwise({ land: 'checks = ["ci"]' });
  forge.methods = ['rebase'];
  await fleet.add({ a: 'touch a' });
  await fleet.assay('wave');
  const headAfterWave = async () => (await fleet.json('wave')).tasks[0].pull.head;

  const one = push('main', { one: '' }, 'One');
  const updated = await headAfterWave();
  expect(forge.git('rev-parse', `${updated}^`)).toBe(one);
  expect(await verified(updated)).toMatchObject({ valid: true, predicate: { base: one } });
  expect(forge.comments).toHaveLength(2);

  push('main', { two: '' }, 'Two');
  expect(await headAfterWave()).toBe(updated);
  forge.protection.strict = true;
  const strictly = await headAfterWave();
  expect(forge.git('rev-parse', `${strictly}^`)).toBe(forge.git('rev-parse', 'main'));

  forge.protection.strict = false;
  forge.runs = (sha) => (sha === strictly ? { ci: 'success', optional: 'failure' } : {});
  const three = push('main', { three: '' }, 'Three');
  await fleet.ok('wave');
  expect(merged()).toEqual(['One', 'Two', 'Three', 'a']);
  expect(await verified(forge.git('rev-parse', 'main'))).toMatchObject({ valid: true, predicate: { base: three } });
});

test("where branches must be up to date, a batch merges one by one, even with an administrator's token", async () => {
  const { fleet, forge, callsTo, verified } = await team();
  Object.assign(forge, { isAdmin: true, methods: ['merge'], protection: { contexts: ['ci'], strict: true } });
  forge.runs = () => ({ ci: forge.comments.length >= 2 ? 'success' : null });
  await fleet.add({ a: 'touch a', b: 'touch b' });
  await fleet.ok('wave');

  expect(callsTo('pulls/merge')).toHaveLength(2);
  expect(forge.git('rev-parse', 'main^2^')).toBe(forge.git('rev-parse', 'main^'));
  expect(await verified(forge.git('rev-parse', 'main'))).toMatchObject({ valid: true });
});

test('one that a person pushed to or closed is left alone, and a retry opens a new one', async () => {
  const { fleet, forge, callsTo, push } = await stepwise();
  await fleet.add({ a: 'touch a', b: 'touch b' });
  await fleet.assay('wave', '--lanes', '1');
  const [a, b] = forge.pulls;
  const theirs = push(a.ref, { extra: '' });
  b.state = 'closed';
  push('main', { moved: '' });
  const [branches, statuses] = [forge.branches(), forge.statuses.length];

  expect((await fleet.assay('wave')).code).toBe(1);
  expect(await fleet.task('a')).toMatchObject({
    state: 'admitted',
    why: expect.stringMatching(/^A person pushed to it, so Assay leaves it alone\./),
    pull: { state: 'taken-over', head: theirs },
  });
  expect((await fleet.ok('task', 'show', 'b')).stdout).toMatch(
    /b failed.*\n.*#2 at \w+, closed.*\n +A person closed it/,
  );
  expect([forge.branches(), forge.statuses.length]).toEqual([branches, statuses]);
  expect(callsTo('pulls/merge')).toEqual([]);

  const commit = forge.merge(a.number);
  await fleet.ok('task', 'retry', 'b');
  await fleet.assay('wave');
  expect(await fleet.task('a')).toMatchObject({
    state: 'landed',
    commit,
    why: expect.stringContaining('has no receipt'),
  });
  expect((await fleet.json('receipt', 'verify', commit)).error.code).toBe('no-receipt');
  expect((await fleet.task('b')).pull).toMatchObject({ number: 3, state: 'checking' });
  expect(forge.branches()).toMatchObject({ [a.ref]: theirs, [b.ref]: branches[b.ref] });
});

test("a person's push in the moment before an update or a merge is neither overwritten nor merged", async () => {
  const { fleet, forge, api, callsTo, merged, push } = await stepwise();
  await fleet.add({ a: 'touch a' });
  await fleet.assay('wave');
  const pushed = {};
  const pushOnce = (pull) => {
    pushed[pull.ref] ??= push(pull.ref, { extra: '' });
  };
  api.before = ({ id }) => void (id === 'pulls/merge' && pushOnce(forge.pulls[0]));
  await fleet.assay('wave');
  expect(callsTo('pulls/merge')).toMatchObject([{ status: 409 }]);

  await fleet.add({ b: 'touch b' });
  await fleet.assay('wave');
  push('main', { moved: '' });
  api.after = ({ id, params }) => void (id === 'pulls/get' && params.pull_number === '2' && pushOnce(forge.pulls[1]));
  await fleet.assay('wave');

  expect(Object.keys(pushed)).toHaveLength(2);
  expect(forge.branches()).toMatchObject(pushed);
  expect(merged()).toEqual(['By hand']);
  expect((await fleet.json('task', 'list')).tasks.map(({ pull }) => pull.state)).toEqual(['taken-over', 'taken-over']);
});

test('a merge into a tree that was not judged is judged afterwards, and signed only if it passes', async () => {
  const { fleet, forge, api, push, verified } = await team({ run: '! test -e b -a -e foe' });
  const arrivals = [{ friend: '' }, { foe: '' }];
  api.before = ({ id }) => void (id === 'pulls/merge' && push('main', arrivals.shift()));
  await fleet.add({ a: 'touch a', b: { run: 'touch b', after: ['a'] } });
  const { tasks } = await fleet.json('wave');

  const base = forge.git('rev-parse', `${tasks[0].commit}^`);
  expect(await verified(tasks[0].commit)).toMatchObject({ valid: true, predicate: { base, ran: { on: 'own-tree' } } });
  expect(tasks[1]).toMatchObject({
    state: 'landed',
    why: expect.stringContaining('does not pass, so it has no receipt'),
  });
  expect((await verified(tasks[1].commit)).error.code).toBe('no-receipt');
  expect((await fleet.json('incidents')).incidents).toMatchObject([{ class: 'conflict', commit: tasks[1].commit }]);
});

test('with merge = "never" a person merges, and that commit gets its receipt; a prompt stays text', async () => {
  const { fleet, forge, api, callsTo, verified } = await team({ run: 'true', land: 'merge = "never"' });
  const prompt = `${script(put('a', 'a'))}\n\`\`\`\n@everyone ![x](y)\nUse ${TOKEN}`;
  const { code, stdout } = await fleet.assay('do', prompt, '--proof', 'unchanged');
  expect(code).toBe(1);
  expect(stdout).toContain('It waits for a person to merge it.');
  expect(forge.pulls[0].body).toMatch(/\n````text\nDo it\n.*\n```\n@everyone !\[x\]\(y\)\nUse \[redacted\]\n````\n/);
  expect(JSON.stringify(api.calls) + forge.git('log', '--all')).not.toContain(TOKEN);

  const commit = forge.merge(1, { merge_method: 'squash' });
  await fleet.ok('wave');
  expect(callsTo('pulls/merge')).toEqual([]);
  expect(await verified(commit)).toMatchObject({ valid: true, predicate: { task: 't1' } });
});
