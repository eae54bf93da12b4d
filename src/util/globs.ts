import picomatch from 'picomatch';
import { remembered } from './collections.ts';

export type PathTest = (path: string) => boolean;

const MOST_COMPILED = 200;
const compiled = new Map<string, PathTest>();

/** Matches paths from the root, dot files included. A pattern that names a folder matches all that is in it. */
export function matchGlobs(globs: readonly string[]): PathTest {
  const patterns = globs
    .map((glob) => glob.replace(/^\.?\/+|\/+$/g, ''))
    .map((glob) => (/^\.?$/.test(glob) ? '**' : glob));
  if (patterns.length === 0) return () => false;
  const key = JSON.stringify(patterns);
  if (compiled.size >= MOST_COMPILED) compiled.clear();
  return remembered(compiled, key, () => compile(patterns));
}

function compile(patterns: string[]): PathTest {
  // Without the `s` flag, a name that holds a line break would slip past every wildcard.
  const orInside = patterns.flatMap((glob) => [glob, `${glob}/**`]);
  const sources = orInside.map((glob) => picomatch.makeRe(glob, { dot: true, nonegate: true, flags: 's' }));
  const exact = new Set(orInside);
  return (path) => path !== '' && (exact.has(path) || sources.some((source) => source.test(path)));
}

/** A glob that matches this very path, whatever characters it holds. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

/** For paths from the root, which is `.`. A folder is below itself. */
export function isBelow(path: string, folder: string): boolean {
  return folder === '.' || `${path}/`.startsWith(`${folder}/`);
}
