import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ASSAY_IDENTITY, type Repository, type TreeId } from './repository.ts';
import { runGit } from './run.ts';

/**
 * Fills an empty folder with a tree's exact bytes, as a repository of one commit.
 * It holds that tree's objects and no others, so neither history nor held-out files can be dug out of it.
 */
export async function checkOutAlone(repository: Repository, tree: TreeId, folder: string): Promise<void> {
  const gitDir = join(folder, '.git');
  layOutGitDir(gitDir, repository.hash);
  const env = {
    ...ASSAY_IDENTITY,
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    // Lent for these calls only: nothing on disk points back to the user's repository.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.gitDir, 'objects')),
  };
  const git = (args: string[], input?: string) => runGit(folder, args, { env, input });

  const commit = (await git(['commit-tree', tree, '-m', 'Base'])).text;
  writeFileSync(join(gitDir, 'refs/heads/main'), `${commit}\n`);
  const pack = [
    'pack-objects',
    '--quiet',
    '--revs',
    '--window=0',
    '--compression=1',
    join(gitDir, 'objects/pack/pack'),
  ];
  const steps = await Promise.allSettled([git(pack, `${commit}\n`), git(['read-tree', '--reset', '-u', tree])]);
  for (const step of steps) if (step.status === 'rejected') throw step.reason;
}

function layOutGitDir(gitDir: string, hash: string): void {
  for (const name of ['objects/pack', 'refs/heads', 'info']) mkdirSync(join(gitDir, name), { recursive: true });
  const format =
    hash === 'sha1'
      ? 'repositoryformatversion = 0'
      : `repositoryformatversion = 1\n[extensions]\nobjectformat = ${hash}`;
  writeFileSync(join(gitDir, 'config'), `[core]\n${format}\n[user]\nname = Assay\nemail = assay@localhost\n`);
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
  // Outranks the tree's own attributes: the bytes that run are the bytes that land.
  writeFileSync(join(gitDir, 'info/attributes'), '* -text -filter -ident -working-tree-encoding\n');
}
