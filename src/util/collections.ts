export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** As Map.groupBy, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) remembered(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** What the map has for this key, which is made the first time. */
export function remembered<K, V>(known: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
