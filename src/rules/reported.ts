// A file that a runner reported a test from is a test, wherever it lies, unless it is the product with tests inside it.
import { languageOf } from '../languages/languages.ts';
import { IN_SOURCES, type Reported, TESTLIKE, titleOf } from '../languages/shared/reported.ts';
import { isDocumentation } from './documentation.ts';

const ASSERTS = /assert|expect|should|@test/i;

export function isTestFile(file: Reported, tree: ReadonlySet<string>): boolean {
  const { path, text, names, isDoubtful } = file;
  if (isDocumentation(path)) return false;
  const isNamed = names.length === 0 || TESTLIKE.test(path) || names.some((name) => text.includes(titleOf(name)));
  if (isDoubtful && !(isNamed && ASSERTS.test(text))) return false;
  const isProduct = languageOf(path)?.isProduct;
  return isProduct ? !isProduct(file, tree) : TESTLIKE.test(path) || !IN_SOURCES.test(path);
}
