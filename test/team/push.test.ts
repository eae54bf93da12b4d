import { expect, test } from 'vitest';
import { Member, POLICY, TOKEN } from './support.ts';

async function hooked(policy) {
  const member = await Member.founder(policy);
  await member.ok('hooks', 'install');
  return member;
}

test('a secret stops a push, and a clean one leaves a receipt that a fresh clone verifies after sync', async () => {
  const author = await hooked();
  author.git('checkout', '-q', '-b', 'topic');
  const leak = author.commit({ 'config.js': `const token = '${TOKEN}';\n` });
  author.commit({ 'config.js': 'const token = process.env.TOKEN;\n' });
  const stopped = author.attempt('push', 'origin', 'topic');
  expect(stopped.code).toBe(1);
  expect(stopped.output).toContain(`secret: In commit ${leak.slice(0, 8)}, config.js:1`);
  expect(stopped.output).not.toContain(TOKEN.slice(4, 14));
  expect(author.onRemote('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(author.git('for-each-ref', 'refs/notes')).toBe('');

  author.git('reset', '-q', '--soft', 'main');
  const clean = author.commit();
  expect(author.attempt('push', 'origin', 'topic')).toMatchObject({
    code: 0,
    output: expect.stringContaining('has a signed receipt'),
  });
  await author.ok('sync');

  const reviewer = author.colleague();
  expect(await reviewer.json('receipt', 'verify', clean)).toMatchObject({ error: { code: 'no-receipt' } });
  expect(await reviewer.json('sync')).toMatchObject({
    receipts: { received: 1, sent: 0 },
    logs: [{ status: 'received' }],
  });
  expect((await reviewer.assay('receipt', 'verify', clean)).code).toBe(0);

  expect(author.attempt('push', 'origin', 'topic:main').output).toContain('was admitted already');
});

test('finds a secret in a message, in a merge and under a tag, but not one that the remote has', async () => {
  const author = await Member.founder();
  author.commit({ 'old.txt': TOKEN });
  author.git('push', '-q');
  await author.ok('hooks', 'install');
  author.git('checkout', '-q', '-b', 'side');
  author.git('mv', 'old.txt', 'moved.txt');
  const worded = author.commit({}, `Use ${TOKEN}`);
  author.git('checkout', '-q', 'main');
  author.git('merge', '-q', '--no-ff', '--no-commit', 'side');
  const merge = author.commit({ 'merged.txt': `${TOKEN}\n` });
  author.git('tag', '-a', '-m', 'One', 'v1');
  const { code, output } = author.attempt('push', 'origin', 'v1');
  expect([code, ...output.match(/In commit \w+, [\w .]+/g)]).toEqual([
    1,
    `In commit ${merge.slice(0, 8)}, merged.txt`,
    `In commit ${worded.slice(0, 8)}, the message`,
  ]);
});

test("the remote's policy judges a push, and what needs approval goes on the receipt", async () => {
  const author = await hooked();
  const lenient = `${POLICY.replace('test ! -e broken', 'true')}[gates]\nallow_secrets = ["**"]\n`;
  author.commit({ 'assay.toml': lenient });
  for (const [files, code] of [
    [{ broken: '' }, 'check-failed'],
    [{ 'key.txt': TOKEN }, 'secret'],
    [{ 'README.md': '[a](none.md)' }, 'broken-doc-link'],
  ]) {
    author.commit(files);
    expect(author.attempt('push')).toMatchObject({ code: 1, output: expect.stringContaining(`${code}:`) });
    author.git('reset', '-q', '--hard', 'HEAD^');
  }
  expect(author.attempt('push')).toMatchObject({
    code: 0,
    output: expect.stringContaining('protected-path: assay.toml'),
  });
  expect((await author.assay('receipt', 'verify', 'HEAD')).stdout).toContain('assay.toml is the policy');
});

test('branch rules', async () => {
  const author = await hooked(`${POLICY}[push]\nprotected = ["release/*"]\nbranches = ["feature/*"]\n`);
  const first = author.git('rev-parse', 'HEAD');
  const said = (...args) => /^([\w-]+): (?!failed)/m.exec(author.attempt('push', '-q', 'origin', ...args).output)?.[1];
  expect(said('main:feature/a', 'main:release/1')).toBe('assay');
  expect(said('main:scratch')).toBe('branch-name');
  author.commit({ 'b.txt': '' });
  expect(said('main:release/1')).toBe('branch-protected');
  author.git('push', '-q', '--no-verify');
  expect(said(`+${first}:refs/heads/main`)).toBe('target-rewritten');
  expect(said(':main')).toBe('target-rewritten');
  expect(author.attempt('push', 'origin', ':feature/a').code).toBe(0);
  expect(author.onRemote('branch', '--format=%(refname:short)')).toBe('main\nrelease/1');
});

test('the first push of a repository, and one with no check, get through with no receipt', async () => {
  const author = await hooked('');
  author.git('init', '-q', '--bare', `${author.remote}2`);
  expect(author.attempt('push', `${author.remote}2`, 'main')).toMatchObject({
    code: 0,
    output: expect.stringContaining('has no receipt'),
  });
  author.commit({ 'b.txt': '' });
  expect(author.attempt('push')).toMatchObject({ code: 0, output: expect.stringContaining('the policy has no check') });
  author.commit({ 'b.txt': `${'<'.repeat(7)} HEAD\n` });
  expect(author.attempt('push')).toMatchObject({ code: 1, output: expect.stringContaining('conflict-markers') });
});
