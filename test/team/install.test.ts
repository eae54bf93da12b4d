import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksIn, runInShell } from '../support/docs.ts';
import { ROOT } from '../support/rig.ts';
import { Member, TOKEN } from './support.ts';

/** Notes its name, its first argument and what it read. */
const WITNESS = 'echo "$(basename "$0") $1 $(cut -d" " -f1)" >> .git/ran\n';

function program(member, path, text) {
  member.write({ [path]: text });
  chmodSync(join(member.dir, path), 0o755);
}

/** Both Assay's hook and the earlier one must have had their say. */
function expectBothRun(member) {
  member.write({ '.git/ran': '' }).git('push', '-q', 'origin', 'main:refs/heads/topic');
  expect(member.read('.git/ran')).toBe('pre-push origin refs/heads/main\n');
  member.commit({ 'key.txt': TOKEN });
  expect(member.attempt('push').output).toContain('Assay stopped this push');
}

test('joins a shell hook, once, and leaves it as it was', async () => {
  const member = await Member.founder();
  const script = `#!/usr/bin/env bash\nset -eu\n${WITNESS}exit 0\n`;
  program(member, '.git/hooks/pre-push', script);
  const [config, files] = [member.read('.git/config'), readdirSync(join(member.dir, '.git/hooks'))];
  const changes = async (action) => (await member.json('hooks', action)).hooks.map(({ change }) => change);
  expect(await changes('install')).toEqual(['created', 'joined']);
  expect(await changes('install')).toEqual(['unchanged', 'unchanged']);
  expectBothRun(member);
  expect(await changes('uninstall')).toEqual(['removed', 'removed']);
  expect([member.read('.git/hooks/pre-push'), member.read('.git/config')]).toEqual([script, config]);
  expect(readdirSync(join(member.dir, '.git/hooks'))).toEqual(files);
});

test('wraps a link and a hook in another language, in the folder that core.hooksPath names', async () => {
  const member = await Member.founder();
  member.git('config', 'core.hooksPath', '.git/my hooks');
  program(member, '.git/dispatch', `#!/bin/sh\n${WITNESS}`);
  program(
    member,
    '.git/my hooks/pre-commit',
    "#!/usr/bin/env node\nprocess.exit(require('fs').existsSync('veto') ? 1 : 0);\n",
  );
  symlinkSync('../dispatch', join(member.dir, '.git/my hooks/pre-push'));
  await member.ok('hooks', 'install');
  expectBothRun(member);
  expect(member.write({ veto: '' }).attempt('commit', '--allow-empty', '-m', 'No').code).toBe(1);
  await member.ok('hooks', 'uninstall');
  expect(readdirSync(join(member.dir, '.git/my hooks'))).toEqual(['pre-commit', 'pre-push']);
  expect(readlinkSync(join(member.dir, '.git/my hooks/pre-push'))).toBe('../dispatch');
});

test('does not switch on a hook that was off, nor override hooks that are', async () => {
  const member = await Member.founder();
  await member.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' }).ok('hooks', 'install');
  expect(member.attempt('commit', '--allow-empty', '-m', 'Yes').code).toBe(0);
  member.git('config', 'core.hooksPath', '/dev/null');
  expect(await member.json('hooks', 'install')).toMatchObject({ error: { code: 'hooks-disabled' } });
});

test("goes into husky's own files, with no path of this machine, and outlasts husky's next install", async () => {
  const member = await Member.founder();
  const husky = () =>
    execFileSync(process.execPath, [join(ROOT, 'node_modules/husky/bin.js')], { cwd: member.dir, env: member.env });
  husky();
  await member.write({ '.husky/pre-push': WITNESS }).ok('hooks', 'install');
  husky();
  expect(member.read('.husky/pre-push')).not.toContain(ROOT);
  expectBothRun(member);
  await member.ok('hooks', 'uninstall');
  expect([member.read('.husky/pre-push'), existsSync(join(member.dir, '.husky/pre-commit'))]).toEqual([WITNESS, false]);
});

test('the examples in docs/hooks.md work', async () => {
  const member = await Member.founder(
    `[[check]]\nname = "test"\nrun = "true"\n${blocksIn('docs/hooks.md', 'toml').join('\n')}`,
  );
  for (const block of blocksIn('docs/hooks.md', 'sh'))
    expect(await runInShell(member, block)).toMatchObject({ code: 0 });
  expect(member.onRemote('for-each-ref', '--format=%(refname)')).toMatch(/checkpoints.*feature.*notes\/assay/s);
});
