/** Each node, with the nodes that must finish before it. Edges to nodes outside the graph are ignored. */
export type Graph<K> = ReadonlyMap<K, readonly K[]>;

/** Hands out each node once all that it depends on has finished. A whole walk is linear in the edges. */
export class ReadySet<K> {
  readonly #waitingFor = new Map<K, number>();
  readonly #dependents = new Map<K, K[]>();
  /** The nodes that depend on nothing. */
  readonly initial: K[];

  constructor(graph: Graph<K>) {
    for (const node of graph.keys()) this.#dependents.set(node, []);
    for (const [node, needs] of graph) {
      const known = new Set(needs.filter((need) => graph.has(need)));
      this.#waitingFor.set(node, known.size);
      for (const need of known) this.#dependents.get(need)?.push(node);
    }
    this.initial = [...graph.keys()].filter((node) => this.#waitingFor.get(node) === 0);
  }

  /** Returns the nodes that were waiting only for this one. */
  finish(node: K): K[] {
    return (this.#dependents.get(node) ?? []).filter((dependent) => {
      const left = (this.#waitingFor.get(dependent) ?? 0) - 1;
      this.#waitingFor.set(dependent, left);
      return left === 0;
    });
  }
}

/** Dependencies first. Nodes on or behind a cycle are left out. */
export function inOrder<K>(graph: Graph<K>): K[] {
  const ready = new ReadySet(graph);
  const order = [...ready.initial];
  for (const node of order) for (const freed of ready.finish(node)) order.push(freed);
  return order;
}

/** Cycles that share no node, each as a path that ends where it began. Empty only if the graph has none. */
export function findCycles<K>(graph: Graph<K>): K[][] {
  const sound = new Set(inOrder(graph));
  const seen = new Set(sound);
  const cycles: K[][] = [];
  for (const start of graph.keys()) {
    const path: K[] = [];
    let node: K | undefined = start;
    // Every stuck node waits for another stuck one, so this walk must come back to a node it has met.
    while (node !== undefined && !seen.has(node)) {
      seen.add(node);
      path.push(node);
      node = graph.get(node)?.find((need) => graph.has(need) && !sound.has(need));
    }
    if (node !== undefined && path.includes(node)) cycles.push([...path.slice(path.indexOf(node)), node]);
  }
  return cycles;
}
