import { findCycles, type Graph, inOrder } from '../../util/graph.ts';
import type { Node, Root } from '../syntax/ast.ts';
import type { Faults } from './faults.ts';
import type { Bindings } from './plan.ts';

type Vertex = Node & Pick<Bindings, 'needs'>;

export function graphOf(nodes: readonly Vertex[]): Graph<string> {
  return new Map(nodes.map(({ id, needs }) => [id.name, needs]));
}

/** The nodes of one root, each after those that it reads, and handlers last. */
export function inRunningOrder<V extends Vertex>(nodes: readonly V[]): V[] {
  const byId = new Map(nodes.map((node) => [node.id.name, node]));
  const ordered = inOrder(graphOf(nodes)).flatMap((id) => byId.get(id) ?? []);
  return [...ordered.filter(({ handler }) => !handler), ...ordered.filter(({ handler }) => handler)];
}

/** The ids whose failure triggers a handler, given the nodes of its root. None for any other node. */
export function watchedBy({ handler }: Node, nodes: readonly Node[]): string[] {
  if (!handler) return [];
  return [...new Set((handler.on ?? nodes.flatMap((node) => (node.handler ? [] : node.id))).map(({ name }) => name))];
}

/** Ids must differ across the whole file, since the trace and ::ON know a node by its id. */
export function checkIds(roots: Root[], faults: Faults): void {
  const seen = new Map<string, Node>();
  for (const { nodes } of roots) {
    for (const node of nodes) {
      const earlier = seen.get(node.id.name);
      const line = earlier && faults.source.lineAt(earlier.id.at);
      if (line)
        faults.error('repeated-id', node.id.at, `The id ${node.id.name} is taken on line ${line}.`, 'Pick another.');
      else seen.set(node.id.name, node);
    }
    for (const { name, at } of nodes.flatMap(({ handler }) => handler?.on ?? [])) {
      const watched = seen.get(name);
      const hint = watched ? undefined : faults.suggest(name, () => [...seen.keys()]);
      if (!watched) faults.error('unknown-node', at, `There is no node ${name} before this handler runs.`, hint);
      else if (watched.handler) faults.error('unknown-node', at, `${name} is a handler, and triggers no other.`);
    }
  }
}

/** The nodes of one root. */
export function checkOrder(nodes: readonly Vertex[], faults: Faults): void {
  const byId = new Map(nodes.map((node) => [node.id.name, node]));
  for (const cycle of findCycles(graphOf(nodes))) {
    const [first] = cycle;
    const isOwn = cycle.length === 2;
    const message = `${isOwn ? `${first} reads its own output` : 'These nodes wait for each other'}: ${cycle.join(' -> ')}.`;
    const hint = isOwn
      ? 'Give the output an address of its own.'
      : 'Each reads what the next writes. Remove one of those reads.';
    faults.error('cycle', byId.get(first ?? '')?.id.at ?? 0, message, hint);
  }
  for (const { id, needs } of nodes.filter(({ handler }) => !handler)) {
    for (const late of needs.filter((need) => byId.get(need)?.handler)) {
      const message = `${id.name} reads from the handler ${late}, which runs after it.`;
      faults.error('cycle', id.at, message, 'Move the reader to a later §ROOT.');
    }
  }
}
