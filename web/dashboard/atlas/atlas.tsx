import { useEffect, useMemo, useState } from 'react';
import { printable } from '../../../src/cli/ui/printable.ts';
import { percentCaught } from '../../../src/kernel/strength.ts';
import type { Atlas, AtlasEdge, AtlasNode } from '../../../src/modules/atlas.ts';
import type { AtlasView } from '../../../src/server/dashboard/atlas.ts';
import { Graph } from '../../graph/graph.tsx';
import { Badge, toneOf } from '../../ui/badge.tsx';
import { count, joined, short } from '../../ui/format.ts';
import { Empty, Problem } from '../../ui/parts.tsx';
import { Heading } from '../page.tsx';
import { Live, useProject } from '../project.tsx';
import { boxesOf, edgeId } from './boxes.ts';
import { WorkspacePath } from './cite.tsx';
import { EdgePanel, ModulePanel, SummaryPanel } from './panels.tsx';

const LOOK_EVERY_MS = 2000;

export function AtlasPage() {
  const { pulse } = useProject();
  const [chosen, choose] = useState<string>();
  // Neither an edit nor a build that is a hit leaves a line in the log, so the files are read again while the page is seen.
  const [looks, setLooks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setLooks((many) => many + 1), LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  const path = chosen === undefined ? '/atlas' : `/atlas?path=${encodeURIComponent(chosen)}`;
  return (
    <Live<AtlasView> path={path} version={`${pulse.seq} ${looks}`}>
      {(atlas) => (
        <WorkspacePath value={atlas.workspace}>
          <Heading title="Atlas" about="Your modules, and how they are connected">
            {atlas.workspaces.some(Boolean) && (
              <select aria-label="Workspace" value={atlas.workspace} onChange={({ target }) => choose(target.value)}>
                {atlas.workspaces.map((folder) => (
                  <option key={folder} value={folder}>
                    {printable(folder) || 'The root'}
                  </option>
                ))}
              </select>
            )}
          </Heading>
          <Content key={atlas.workspace} atlas={atlas} />
        </WorkspacePath>
      )}
    </Live>
  );
}

function Content({ atlas }: { atlas: AtlasView }) {
  if (atlas.error === undefined && atlas.nodes.length + atlas.leftOut.length > 0) return <Board atlas={atlas} />;
  if (atlas.error !== undefined && atlas.code !== 'no-wiring') return <Problem {...atlas} />;
  return (
    <Empty title="No modules here" command="assay module new NAME">
      A module is code that agents write against a contract of yours. This creates one:
    </Empty>
  );
}

function Board({ atlas }: { atlas: Atlas }) {
  const [selected, select] = useState<string>();
  // The same wiring keeps its layout, however often it is read.
  const shape = JSON.stringify(boxesOf(atlas));
  const boxes = useMemo(() => JSON.parse(shape), [shape]);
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
  const { name, state, live, size, strength, refusalCount } = node;
  const percent = strength ? percentCaught(strength) : undefined;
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
            {percent !== undefined && `, strength ${percent}%`}
          </>
        ) : (
          'Nothing is live'
        )}
      </span>
      <span className="small clip">
        {joined(
          size && count(size.lines, 'line'),
          size && count(size.operations, 'op'),
          refusalCount > 0 && count(refusalCount, 'refusal'),
        )}
      </span>
    </>
  );
  return { className: toneOf(state), content };
}

function pillOf(edge: AtlasEdge | undefined) {
  const label =
    edge &&
    `${edge.from.op ?? edge.from.name} ${edge.call ? 'calls' : edge.from.name === edge.to.name ? '↺' : '→'} ${edge.to.op ?? edge.to.name}`;
  return { className: 'pill', content: <code className="clip">{label}</code> };
}
