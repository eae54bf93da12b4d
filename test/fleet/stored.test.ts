import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet, put, script } from '../support/fleet.ts';
import { TOKEN } from '../team/support.ts';

const ROT13 = 'tr a-z n-za-m';
const stored = (fleet, path) =>
  execFileSync('git', ['cat-file', 'blob', `main:${path}`], { cwd: fleet.dir }).toString();
const once = (run, more = {}) => ({ run, attempts: 1, ...more });
const reasonOf = async (fleet, id) => (await fleet.task(id)).attempts.at(-1).reasons.at(-1);

test("a file lands through the user's own filter, or not at all", async () => {
  const fleet = await Fleet.cheap({
    files: {
      '.gitattributes': '*.vault filter=vault\n*.unknown filter=unknown\n*.broken filter=broken\n',
      'seal.sh': `#!/bin/sh\n${ROT13}\n`,
    },
  });
  chmodSync(join(fleet.dir, 'seal.sh'), 0o755);
  for (const way of ['clean', 'smudge']) fleet.git('config', `filter.vault.${way}`, './seal.sh');
  fleet.git('config', 'filter.broken.clean', 'false');
  fleet.commit({ 'old.vault': 'old\n', 'moving.vault': 'moving\n' });
  await fleet.add({
    fresh: once('echo plain > a.vault; mv moving.vault moved.vault', {
      tests: fleet.folder('given', { 'given.vault': 'given\n' }),
    }),
    unknown: once('echo plain > a.unknown'),
    broken: once('echo plain > a.broken'),
    blind: once('echo more >> old.vault'),
    early: once('echo "*.late filter=vault" >> .gitattributes; echo plain > a.late', { may_edit: '.gitattributes' }),
    secret: once(put('key.vault', `${TOKEN}\n`)),
  });
  await fleet.assay('wave');

  expect(fleet.landed()).toEqual(['Change', 'fresh']);
  expect(['a', 'moved', 'given'].map((name) => stored(fleet, `${name}.vault`))).toEqual([
    'cynva\n',
    'zbivat\n',
    'tvira\n',
  ]);
  expect(fleet.read('a.vault')).toBe('plain\n');
  const words = { unknown: 'not configured', broken: 'could not pass', blind: 'would ruin', early: 'must land first' };
  for (const [id, said] of Object.entries(words))
    expect(await reasonOf(fleet, id)).toMatchObject({
      code: 'unstorable-file',
      message: expect.stringContaining(said),
    });
  expect((await reasonOf(fleet, 'secret')).code).toBe('secret');
});

test('the secret scan reads the file behind a Git LFS pointer', async () => {
  const fleet = await Fleet.cheap();
  const id = 'ab'.repeat(32);
  fleet.write({ [`.git/lfs/objects/ab/ab/${id}`]: `${TOKEN}\n` }).git('switch', '-qc', 'topic');
  fleet.commit({ 'data.bin': `version 1\noid sha256:${id}\nsize 41\n` });
  expect((await fleet.json('judge')).reasons).toMatchObject([{ code: 'secret' }]);
});

test('checks see files as a clone has them, and what lands is what `git add` stores', async () => {
  const fleet = await Fleet.cheap({
    run: "grep -qP '\\r$' old.bat && grep -q 'Id: ' old.c",
    files: {
      '.gitattributes': '*.bat text eol=crlf\n*.c ident\n*.rc working-tree-encoding=UTF-16LE\n',
      '.gitignore': '*.csv\n',
      'old.bat': 'old\r\n',
      'old.c': '$Id$\n',
      'dos.txt': 'dos\r\n',
    },
    more: '[[generated]]\nfiles = ["old.bat"]\nrun = "printf \'old\\\\r\\\\n\' > old.bat"',
  });
  fleet.git('config', 'core.autocrlf', 'input');
  fleet.folder('home', { '.config/git/ignore': '*.bak\n' });
  const edits = [
    "printf 'a\\r\\n' | tee new.bat new.txt >> dos.txt",
    'echo more >> old.c',
    "printf 'h\\0i\\0' > new.rc",
    "printf '!rates.csv\\n*.tmp\\n' >> .gitignore",
    'touch rates.csv other.csv a.tmp a.bak',
  ].join('; ');
  await fleet.ok('do', script(edits), '--proof', 'unchanged', '--attempts', '1');

  const landed = fleet.git('rev-parse', 'main^{tree}');
  expect(['new.bat', 'new.txt', 'dos.txt', 'old.c', 'new.rc'].map((path) => stored(fleet, path))).toEqual([
    'a\n',
    'a\n',
    'dos\r\na\r\n',
    '$Id$\nmore\n',
    'hi',
  ]);
  fleet.git('switch', '-q', '--detach', fleet.first);
  execFileSync('sh', ['-ec', edits], { cwd: fleet.dir });
  expect(fleet.git('rev-parse', `${fleet.commit()}^{tree}`)).toBe(landed);
});

test("a change's own attributes do not alter what its checks see", async () => {
  const fleet = await Fleet.cheap({
    run: "! grep -qP '\\r' a.txt && git diff --quiet --cached",
    files: { 'a.txt': 'a\n' },
  });
  await fleet.add({ t: once('echo "*.txt eol=crlf" > .gitattributes', { may_edit: '.gitattributes' }) });
  await fleet.ok('wave');
});

test('only what lands is signed, and nothing lands unsigned', async () => {
  const fleet = await Fleet.cheap();
  const key = join(fleet.env.HOME, 'key');
  for (const setting of Object.entries({ 'commit.gpgSign': 'true', 'gpg.format': 'ssh', 'user.signingKey': key }))
    fleet.git('config', ...setting);
  await fleet.add({ a: 'touch a', b: 'touch b' });
  await fleet.assay('wave');
  expect(await fleet.task('a')).toMatchObject({
    state: 'admitted',
    why: expect.stringContaining('could not be signed'),
  });
  expect(fleet.landed()).toEqual([]);

  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  await fleet.ok('wave');
  const isSigned = (revision) => fleet.git('cat-file', 'commit', revision).includes('SSH SIGNATURE');
  expect(['main', 'main^', 'refs/assay/tasks/a/1'].map(isSigned)).toEqual([true, true, false]);
  expect((await fleet.json('receipt', 'verify', 'main^')).predicate.ran.commit).toBe(fleet.git('rev-parse', 'main'));
});
