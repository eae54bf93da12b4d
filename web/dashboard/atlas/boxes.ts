import type { Atlas } from '../../../src/modules/atlas.ts';
import { groupBy } from '../../../src/util/collections.ts';
import type { Box } from '../../graph/layout.ts';

const CARD = { width: 256, height: 96 };
const PILL = { width: 168, height: 28 };

/** No module's name holds a space. */
export const edgeId = (index: number) => `edge ${index}`;

/** An edge is a box too, so that it can be chosen, by keyboard as well, and shows the line that declares it. */
export function boxesOf({ nodes, edges }: Atlas): Box[] {
  const modules = new Map(nodes.map(({ name }) => [name, { id: name, needs: [] as string[], ...CARD }]));
  const leaving = groupBy(edges.entries(), ([, { from }]) => from.name);
  const [seen, above] = [new Set<string>(), new Set<string>()];
  const visit = (name: string) => {
    if (seen.has(name)) return;
    seen.add(name);
    above.add(name);
    for (const [index, { to }] of leaving.get(name) ?? []) {
      // Rows run downward, so an edge that leads back up only hangs from its source.
      if (!above.has(to.name)) modules.get(to.name)?.needs.push(edgeId(index));
      visit(to.name);
    }
    above.delete(name);
  };
  for (const name of modules.keys()) visit(name);
  return [...modules.values(), ...edges.map(({ from }, index) => ({ id: edgeId(index), needs: [from.name], ...PILL }))];
}
