import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';

test("the commands that approve prints land the task, and put a person's commits on top", async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ asks: 'touch .envrc' });
  await fleet.assay('wave');
  fleet.commit({ 'later.txt': '' });
  await fleet.ok('task', 'checkout', 'asks');
  fleet.commit({ 'mine.txt': '' });
  const { error } = await fleet.json('task', 'approve', 'asks');
  for (const [, program, words] of error.message.matchAll(/`(git|assay) (.*?)`/g))
    await fleet[program === 'git' ? 'git' : 'ok'](...words.split(' '));
  expect(await fleet.states()).toEqual({ asks: 'landed' });
  expect(fleet.git('rev-parse', 'HEAD^')).toBe(fleet.git('rev-parse', 'main'));
  expect(fleet.git('diff', '--name-only', 'main', 'HEAD')).toBe('mine.txt');
});
