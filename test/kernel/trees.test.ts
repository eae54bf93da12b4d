import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Repository } from '../../src/kernel/git/repository.ts';
import { changesIn, diffTrees, editTree, readBlobs, writeBlobs } from '../../src/kernel/git/trees.ts';
import { Rig } from '../support/rig.ts';

const MODES = { file: '100644', executable: '100755', link: '120000', submodule: '160000' };
const NAMES = ['a', 'a', 'a', 'a.b', 'a-', 'a0', 'é', 'x\ny', '.github', '.gitmodules', '.GIT', 'git~1', '.git.', '..'];

async function open(hash = 'sha1') {
  const rig = new Rig();
  rig.git('init', '-q', '-b', 'main', `--object-format=${hash}`);
  rig.commit({ a: 'a' });
  vi.stubEnv('ASSAY_HOME', join(rig.base, 'a "quoted\\ é'));
  const repository = await Repository.find(rig.dir);
  onTestFinished(() => {
    repository.close();
    vi.unstubAllEnvs();
  });
  return { rig, repository };
}

test.each(['sha1', 'sha256'])("trees are edited and compared as git's own index would, with %s", async (hash) => {
  const { rig, repository } = await open(hash);
  const ids = await writeBlobs(repository, [Buffer.from('1\r\n'), Buffer.from('')]);
  const git = (args, input = '') => execFileSync('git', args, { cwd: rig.dir, env: rig.env, input, stdio: 'pipe' });
  const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const entry = fc.record({ mode: fc.constantFrom(...Object.keys(MODES)), id: fc.constantFrom(...ids) });
  let tree = await repository.treeOf(await repository.commit('main'));

  for (const edits of fc.sample(fc.array(fc.tuple(path, fc.option(entry, { freq: 3 }))), { seed: 7, numRuns: 30 })) {
    const removals = edits.flatMap(([name, to]) => (to ? [] : `0 ${'0'.repeat(tree.length)}\t${name}\0`));
    const additions = edits.flatMap(([name, to]) => (to ? `${MODES[to.mode]} ${to.id}\t${name}\0` : []));
    const edited = await editTree(repository, tree, edits);
    const changes = await diffTrees(repository, tree, edited);
    git(['update-index', '-z', '--index-info'], [...removals, ...additions].join(''));
    expect(edited).toBe(rig.git('write-tree'));
    const bytes = git(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', tree, edited]);
    expect(changes).toEqual(changesIn({ bytes }));
    tree = edited;
  }
});

test('the git that stays sees moved refs, pruned commits and objects of any size, and is replaced if it dies', async () => {
  const { rig, repository } = await open();
  const first = await repository.findCommit('refs/heads/main');
  const second = rig.commit({ b: 'b' });
  rig.git('gc', '-q');
  expect(await repository.findCommit('refs/heads/main')).toBe(second);
  rig.git('reset', '-q', '--hard', first);
  expect(await repository.findCommit('refs/heads/main')).toBe(first);
  rig.git('reflog', 'expire', '--expire=now', '--all');
  rig.git('gc', '-q', '--prune=now');
  expect(await repository.findCommit(second)).toBeUndefined();

  const contents = [0, 1, 65_500, 3_000_000].map((size) => Buffer.alloc(size, `${first} blob 3\n`));
  const ids = await writeBlobs(repository, contents);
  const contentOf = await readBlobs(repository, ids);
  expect(ids.map((id, index) => contentOf(id).equals(contents[index]))).toEqual([true, true, true, true]);

  const damaged = `.git/objects/${ids[1].slice(0, 2)}/${ids[1].slice(2)}`;
  rmSync(join(rig.dir, damaged));
  rig.write({ [damaged]: 'damaged' });
  await expect(repository.readObjects([`${ids[1]}^{blob}`, '@{upstream}'])).rejects.toThrow('git cat-file failed');
  expect(await repository.findCommit(first)).toBe(first);
});
