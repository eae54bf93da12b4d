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

/** Whether the grammar failed on one of these lines, which may then hold any code. */
export async function isUnread(path: string, source: string, lines: number[]): Promise<boolean> {
  const failedOn = await readSyntax(path, source, (root) =>
    root
      .descendantsOfType('ERROR')
      .some(({ startPosition, endPosition }) =>
        lines.some((line) => line > startPosition.row && line <= endPosition.row + 1),
      ),
  );
  return failedOn ?? lines.length > 0;
}
