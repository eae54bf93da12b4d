import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';

test.each([
  ['hands them in', 0, ['.envrc', 'mine.txt']],
  ['sets them aside', 1, ['.envrc']],
])("approve will not leave a person's commits behind, and prints a command that %s", async (_, which, landed) => {
  const fleet = await Fleet.cheap();
  await fleet.add({ asks: 'touch .envrc' });
  await fleet.assay('wave');
  fleet.commit({ 'later.txt': '' });
  await fleet.ok('task', 'checkout', 'asks');
  fleet.commit({ 'mine.txt': '' });
  const { error } = await fleet.json('task', 'approve', 'asks');
  const [, program, words] = [...error.message.matchAll(/`(git|assay) (.*?)`/g)][which];
  await fleet[program](...words.split(' '));
  await fleet.ok('task', 'approve', 'asks');
  expect(await fleet.states()).toEqual({ asks: 'landed' });
  expect(fleet.git('diff', '--name-only', 'main^', 'main').split('\n')).toEqual(landed);
});
