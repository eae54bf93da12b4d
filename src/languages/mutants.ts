import { languageOf, syntaxOf } from './languages.ts';
import { readSyntax } from './outline.ts';
import { findMutants, type Mutant } from './shared/mutation.ts';

export function isMutable(path: string): boolean {
  return Boolean(languageOf(path)?.breakable?.test(path) && syntaxOf(path)?.mutation);
}

/** The mutants that start on these lines. A source that cannot be read has none. */
export async function mutantsOf(path: string, source: string, lines: ReadonlySet<number>): Promise<Mutant[]> {
  const rules = await syntaxOf(path)?.mutation?.();
  return (rules && (await readSyntax(path, source, (root) => findMutants(root, rules, lines)))) ?? [];
}
