import picomatch from 'picomatch';

export type PathTest = (path: string) => boolean;

/** Matches paths from the root, dot files included. A pattern that names a folder matches all that is in it. */
export function matchGlobs(globs: readonly string[]): PathTest {
  const patterns = globs
    .map((glob) => glob.replace(/^\.?\/+|\/+$/g, ''))
    .map((glob) => (/^\.?$/.test(glob) ? '**' : glob));
  if (patterns.length === 0) return () => false;
  // Without the `s` flag, a name that holds a line break would slip past every wildcard.
  const orInside = patterns.flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(orInside, { dot: true, nonegate: true, flags: 's' });
  return (path) => matches(path);
}

/** A glob that matches this very path, whatever characters it holds. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

/** For paths from the root, which is `.`. A folder is below itself. */
export function isBelow(path: string, folder: string): boolean {
  return folder === '.' || `${path}/`.startsWith(`${folder}/`);
}
