import { expect, test } from 'vitest';
import { Member } from './support.ts';

test('an exported log may grow, and nothing else', async () => {
  const author = await Member.founder();
  await author.ok('hooks', 'install');
  const exportAfter = async (note) => {
    await author.ok('log', 'note', note);
    return (await author.ok('log', 'export')).stdout;
  };
  const log = await exportAfter('one');
  const longer = await exportAfter('two');
  const [first, second] = log.split('\n');
  author.commit({ 'audit/trail': log, 'data.jsonl': '{"seq":1}\n' });

  const refusalOf = (files, ...args) => {
    author.write(files);
    if (args.length === 0) author.git('add', '-A');
    const { code, output } = author.attempt('commit', '-m', 'Tamper', ...args);
    author.git('reset', '-q', '--hard');
    return code === 0 ? 'committed' : output.match(/^log-\w+: \S+/gm).join(', ');
  };
  expect(refusalOf({ 'audit/trail': null })).toBe('log-deleted: audit/trail');
  expect(refusalOf({ 'audit/trail': null, moved: log })).toBe('log-deleted: audit/trail, log-copied: moved:1');
  expect(refusalOf({ part: `${second}\n` })).toBe('log-copied: part:1');
  expect(refusalOf({ 'audit/trail': `${first}\n` })).toBe('log-rewritten: audit/trail:2');
  expect(refusalOf({ 'audit/trail': `${log}${second}\n` })).toBe('log-rewritten: audit/trail:3');
  // These two commit from an index of their own.
  expect(refusalOf({ 'audit/trail': longer.replace('one', 'won') }, '-a')).toBe('log-rewritten: audit/trail:1');
  expect(refusalOf({ 'audit/trail': '' }, 'audit/trail')).toBe('log-rewritten: audit/trail:1');
  expect(refusalOf({ 'audit/trail': longer.replaceAll('\n', '\r\n'), 'data.jsonl': null })).toBe('committed');
});
