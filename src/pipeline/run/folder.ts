import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { homeFolders } from '../../kernel/home.ts';
import { type Mount, WORKDIR } from '../../sandbox/grant.ts';
import { tolerating } from '../../util/errors.ts';
import { foldersAbove, isInside, lstatIfPresent } from '../../util/files.ts';
import type { PathTest } from '../../util/globs.ts';

export const OUTPUT_FILE = 'output.ae.json';

/** Git and Assay obey these, so a node may not make one either. */
const COMMANDING = ['.git', '.assay', 'assay.toml'];
/** Every node can read these, so a file or a secret that is written to one could reach the network. */
export const PACKAGE_FOLDERS = ['node_modules', '.venv', 'venv'];
const OWN_FILES = new Set([...COMMANDING, OUTPUT_FILE, `${OUTPUT_FILE}.receipt.json`]);
const ENV_FILE = /^\.env(rc|\..*)?$|\.env$/s;

export interface FolderRules {
  /** What `isHeldOut` takes paths from. */
  root: string;
  isHeldOut: PathTest;
  /** Assay's state for this project, wherever it is. A copy of a tree holds none. */
  stateDir?: string;
  /** The real paths of the packages that nodes get, whatever their names. */
  installed?: string[];
}

/** The user's folder, as nodes may see it. */
export class WorkingFolder {
  readonly path: string;
  readonly #rules: FolderRules;
  readonly #own: string[];
  readonly #absent: Set<string>;
  #hidden: string[] | undefined;

  constructor(path: string, rules: FolderRules) {
    this.path = realpathSync(path);
    this.#rules = rules;
    this.#own = [...homeFolders(), ...(rules.stateDir ? [rules.stateDir] : [])].map(realOrGiven);
    this.#absent = new Set([...COMMANDING, ...PACKAGE_FOLDERS].filter((name) => !this.#has(name)));
  }

  /** Why no node may see it, if none may. */
  get refusal(): string | undefined {
    if (isInside(realOrGiven(homedir()), this.path)) return 'The working folder is your home folder, or above it.';
    const fromRoot = relative(this.#rules.root, this.path);
    const isPrivate = fromRoot !== '' && isInside(this.path, this.#rules.root) && this.#rules.isHeldOut(fromRoot);
    const isInGit = this.path.split('/').includes('.git');
    return isPrivate || isInGit ? 'The working folder is one that nodes may not see.' : undefined;
  }

  /** `also` are more paths to hide. */
  mounts(access: 'read' | 'write', also: string[], mayInstall: boolean): Mount[] {
    const hidden = [...this.#covered(), ...also];
    const packages = access === 'write' ? this.#packages() : [];
    // A folder that is a mount cannot be renamed, so what is hidden or installed stays where the next sandbox looks.
    const above = access === 'write' ? [...this.#covered(), ...packages].flatMap(foldersAbove) : [];
    const pinned = [...new Set([...above, ...packages])].sort();
    const isLocked = (path: string) => !mayInstall && packages.some((top) => `${path}/`.startsWith(`${top}/`));
    const ends = (path: string) => ({ source: join(this.path, path), target: join(WORKDIR, path) });
    return [
      ...['.', ...pinned].map((path) => ({ access: isLocked(path) ? 'read' : access, ...ends(path), isUsers: true })),
      ...hidden.map((path) => ({ access: 'hidden' as const, target: join(WORKDIR, path) })),
    ];
  }

  /** Every file and link that a node could write, by its path from here. A `.env` made in this run is one. */
  files(): string[] {
    const covered = new Set(this.#covered());
    const files: string[] = [];
    this.#walk('', (path, entry) => {
      if (covered.has(path) || this.#own.includes(join(this.path, path))) return false;
      if (!entry.isDirectory()) files.push(path);
      return true;
    });
    return files;
  }

  /** Renames what a node made that git or Assay would obey or load, and returns its name. */
  disarm(suffix: string, mayInstall: boolean): string | undefined {
    for (const name of mayInstall ? PACKAGE_FOLDERS : []) {
      if (this.#has(name)) this.#absent.delete(name);
      else this.#absent.add(name);
    }
    const made = [...this.#absent].filter((name) => this.#has(name));
    for (const name of made) renameSync(join(this.path, name), join(this.path, `${name}.${suffix}`));
    return made[0];
  }

  #has(name: string): boolean {
    return lstatIfPresent(join(this.path, name)) !== undefined;
  }

  #packages(): string[] {
    const paths = [...PACKAGE_FOLDERS.map((name) => join(this.path, name)), ...(this.#rules.installed ?? [])];
    return paths
      .filter((path) => path !== this.path && isInside(path, this.path) && lstatIfPresent(path)?.isDirectory())
      .map((path) => relative(this.path, path));
  }

  #covered(): string[] {
    this.#hidden ??= this.#findHidden();
    return this.#hidden;
  }

  #findHidden(): string[] {
    const hidden = new Set<string>();
    this.#walk('', (path, entry) => {
      if (!this.#isHidden(path, entry)) return entry.name !== 'node_modules';
      // A link cannot be covered, but what it leads to can. One that leaves the folder leads nowhere in a sandbox.
      const real = entry.isSymbolicLink() ? realOrGiven(join(this.path, path)) : join(this.path, path);
      const isLink = lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink();
      if (!isLink && real !== this.path && isInside(real, this.path)) hidden.add(relative(this.path, real));
      return false;
    });
    return [...hidden].filter((path) => !foldersAbove(path).some((folder) => hidden.has(folder)));
  }

  #isHidden(path: string, entry: Dirent): boolean {
    const full = join(this.path, path);
    if (OWN_FILES.has(entry.name) || this.#own.includes(full)) return true;
    if (!entry.isDirectory() && ENV_FILE.test(entry.name)) return true;
    // A workspace of modules keeps its held-out tests beside its wiring, wherever that is.
    if (entry.name === 'heldout' && existsSync(join(dirname(full), 'wiring.toml'))) return true;
    return isInside(full, this.#rules.root) && this.#rules.isHeldOut(relative(this.#rules.root, full));
  }

  /** `visit` says whether to go into a folder. */
  #walk(folder: string, visit: (path: string, entry: Dirent) => boolean): void {
    for (const entry of entriesOf(join(this.path, folder))) {
      const path = join(folder, entry.name);
      if (visit(path, entry) && entry.isDirectory()) this.#walk(path, visit);
    }
  }
}

function entriesOf(folder: string): Dirent[] {
  return tolerating(['EACCES', 'ENOENT'], () => readdirSync(folder, { withFileTypes: true })) ?? [];
}

function realOrGiven(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
