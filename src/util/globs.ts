import picomatch from 'picomatch';
import { remembered } from './collections.ts';

export type PathTest = (path: string) => boolean;

const CHOICE = /\{[\w.*/,-]*\}/g;
const TELLING_LENGTH = 3;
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

/** Looking for plain words first spares most paths the far slower expressions. */
function compile(patterns: string[]): PathTest {
  const tests = patterns.map((glob) => {
    const forms = [glob, `${glob}/**`];
    const words = wordsIn(glob);
    let expressions: RegExp[] | undefined;
    const test = (path: string) => {
      if (path === '' || !words.some((word) => path.includes(word))) return false;
      // Without the `s` flag, a name that holds a line break would slip past every wildcard.
      expressions ??= forms.map((form) => picomatch.makeRe(form, { dot: true, nonegate: true, flags: 's' }));
      return forms.includes(path) || expressions.some((expression) => expression.test(path));
    };
    return { words, test };
  });
  const isTelling = ({ words }: { words: string[] }) => shortest(words) >= TELLING_LENGTH;
  const vague = tests.filter((each) => !isTelling(each));
  const telling = tests.filter(isTelling).flatMap(({ words }) => words.map((word) => word.replace('.', '\\.')));
  const mayTell = new RegExp([...new Set(telling)].join('|'));
  return (path) => (mayTell.test(path) ? tests : vague).some(({ test }) => test(path));
}

/** Every match holds one of these. */
function wordsIn(glob: string): string[] {
  const plain = glob.replace(CHOICE, '*');
  if (!/^[\w.*?/ -]*$/.test(plain)) return [''];
  const longestIn = (text: string) => (text.match(/\.?[\w-]+/g) ?? ['']).sort((a, b) => b.length - a.length)[0] ?? '';
  const choices = (glob.match(CHOICE) ?? []).filter((choice) => !choice.includes('..'));
  const all = [[plain], ...choices.map((choice) => choice.split(','))].map((texts) => texts.map(longestIn));
  return all.sort((a, b) => shortest(b) - shortest(a))[0] ?? [''];
}

function shortest(words: string[]): number {
  return Math.min(...words.map(({ length }) => length));
}

/** A glob that matches this very path, whatever characters it holds. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

/** For paths from the root, which is `.`. A folder is below itself. */
export function isBelow(path: string, folder: string): boolean {
  return folder === '.' || `${path}/`.startsWith(`${folder}/`);
}
