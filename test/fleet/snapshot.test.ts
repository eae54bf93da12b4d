import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../src/agents/lane/snapshot.ts';
import { globsMayOverlap } from '../../src/fleet/wave/schedule.ts';
import { checkOutAlone } from '../../src/kernel/git/checkout.ts';
import { diffTrees, withoutPaths } from '../../src/kernel/git/trees.ts';
import { replay } from '../../src/queue/replay.ts';
import { matchGlobs } from '../../src/util/globs.ts';
import { Rig } from '../support/rig.ts';

/** Runs a script in a copy of the repository, and lists what the snapshot finds changed. */
async function snapshotAfter(rig, script, untouchable = []) {
  const { repository } = await rig.project();
  const start = rig.git('rev-parse', 'HEAD^{tree}');
  const lane = rig.folder('lane', {});
  await checkOutAlone(repository, start, lane);
  execFileSync('sh', ['-ec', script], { cwd: lane, env: rig.env });
  const { tree, omitted } = await takeSnapshot(repository, lane, start, matchGlobs(untouchable));
  const changes = (await diffTrees(repository, start, tree)).map(
    ({ path, after }) => `${after?.mode ?? 'gone'} ${path}`,
  );
  return { changes, omitted };
}

test('an untouched lane is its base, whatever its names and attributes', async () => {
  const rig = new Rig({ '.gitattributes': '* text eol=crlf ident\n', 'a b/"é\n.txt': '$Id$\n' });
  writeFileSync(Buffer.concat([Buffer.from(`${rig.dir}/`), Buffer.from([0xe9])]), 'latin1 name');
  rig.git('init', '-q');
  rig.commit();
  expect(await snapshotAfter(rig, ':')).toEqual({ changes: [], omitted: [] });
});

test("the folder's ignore rules decide, and tracked files always count", async () => {
  const rig = Rig.repo({ '.gitignore': '*.log\nbuild/\n', 'pkg/.gitignore': '!keep.log\n/tmp\n' });
  rig.write({ 'build/tracked': 'old' }).git('add', '-f', 'build/tracked');
  rig.commit();
  const script =
    'sed -i s/.\\.log/hidden.js/ .gitignore; mkdir -p pkg/tmp node_modules; touch hidden.js a.log pkg/keep.log pkg/tmp/x build/new node_modules/x; echo new > build/tracked';
  expect((await snapshotAfter(rig, script)).changes).toEqual([
    'file .gitignore',
    'file a.log',
    'file build/tracked',
    'file pkg/keep.log',
  ]);
});

test('links are kept as links, and pipes, nested repositories and huge files are not read', async () => {
  const rig = Rig.repo({ 'dir/a': 'a', file: 'f', run: 'r' });
  const outside = rig.folder('outside', { secret: 'mine' });
  const script = `rm -r dir file; ln -s ${outside} dir; mkdir file; echo x > file/x; chmod +x run; mkfifo pipe; git init -q nested; truncate -s 50G huge`;
  expect(await snapshotAfter(rig, script)).toEqual({
    changes: ['link dir', 'gone dir/a', 'gone file', 'file file/x', 'executable run'],
    omitted: [
      { path: 'huge', why: 'oversized' },
      { path: 'nested', why: 'nested-repository' },
    ],
  });
});

test('held-out paths stay as the base has them', async () => {
  const rig = Rig.repo({ 'heldout/a': 'a', 'heldout/b': 'b' });
  expect(
    (await snapshotAfter(rig, 'rm heldout/a; echo x > heldout/b; touch heldout/c', ['heldout/**'])).changes,
  ).toEqual([]);
});

test("a file in a folder's place does not take the folder's held-out files with it", async () => {
  const rig = Rig.repo({ 'test/seen': 'a', 'test/hidden/b': 'b' });
  expect((await snapshotAfter(rig, 'rm -r test; ln -s spec test', ['test/hidden'])).changes).toEqual([
    'gone test/seen',
  ]);
});

test('a held-out file is left out whatever bytes its name has', async () => {
  const rig = Rig.repo({ seen: '', 'heldout/é': '' });
  writeFileSync(Buffer.concat([Buffer.from(`${rig.dir}/heldout/`), Buffer.from([0xe9])]), 'latin1 name');
  const { repository } = await rig.project();
  const tree = await withoutPaths(repository, rig.git('rev-parse', `${rig.commit()}^{tree}`), matchGlobs(['heldout']));
  expect(rig.git('ls-tree', '-r', '--name-only', tree)).toBe('seen');
});

test.each([
  ['one deletes what the other edits', { f: null }, { f: 'edited' }],
  ['both add one path', { n: 'ours' }, { n: 'theirs' }],
  ['a file meets a folder', { n: 'file' }, { 'n/x': 'inside' }],
  ['both change a binary file', { f: '\0ours' }, { f: '\0theirs' }],
])('changes conflict, either way round, where %s', async (_, ours, theirs) => {
  const rig = Rig.repo({ f: 'base', other: '' });
  const { repository } = await rig.project();
  const treeWith = (files) => {
    rig.git('checkout', '-q', '--detach', 'main');
    return rig.git('rev-parse', `${rig.commit(files)}^{tree}`);
  };
  const [base, a, b] = [treeWith({}), treeWith(ours), treeWith(theirs)];
  for (const [changed, onto] of [
    [a, b],
    [b, a],
  ]) {
    expect(await replay(repository, base, changed, onto, () => false)).toMatchObject({
      tree: onto,
      conflicts: { length: 1 },
    });
  }
});

test('two globs that match one path are said to overlap', () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const glob = joined('a', 'b', 'ab', '*', '**', 'a*', '{a,b}');
  const overlaps = (a, b, path) => !(matchGlobs([a])(path) && matchGlobs([b])(path)) || globsMayOverlap(a, b);
  fc.assert(fc.property(glob, glob, joined('a', 'b', 'ab'), overlaps), { seed: 3, numRuns: 2000 });
  expect(globsMayOverlap('src/a/**', 'src/ab/**')).toBe(false);
});
