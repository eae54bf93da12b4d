import { posix } from 'node:path';
import { WORKDIR } from './places.ts';

const withoutExtension = (path: string) => path.slice(0, path.length - posix.extname(path).length);

/** The files of the tree that ran, for telling which of them a report means. */
export class Sources {
  readonly paths: ReadonlySet<string>;
  /** The text of a file, as it was before anything ran. */
  readonly read: (path: string) => string;
  readonly #byStem = new Map<string, string[]>();

  constructor(paths: Iterable<string>, read: (path: string) => string) {
    this.paths = new Set(paths);
    this.read = read;
    for (const path of this.paths) {
      const stem = posix.basename(withoutExtension(path));
      this.#byStem.set(stem, this.#byStem.get(stem) ?? []);
      this.#byStem.get(stem)?.push(path);
    }
  }

  /** A runner names files from where it was started, and names compiled tests by their output. */
  fileAt(reported: string): string {
    if (reported === '') return '';
    const path = posix.relative(WORKDIR, posix.resolve(WORKDIR, reported));
    if (this.paths.has(path)) return path;
    return this.#nearest(withoutExtension(path).split('/'), 1) ?? path;
  }

  /** Splits a name such as `tests.test_sum.TestEmpty` into its file and the classes in it. */
  fileOfClass(name: string, extension = ''): { file: string; classes: string[] } | undefined {
    const parts = name.split(/[.$]/);
    for (let length = parts.length; length > 0; length--) {
      const file = this.#nearest(parts.slice(0, length), length, extension);
      if (file) return { file, classes: parts.slice(length) };
    }
    return undefined;
  }

  /** The one file whose path ends with the most of these parts. Among equals, the shallowest. */
  #nearest(parts: string[], atLeast: number, extension = ''): string | undefined {
    const ranked = (this.#byStem.get(parts.at(-1) ?? '') ?? [])
      .filter((path) => path.endsWith(extension))
      .map((path) => {
        const own = withoutExtension(path).split('/');
        let shared = 0;
        while (shared < parts.length && own.at(-1 - shared) === parts.at(-1 - shared)) shared++;
        return { path, shared, depth: own.length };
      })
      .filter(({ shared }) => shared >= atLeast)
      .sort((a, b) => b.shared - a.shared || a.depth - b.depth);
    const [best, next] = ranked;
    return best && (best.shared !== next?.shared || best.depth !== next.depth) ? best.path : undefined;
  }
}
