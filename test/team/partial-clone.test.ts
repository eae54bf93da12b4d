import { expect, test } from 'vitest';
import { Member, POLICY } from './support.ts';

test('a clone that lacks the target or the merge base is told what to fetch, and pushes nothing unjudged', async () => {
  const founder = await Member.founder();
  founder.git('switch', '-qc', 'topic');
  founder.commit({ 'topic.txt': '' });
  founder.git('switch', '-q', 'main');
  founder.commit({ 'later.txt': '' });
  founder.git('push', '-q', 'origin', 'main', 'topic');

  const member = new Member();
  member.git('clone', '-q', '--depth=1', '--branch=topic', `file://${founder.remote}`, '.');
  await member.ok('hooks', 'install');
  const stopped = (words) => ({ code: 1, output: expect.stringContaining(words) });
  const fetch = 'git fetch origin main:refs/remotes/origin/main';
  for (const files of [{ 'assay.toml': null }, { 'assay.toml': `target = "topic"\n${POLICY}` }, { broken: '' }]) {
    member.git('reset', '-q', '--hard', 'origin/topic');
    member.commit(files);
    expect(member.attempt('push')).toMatchObject(stopped(fetch));
  }
  member.git(...fetch.split(' ').slice(1));
  expect(member.attempt('push')).toMatchObject(stopped('git fetch --unshallow origin'));
  member.git('fetch', '--unshallow', 'origin');
  expect(member.attempt('push')).toMatchObject(stopped('check-failed'));
  member.commit({ broken: null });
  expect(member.attempt('push')).toMatchObject({ code: 0, output: expect.stringContaining('has a signed receipt') });
});
