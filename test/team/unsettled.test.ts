import { expect, test } from 'vitest';
import { jsTest, jsTests, NODE } from '../judge/support.ts';
import { Member, TOKEN } from './support.ts';

test('a secret that reached the remote past the hook stops the next push', async () => {
  const author = await Member.founder();
  await author.ok('hooks', 'install');
  author.git('switch', '-qc', 'topic');
  author.commit({ 'notes.txt': TOKEN });
  author.git('push', '-q', '--no-verify', 'origin', 'topic');
  author.commit({ 'more.txt': '' });
  expect(author.attempt('push', 'origin', 'topic')).toMatchObject({
    code: 1,
    output: expect.stringContaining('notes.txt:1 holds'),
  });
});

test('a test that fails on the base stops a push until it is accepted', async () => {
  const author = await Member.founder(NODE['assay.toml']);
  author.commit({ ...NODE, 'test/db.test.js': jsTests(jsTest('stores', 'process.env.DB', 2)) });
  author.git('push', '-q');
  await author.ok('hooks', 'install');
  author.commit({ 'schema.sql': 'crate table t;\n' });
  expect(author.attempt('push')).toMatchObject({ code: 1, output: expect.stringContaining('Run `assay accept`') });
  await author.ok('accept');
  expect(author.attempt('push').code).toBe(0);
});
