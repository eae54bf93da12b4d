import { posix } from 'node:path';
import { isBelow } from '../../util/globs.ts';
import { WORKDIR } from './places.ts';

const QUOTED = /(["'`])(?:\\.|(?!\1)[^\\\n]){1,500}\1/g;
const withoutExtension = (path: string) => path.slice(0, path.length - posix.extname(path).length);

/** The files of the tree that ran, for telling which of them a report means. */
export class Sources {
  readonly paths: ReadonlySet<string>;
  /** The text of a file, as it was before anything ran. */
  readonly read: (path: string) => string;
  readonly #byStem = new Map<string, string[]>();

  readonly #start: string;
  #byQuote: Map<string, string> | undefined;

  /** `start` is the folder that the runner was started in. */
  constructor(paths: Iterable<string>, read: (path: string) => string, start = '.') {
    this.#start = start;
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
    const from = (folder: string) => posix.relative(WORKDIR, posix.resolve(WORKDIR, folder, reported));
    const path = this.paths.has(from(this.#start)) ? from(this.#start) : from('.');
    if (this.paths.has(path)) return path;
    return this.#nearest(withoutExtension(path).split('/'), 1) ?? path;
  }

  /** The file that has this title in quotes, among those that can be read. Empty unless there is just one. */
  fileQuoting(title: string): string {
    this.#byQuote ??= this.#indexQuotes();
    return this.#byQuote.get(title) ?? '';
  }

  #indexQuotes(): Map<string, string> {
    const files = new Map<string, string>();
    for (const path of [...this.paths].filter((path) => isBelow(path, this.#start))) {
      for (const [quoted] of this.read(path).matchAll(QUOTED)) {
        const text = quoted.slice(1, -1).replace(/\\(.)/g, '$1');
        files.set(text, (files.get(text) ?? path) === path ? path : '');
      }
    }
    return files;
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

  /** The one file whose path ends with the most of these parts. Among equals, the shallowest where it started. */
  #nearest(parts: string[], atLeast: number, extension = ''): string | undefined {
    const ranked = (this.#byStem.get(parts.at(-1) ?? '') ?? [])
      .filter((path) => path.endsWith(extension))
      .map((path) => {
        const own = withoutExtension(path).split('/');
        let shared = 0;
        while (shared < parts.length && own.at(-1 - shared) === parts.at(-1 - shared)) shared++;
        return { path, shared, depth: own.length + (isBelow(path, this.#start) ? 0 : 1000) };
      })
      .filter(({ shared }) => shared >= atLeast)
      .sort((a, b) => b.shared - a.shared || a.depth - b.depth);
    const [best, next] = ranked;
    return best && (best.shared !== next?.shared || best.depth !== next.depth) ? best.path : undefined;
  }
}
