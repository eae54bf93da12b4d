import { AssayError } from '../../util/errors.ts';
import { askBatch, endBatches } from './batch.ts';
import { type GitOptions, type GitResult, runGit } from './run.ts';

export type CommitId = string & { readonly __brand: 'CommitId' };
export type TreeId = string & { readonly __brand: 'TreeId' };
export type BlobId = string & { readonly __brand: 'BlobId' };

/** Signs what Assay commits for itself, and for a user whom git does not know. */
export const ASSAY_IDENTITY = {
  GIT_AUTHOR_NAME: 'Assay',
  GIT_AUTHOR_EMAIL: 'assay@localhost',
  GIT_COMMITTER_NAME: 'Assay',
  GIT_COMMITTER_EMAIL: 'assay@localhost',
};

/** It means the same in every worktree, and git cannot fail to parse it. */
const PLAIN_NAME = /^([0-9a-f]{40,64}|refs\/(heads|remotes|notes|assay)(\/\w[\w-]*)+)$/;

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

/** The user's repository. Assay never opens one that an agent could write. */
export class Repository {
  #identity: Promise<Record<string, string>> | undefined;

  private constructor(
    /** The top of the checkout that the command ran in. */
    readonly root: string,
    /** The git directory that all of its worktrees share. */
    readonly gitDir: string,
    readonly hash: 'sha1' | 'sha256',
    private readonly hasWorkTree = true,
  ) {}

  static async find(folder: string): Promise<Repository | undefined> {
    const ask = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', '--show-object-format'];
    const { code, text, stderr } = await runGit(folder, ask, { allow: [128] });
    if (code !== 0 && stderr.includes('not a git repository')) return undefined;
    const [root, gitDir, hash] = text.split('\n');
    if (code !== 0 || !root || !gitDir) throw new AssayError('git-failed', `git cannot open ${folder}: ${stderr}`);
    return new Repository(root, gitDir, hash === 'sha256' ? 'sha256' : 'sha1');
  }

  /** The same objects, read by a git that is shown no checkout. */
  withoutWorkTree(): Repository {
    return new Repository(this.root, this.gitDir, this.hash, false);
  }

  git(args: string[], options?: GitOptions): Promise<GitResult> {
    return this.hasWorkTree ? runGit(this.root, args, options) : runGit(this.gitDir, ['--bare', ...args], options);
  }

  /** Undefined where git says no, by one of these exit codes. */
  async ask(args: string[], no = [1]): Promise<string | undefined> {
    const { code, text } = await this.git(args, { allow: no });
    return code === 0 ? text : undefined;
  }

  /** Each name is one line, and does not depend on the worktree. Undefined stands for one that names nothing. */
  async readObjects(names: string[]): Promise<(GitObject | undefined)[]> {
    return (await askBatch(this.gitDir, ['cat-file', '--batch'], names)).map(({ line, body: content }) => {
      const [id = '', type = ''] = line.split(' ');
      return content && { id, type, content };
    });
  }

  /** Lets go of the git processes that were kept for it. It can still be used. */
  close(): void {
    endBatches(this.gitDir);
  }

  async findCommit(revision: string): Promise<CommitId | undefined> {
    if (PLAIN_NAME.test(revision))
      return (await this.readObjects([`${revision}^{commit}`]))[0]?.id as CommitId | undefined;
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
    return (await this.ask(args, [1, 128])) as CommitId | undefined;
  }

  /** Resolves a revision that the user named. */
  async commit(revision: string): Promise<CommitId> {
    const commit = await this.findCommit(revision);
    if (!commit) throw new AssayError('unknown-revision', `There is no commit "${revision}" in this repository.`);
    return commit;
  }

  /** Given a tree, it returns that. */
  async treeOf(commit: CommitId | TreeId): Promise<TreeId> {
    const [tree] = await this.readObjects([`${PLAIN_NAME.test(commit) ? commit : await this.commit(commit)}^{tree}`]);
    if (!tree) throw new AssayError('git-failed', `The repository has lost the object ${commit}.`);
    return tree.id as TreeId;
  }

  async currentBranch(): Promise<string | undefined> {
    return (await this.ask(['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '');
  }

  async isAncestor(ancestor: CommitId, commit: CommitId): Promise<boolean> {
    // 128: the ancestor is no longer in the repository at all.
    return (await this.git(['merge-base', '--is-ancestor', ancestor, commit], { allow: [1, 128] })).code === 0;
  }

  async isShallow(): Promise<boolean> {
    return (await this.git(['rev-parse', '--is-shallow-repository'])).text === 'true';
  }

  /** From the user's own git configuration. */
  setting(name: string, type?: 'bool' | 'path'): Promise<string | undefined> {
    return this.ask(['config', ...(type ? [`--type=${type}`] : []), '--get', name]);
  }

  /** Makes a commit, and moves no ref. With `sign`, the user's key signs it, and may ask for its passphrase. */
  async commitTree(tree: TreeId, parents: CommitId[], message: string, { sign = false } = {}): Promise<CommitId> {
    const args = ['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', sign ? '--gpg-sign' : '--no-gpg-sign', tree];
    const options = { input: message.replaceAll('\0', ''), env: await this.identity(), interactive: sign };
    return (await this.git([...args, ...parents.flatMap((parent) => ['-p', parent])], options)).text as CommitId;
  }

  async setRef(ref: string, commit: CommitId): Promise<void> {
    await this.git(['update-ref', ref, commit], { env: await this.identity() });
  }

  /** The variables that let git commit: none where the user has told git who they are. */
  identity(): Promise<Record<string, string>> {
    this.#identity ??= this.ask(['var', 'GIT_COMMITTER_IDENT'], [128]).then((known) => (known ? {} : ASSAY_IDENTITY));
    return this.#identity;
  }
}
