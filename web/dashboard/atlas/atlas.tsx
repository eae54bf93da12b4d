import { useEffect, useMemo, useState } from 'react';
import type { Atlas, AtlasEdge, AtlasNode } from '../../../src/modules/atlas.ts';
import type { AtlasView } from '../../../src/server/dashboard/atlas.ts';
import { Graph } from '../../graph/graph.tsx';
import type { Box } from '../../graph/layout.ts';
import { Badge, toneOf } from '../../ui/badge.tsx';
import { count, joined, short } from '../../ui/format.ts';
import { Empty, Problem } from '../../ui/parts.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { EdgePanel, edgeId, ModulePanel, SummaryPanel } from './panels.tsx';

const CARD = { width: 256, height: 96 };
const PILL = { width: 168, height: 28 };

export function AtlasPage() {
  const { pulse } = useProject();
  // An edit to a file leaves no line in the log, so the files are read again when a person comes back from their editor.
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const onFocus = () => setReturns((many) => many + 1);
    addEventListener('focus', onFocus);
    return () => removeEventListener('focus', onFocus);
  }, []);
  return (
    <>
      <Heading title="Atlas" about="The modules and their wiring, as the files and the ledger show them" />
      <Live<AtlasView> path="/atlas" version={`${pulse.seq} ${returns}`}>
        {(atlas) => {
          if (atlas.error === undefined && atlas.nodes.length + atlas.leftOut.length > 0)
            return <Board atlas={atlas} />;
          if (atlas.error !== undefined && atlas.code !== 'no-wiring') return <Problem {...atlas} />;
          return (
            <Empty title="No modules here" command="assay module new NAME">
              A module is code that is judged against a hashed contract. This starts one, and the wiring:
            </Empty>
          );
        }}
      </Live>
    </>
  );
}

/** An edge is a box too, so that it can be chosen, by keyboard as well, and shows the line that declares it. */
function boxesOf({ nodes, edges }: Atlas): Box[] {
  const modules = new Map(nodes.map(({ name }) => [name, { id: name, needs: [] as string[], ...CARD }]));
  const pills = edges.map(({ from, to }, index) => {
    modules.get(to.name)?.needs.push(edgeId(index));
    return { id: edgeId(index), needs: [from.name], ...PILL };
  });
  return [...modules.values(), ...pills];
}

function Board({ atlas }: { atlas: Atlas }) {
  const [selected, select] = useState<string>();
  const boxes = useMemo(() => boxesOf(atlas), [atlas]);
  const modules = useMemo(() => new Map(atlas.nodes.map((node) => [node.name, node])), [atlas]);
  const edges = useMemo(() => new Map(atlas.edges.map((edge, index) => [edgeId(index), edge])), [atlas]);
  const [node, edge] = [modules.get(selected ?? ''), edges.get(selected ?? '')];
  const panel = { atlas, select, onClose: () => select(undefined) };
  return (
    <div className="board">
      <Graph
        label="Wiring"
        boxes={boxes}
        selected={selected}
        onSelect={select}
        draw={(id) => cardOf(modules.get(id)) ?? pillOf(edges.get(id))}
      />
      {node && <ModulePanel key={selected} node={node} {...panel} />}
      {edge && <EdgePanel key={selected} edge={edge} {...panel} />}
      {!node && !edge && <SummaryPanel atlas={atlas} select={select} />}
    </div>
  );
}

function cardOf(node: AtlasNode | undefined) {
  if (!node) return undefined;
  const { name, state, live, size, refusals } = node;
  const content = (
    <>
      <span className="inline spread">
        <strong className="clip">{name}</strong>
        <Badge state={state} />
      </span>
      <span className="small clip">
        {live ? (
          <>
            Live <code>{short(live.artifact)}</code>
            {live.pinned && ', pinned'}
          </>
        ) : (
          'Nothing is live'
        )}
      </span>
      <span className="small clip">
        {joined(
          size && count(size.lines, 'line'),
          size && count(size.operations, 'op'),
          refusals.length > 0 && count(refusals.length, 'refusal'),
        )}
      </span>
    </>
  );
  return { className: toneOf(state), content };
}

function pillOf(edge: AtlasEdge | undefined) {
  const label = edge && `${edge.from.op ?? edge.from.name} → ${edge.to.op ?? edge.to.name}`;
  return { className: 'pill', content: <code className="clip">{label}</code> };
}
