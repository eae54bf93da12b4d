import { realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { sha256 } from './digest.ts';
import { AssayError } from './errors.ts';
import { Repository } from './git/repository.ts';
import { homePath } from './home.ts';
import { Log } from './log/log.ts';
import { Memo } from './memo.ts';
import { Store } from './store.ts';

/** A repository, or a plain folder, with its own log and store. */
export class Project {
  /** Names this project's folders under the user's home. All worktrees of a repository share it. */
  readonly id: string;
  readonly root: string;
  readonly repository: Repository | undefined;
  /** In a repository this is inside the git directory, where `git clean` cannot take it. */
  readonly stateDir: string;
  readonly store: Store;
  readonly memo: Memo;
  #log: Log | undefined;

  private constructor(root: string, repository: Repository | undefined) {
    this.id = sha256(repository?.gitDir ?? root).slice(0, 16);
    this.root = root;
    this.repository = repository;
    this.stateDir = repository ? join(repository.gitDir, 'assay') : homePath('state', 'folders', this.id);
    this.store = new Store(join(this.stateDir, 'store'));
    this.memo = new Memo(join(this.stateDir, 'memo'));
  }

  static async open(folder: string = process.cwd()): Promise<Project> {
    const repository = await Repository.find(folder);
    return new Project(repository?.root ?? realpathSync(folder), repository);
  }

  get log(): Log {
    this.#log ??= new Log(join(this.stateDir, 'log.db'));
    return this.#log;
  }

  lockPath(name: string): string {
    return join(this.stateDir, 'locks', name);
  }

  close(): void {
    this.#log?.close();
    this.#log = undefined;
  }
}

export function requireRepository(project: Project): Repository {
  if (project.repository) return project.repository;
  throw new AssayError('no-repository', `${project.root} is not in a git repository.`, {
    hint: 'Run this inside one, name one with -C DIR, or make one with `git init`.',
  });
}

/** The person at the keyboard, for approvals and notes: as git knows them, else by their login. */
export async function whoIsAsking({ repository }: Project): Promise<string> {
  const known = await repository?.git(['var', 'GIT_AUTHOR_IDENT'], { allow: [128] });
  return known?.code === 0 ? known.text.replace(/ \d+ [+-]\d+$/, '') : userInfo().username;
}
