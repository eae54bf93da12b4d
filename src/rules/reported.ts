// A file that a runner reported a test from is a test, wherever it lies, unless it is the product with tests inside it.
import { posix } from 'node:path';
import { LANGUAGES } from '../languages/languages.ts';
import { isDocumentation } from './documentation.ts';

/** What a runner said of one file. */
export interface Reported {
  path: string;
  text: string;
  names: string[];
  /** The report named no file, or no test. A class name or a linter's line can lead to the product as well. */
  isDoubtful: boolean;
}

/** For a language whose runners take tests from the product too: whether this file is the product. */
const IS_PRODUCT: [endings: string[], test: (file: Reported, tree: ReadonlySet<string>) => boolean][] = [
  [['rs', 'zig', 'd'], () => true],
  [LANGUAGES.python.endings, isPythonProduct],
  [
    LANGUAGES.javascript.endings,
    ({ path, text }) =>
      text.includes('import.meta.vitest') ||
      (!TESTLIKE.test(path) && /^\s*(export\s+(?!\{\s*\})|module\.exports\b|exports\.\w+\s*=)/m.test(text)),
  ],
];
const TESTLIKE = /(^|[/._-])(tests?|testing|specs?|checks?|e2e)([/._-]|$)/i;
const IN_SOURCES = /(^|\/)(src|lib|app|include)\//;
const ASSERTS = /assert|expect|should|@test/i;

const titleOf = (name: string) => (name.split(' > ').at(-1) ?? '').replace(/[[(].*/s, '');

export function isTestFile(file: Reported, tree: ReadonlySet<string>): boolean {
  const { path, text, names, isDoubtful } = file;
  if (isDocumentation(path)) return false;
  const isNamed = names.length === 0 || TESTLIKE.test(path) || names.some((name) => text.includes(titleOf(name)));
  if (isDoubtful && !(isNamed && ASSERTS.test(text))) return false;
  const isProduct = IS_PRODUCT.find(([endings]) => endings.includes(posix.extname(path).slice(1)))?.[1];
  return isProduct ? !isProduct(file, tree) : TESTLIKE.test(path) || !IN_SOURCES.test(path);
}

function isPythonProduct({ path, text, names }: Reported, tree: ReadonlySet<string>): boolean {
  const { dir, name: module } = posix.parse(path);
  const defined = new Set([...text.matchAll(/^\s*(?:async )?def (\w+)/gm)].map(([, name]) => name));
  // A doctest is named after its module, and a plugin's check after the plugin.
  if (!names.map(titleOf).some((title) => title !== module && defined.has(title))) return true;
  const tests = new Set(names.flatMap((name) => name.replace(/\[.*/s, '').split(' > ')));
  const offersMore = [...text.matchAll(/(?<!^@.*fixture.*\n)^(?:async def|def|class) ([a-z]\w*)/gim)].some(
    ([, name = '']) => !tests.has(name),
  );
  if (!offersMore || TESTLIKE.test(path)) return false;
  // A test file with helpers has to import what it tests.
  const importsProject = [...text.matchAll(/^(?:from|import) (\w+)/gm)].some(([, name]) =>
    ['', 'src/', `${dir}/`].some((root) => tree.has(`${root}${name}.py`) || tree.has(`${root}${name}/__init__.py`)),
  );
  return !importsProject || IN_SOURCES.test(path) || tree.has(posix.join(dir, '__init__.py'));
}
