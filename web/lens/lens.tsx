import { type FormEvent, useMemo, useState } from 'react';
import type { AuditedNode } from '../../src/pipeline/audit/read-log.ts';
import { isFailure } from '../../src/pipeline/document.ts';
import { Graph } from '../graph/graph.tsx';
import { Badge, toneOf } from '../ui/badge.tsx';
import { span } from '../ui/format.ts';
import { LedgerBar } from './ledger-bar.tsx';
import { EntryPanel, NodePanel, RunPanel } from './panels.tsx';
import { type Run, wasRepaired } from './run.ts';
import './lens.css';

const CARD = { width: 264, height: 96 };

/** A node by its place in the trace, or a value by its address. */
export type Choice = { node: number; address?: never } | { address: string; node?: never };

export function Lens({ run }: { run: Run }) {
  const [choice, choose] = useState<Choice>();
  const boxes = useMemo(() => {
    const idOf = (name: string) => String(run.places.get(name));
    return run.trace.map(({ depends_on }, index) => ({ id: String(index), needs: depends_on.map(idOf), ...CARD }));
  }, [run]);
  const node = run.trace[choice?.node ?? -1];
  const firstFailure = run.trace.findIndex(({ status }) => isFailure(status));
  const panel = { run, choose, onClose: () => choose(undefined) };
  return (
    <div className="board lens">
      <div className="stage">
        <Finder run={run} after={choice?.node ?? -1} choose={choose} />
        <Graph
          label="Nodes"
          boxes={boxes}
          selected={choice?.node?.toString()}
          start={String(Math.max(0, firstFailure))}
          onSelect={(id) => choose({ node: Number(id) })}
          draw={(id) => cardOf(run.trace[Number(id)])}
        />
      </div>
      {node && <NodePanel key={choice?.node} node={node} {...panel} />}
      {choice?.address !== undefined && <EntryPanel key={choice.address} address={choice.address} {...panel} />}
      {!choice && <RunPanel run={run} choose={choose} />}
      <LedgerBar ledger={run.ledger} chosen={choice?.address} choose={choose} />
    </div>
  );
}

function cardOf(node: AuditedNode | undefined) {
  const content = node && (
    <>
      <span className="inline spread">
        <code className="clip muted">{node.node}</code>
        <Badge state={node.status} />
      </span>
      <strong className="clip">{node.intent || 'No intent'}</strong>
      <span className="inline small">
        <span className="tag">{node.safety}</span>
        <span className="clip">{remarkOn(node)}</span>
        <span className="time">{span(node.duration_ms)}</span>
      </span>
    </>
  );
  return { className: toneOf(node?.status ?? ''), content };
}

function remarkOn(node: AuditedNode): string {
  if (wasRepaired(node)) return 'repaired';
  if (node.status === 'COMPLETED' && node.validation_results.some(({ passed }) => !passed)) return 'warned';
  return node.handler ? 'handler' : node.cached ? 'cached' : '';
}

/** Enter goes to the next node that matches, however far out of sight it is. */
function Finder({ run, after, choose }: { run: Run; after: number; choose(choice: Choice): void }) {
  const [text, setText] = useState('');
  const matches = useMemo(() => {
    const wanted = text.trim().toLowerCase();
    const fits = ({ node, intent, status }: AuditedNode) =>
      `${node} ${intent} ${status}`.toLowerCase().includes(wanted);
    return wanted ? run.trace.flatMap((node, index) => (fits(node) ? index : [])) : undefined;
  }, [run, text]);
  const next = (event: FormEvent) => {
    event.preventDefault();
    const node = matches?.find((index) => index > after) ?? matches?.[0];
    if (node !== undefined) choose({ node });
  };
  return (
    <form className="finder inline" onSubmit={next}>
      <input
        type="search"
        aria-label="Find a node"
        placeholder="Find by id, intent or status"
        onChange={(e) => setText(e.target.value)}
      />
      <output className="small">
        {matches && `${matches.length} found${matches.length > 0 ? ', Enter goes on' : ''}`}
      </output>
    </form>
  );
}
