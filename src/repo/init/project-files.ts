import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../kernel/git/repository.ts';
import { splitRecords } from '../../kernel/git/run.ts';
import { decodeText } from '../../util/files.ts';
import { matchGlobs } from '../../util/globs.ts';

/** Lock files are read too. */
const LARGEST_FILE = 32 * 2 ** 20;
/** Enough to learn a repository's habits. */
const FILES_SEARCHED = 2000;

/** The checkout's files, committed or not, less those that git ignores: no sandbox will have those. Nothing in it is run. */
export class ProjectFiles {
  readonly root: string;
  readonly #paths: Set<string>;

  private constructor(root: string, paths: string[]) {
    this.root = root;
    this.#paths = new Set(paths);
  }

  static async of(repository: Repository): Promise<ProjectFiles> {
    const paths = splitRecords(await repository.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
    return new ProjectFiles(
      repository.root,
      paths.filter((path) => !/(^|\/)(node_modules|site-packages)\//.test(path)),
    );
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  find(...globs: string[]): string[] {
    return [...this.#paths].filter(matchGlobs(globs)).sort();
  }

  /** Empty for a file that is absent, a link or huge. */
  read(path: string): string {
    return decodeText(this.#bytes(path), path);
  }

  mentions(pattern: RegExp, ...globs: string[]): boolean {
    return this.find(...globs)
      .slice(0, FILES_SEARCHED)
      .some((path) => pattern.test(this.#bytes(path).toString()));
  }

  #bytes(path: string): Buffer {
    const file = join(this.root, path);
    const stat = this.has(path) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
    return stat?.isFile() && stat.size <= LARGEST_FILE ? readFileSync(file) : Buffer.alloc(0);
  }
}
