import { expect, test } from 'vitest';
import { Member, POLICY } from './support.ts';

const statuses = ({ logs }) => logs.map(({ status }) => status).sort();

test("joins several people's receipts, and takes a log once its key is trusted", async () => {
  const first = await Member.founder();
  const commit = first.commit({ 'b.txt': '' });
  first.git('push', '-q');
  const second = first.colleague();
  await Promise.all([first.ok('judge'), second.ok('init').then(() => second.ok('judge'))]);
  await first.ok('sync');
  expect(await second.json('sync')).toMatchObject({ receipts: { received: 1, sent: 1 } });
  expect(statuses(await first.json('sync'))).toEqual(['same', 'untrusted']);
  expect(first.git('notes', '--ref=assay', 'show', commit).split('\n').filter(Boolean)).toHaveLength(2);

  second.commit({}, 'Trust my key');
  second.git('push', '-q');
  first.git('pull', '-q');
  expect(statuses(await first.json('sync'))).toEqual(['received', 'same']);
  expect((await first.ok('sync')).stdout).toBe('Already in step with origin.\n');
  expect(first.git('config', '--get-all', 'remote.origin.fetch')).toBe('+refs/heads/*:refs/remotes/origin/*');
});

test('refuses checkpoints that do not extend the known ones', async () => {
  const author = await Member.founder();
  for (const note of ['one', 'two']) await author.ok('log', 'note', note);
  const ref = `refs/assay/checkpoints/${(await author.json('sync')).logs[0].log}`;
  const reader = author.colleague();
  await reader.ok('sync');
  const known = reader.git('rev-parse', ref);

  const commit = (tree, parent) => author.onRemote('commit-tree', tree, '-p', parent, '-m', 'Forged');
  for (const [tip, problem] of [
    [`${known}^`, 'no longer has checkpoints'],
    [commit(`${known}^{tree}`, `${known}^`), 'no longer has checkpoints'],
    [commit(`${known}^^{tree}`, known), "is not this log's next checkpoint"],
    [commit('main^{tree}', known), 'holds no checkpoint'],
  ]) {
    author.onRemote('update-ref', ref, tip);
    expect(await reader.assay('sync')).toMatchObject({ code: 1, stdout: expect.stringContaining(problem) });
    expect(reader.git('rev-parse', ref)).toBe(known);
  }
  author.onRemote('update-ref', '-d', ref);
  expect(statuses(await reader.json('sync'))).toEqual(['refused']);

  reader.git('push', '-q', 'origin', `+${ref}`);
  await author.ok('log', 'note', 'three');
  expect([statuses(await author.json('sync')), statuses(await reader.json('sync'))]).toEqual([['sent'], ['received']]);
});

test('sends nothing to a remote that the committed policy does not name', async () => {
  const author = await Member.founder(POLICY.replace('remote = "origin"', ''));
  author.commit({ 'b.txt': '' });
  await author.ok('judge');
  author.write({ 'assay.toml': POLICY });
  expect(await author.assay('sync')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('the policy names no remote'),
  });
  expect(author.onRemote('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  author.git('remote', 'remove', 'origin');
  expect(await author.json('sync')).toMatchObject({ error: { code: 'no-remote' } });
});
