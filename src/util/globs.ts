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
  const tests = patterns.map((glob): PathTest => {
    const forms = [glob, `${glob}/**`];
    const needed = literalIn(glob);
    let expressions: RegExp[] | undefined;
    return (path) => {
      if (path === '' || !path.includes(needed)) return false;
      // Without the `s` flag, a name that holds a line break would slip past every wildcard.
      expressions ??= forms.map((form) => picomatch.makeRe(form, { dot: true, nonegate: true, flags: 's' }));
      return forms.includes(path) || expressions.some((expression) => expression.test(path));
    };
  });
  return (path) => tests.some((test) => test(path));
}

/** Text that every match holds. Looking for it first spares most paths the far slower expression. */
function literalIn(glob: string): string {
  const plain = glob.replace(/\{[\w.*/,-]*\}/g, '*');
  const pieces = /^[\w.*?/ -]*$/.test(plain) ? (plain.match(/\.?[\w-]+/g) ?? []) : [];
  return pieces.sort((a, b) => b.length - a.length)[0] ?? '';
}

/** A glob that matches this very path, whatever characters it holds. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

/** For paths from the root, which is `.`. A folder is below itself. */
export function isBelow(path: string, folder: string): boolean {
  return folder === '.' || `${path}/`.startsWith(`${folder}/`);
}
