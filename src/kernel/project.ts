import { existsSync, realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { loadDriver } from '../util/database.ts';
import { AssayError, errorCode } from '../util/errors.ts';
import { Repository } from './git/repository.ts';
import { homePath } from './home.ts';
import { claimId, identify, type ProjectFolder } from './identity.ts';
import type { Log } from './log/log.ts';
import { openLog } from './log/open.ts';
import { Memo } from './memo.ts';
import { followProject, isRegistered, registerProject } from './registry.ts';
import { Store } from './store.ts';
import type { Content } from './tree.ts';

/** A repository, or a plain folder, with its own log and store. */
export class Project {
  /** Names this project's folders under the user's home. All worktrees of a repository share it, and it outlasts a move. */
  readonly id: string;
  readonly root: string;
  readonly repository: Repository | undefined;
  /** In a repository this is inside the git directory, where `git clean` cannot take it. */
  readonly stateDir: string;
  readonly store: Store;
  readonly memo: Memo;
  readonly #folder: ProjectFolder;
  #log: Log | undefined;

  private constructor(root: string, repository: Repository | undefined) {
    this.#folder = { path: repository?.gitDir ?? root, isGit: repository !== undefined };
    this.id = identify(this.#folder);
    this.root = root;
    this.repository = repository;
    this.stateDir = repository ? join(repository.gitDir, 'assay') : homePath('state', 'folders', this.id);
    // The log is begun before anything is stored, so a store without one means that it was lost.
    this.store = new Store(join(this.stateDir, 'store'), () => this.log);
    this.memo = new Memo(join(this.stateDir, 'memo'));
    if (existsSync(this.stateDir) || isRegistered(this.id)) this.settle();
  }

  static async open(folder: string = process.cwd()): Promise<Project> {
    // The driver loads while git looks.
    const [repository] = await Promise.all([Repository.find(folder), Promise.resolve().then(loadDriver)]);
    return new Project(repository?.root ?? realpathSync(folder), repository);
  }

  get log(): Log {
    if (!this.#log) this.settle();
    this.#log ??= openLog(this.stateDir, this.store);
    return this.#log;
  }

  /** Records where the project is now, so that it is known again after a move. */
  settle(): void {
    try {
      claimId(this.id, this.#folder);
      followProject(this);
    } catch (error) {
      // On a disk that is full or read-only, the next command finds the same id and tries again.
      if (!errorCode(error)) throw error;
    }
  }

  /** Lists it for the watchdog and the dashboard. */
  register(): void {
    registerProject(this);
    this.settle();
  }

  lockPath(name: string): string {
    return join(this.stateDir, 'locks', name);
  }

  close(): void {
    this.#log?.close();
    this.#log = undefined;
    this.repository?.close();
  }
}

export function requireRepository(project: Project): Repository {
  if (project.repository) return project.repository;
  throw new AssayError('no-repository', `${project.root} is not in a git repository.`, {
    hint: 'Run this inside one, name one with -C DIR, or make one with `git init`.',
  });
}

export function contentOf(project: Project): Content {
  return { repository: requireRepository(project), store: project.store };
}

/** The person at the keyboard, for approvals and notes: as git knows them, else by their login. */
export async function whoIsAsking({ repository }: Project): Promise<string> {
  const known = await repository?.ask(['var', 'GIT_AUTHOR_IDENT'], [128]);
  return known?.replace(/ \d+ [+-]\d+$/, '') ?? userInfo().username;
}
