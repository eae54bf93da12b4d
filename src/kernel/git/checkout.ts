import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { allEnded } from '../../util/slots.ts';
import { isAttributesFile } from './attributes.ts';
import { objectIdOf } from './objects.ts';
import type { Repository, TreeId } from './repository.ts';
import { runGit } from './run.ts';
import { diffTrees, editTree } from './trees.ts';

const NO_SETTINGS = ['-c', 'core.attributesFile=/dev/null', '-c', 'core.autocrlf=false', '-c', 'core.safecrlf=false'];
const IN_PARALLEL = [
  '-c',
  `checkout.workers=${Math.min(8, availableParallelism())}`,
  '-c',
  'checkout.thresholdForParallelism=1000',
];

/**
 * Fills an empty folder with a tree, as a repository of one commit. Line ends and encodings are as a clone would
 * have them under the attributes of `base`. No filter runs, and no setting of this machine counts.
 * It holds that tree's objects and no others, so neither history nor held-out files can be dug out of it.
 * The folder may also hold an untouched checkout with its index. Only what differs is then written.
 * With `parent`, that tree is there too, as the commit before.
 */
export async function checkOutAlone(
  repository: Repository,
  tree: TreeId,
  folder: string,
  base = tree,
  parent?: TreeId,
): Promise<void> {
  const gitDir = join(folder, '.git');
  layOutGitDir(gitDir, repository.hash, '* -filter\n');
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: folder,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    // Lent for these calls only: nothing on disk points back to the user's repository.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.gitDir, 'objects')),
  };
  const git = (args: string[], input?: string) => runGit(folder, [...NO_SETTINGS, ...args], { env, input });
  const writeFiles = async () => {
    const ruled = await withAttributesOf(repository, tree, base);
    await git([...IN_PARALLEL, 'read-tree', '--reset', '-u', ruled]);
    if (ruled !== tree) await git(['read-tree', '-m', '-u', ruled, tree]);
  };

  const first = writeCommit(repository, gitDir, `tree ${parent ?? tree}`, 'Base');
  const commit = parent ? writeCommit(repository, gitDir, `tree ${tree}\nparent ${first}`, 'Earlier work') : first;
  writeFileSync(join(gitDir, 'refs/heads/main'), `${commit}\n`);
  const pack = ['pack-objects', '--quiet', '--revs', '--window=0', '--compression=1'];
  await allEnded([git([...pack, join(gitDir, 'objects/pack/pack')], `${commit}\n`), writeFiles()]);
}

/** As a loose object, which spares a process for each run of a check. */
function writeCommit(repository: Repository, gitDir: string, links: string, message: string): string {
  const who = `Assay <assay@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const content = Buffer.from(`${links}\nauthor ${who}\ncommitter ${who}\n\n${message}\n`);
  const id = objectIdOf(repository, 'commit', content);
  const folder = join(gitDir, 'objects', id.slice(0, 2));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, id.slice(2)), deflateSync(`commit ${content.length}\0${content}`));
  return id;
}

async function withAttributesOf(repository: Repository, tree: TreeId, base: TreeId): Promise<TreeId> {
  const changes = tree === base ? [] : await diffTrees(repository, base, tree);
  const rules = changes.filter(({ path }) => isAttributesFile(path));
  return editTree(repository, tree, new Map(rules.map(({ path, before }) => [path, before])));
}

/** `attributes` outrank those of any tree. */
export function layOutGitDir(gitDir: string, hash: string, attributes: string): void {
  for (const name of ['objects/pack', 'refs/heads', 'info']) mkdirSync(join(gitDir, name), { recursive: true });
  const format = hash === 'sha1' ? '0' : `1\n[extensions]\nobjectformat = ${hash}`;
  const user = '[user]\nname = Assay\nemail = assay@localhost\n';
  writeFileSync(join(gitDir, 'config'), `[core]\nrepositoryformatversion = ${format}\n${user}`);
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(join(gitDir, 'info/attributes'), attributes);
}
