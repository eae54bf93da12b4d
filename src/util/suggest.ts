import { closest, distance } from 'fastest-levenshtein';

/** A sentence that names the known word nearest to a misspelt one, if any is near enough to be meant. */
export function didYouMean(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = closest(word, known);
  return distance(word, nearest) <= Math.max(2, word.length / 3) ? `Did you mean "${nearest}"?` : undefined;
}
