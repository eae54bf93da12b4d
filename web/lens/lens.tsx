import { type FormEvent, useMemo, useState, useSyncExternalStore } from 'react';
import { isFailure } from '../../src/pipeline/document.ts';
import { Graph } from '../graph/graph.tsx';
import { cardOf, searchTextOf } from './card.tsx';
import { LedgerBar } from './ledger-bar.tsx';
import { NodeList } from './node-list.tsx';
import { EntryPanel, NodePanel, RunPanel } from './panels.tsx';
import type { Run } from './run.ts';
import './lens.css';

const CARD = { width: 264, height: 96 };
const PHONE = matchMedia('(max-width: 700px)');

/** A node by its place in the trace, or a value by its address. */
export type Choice = { node: number; address?: never } | { address: string; node?: never };

export function Lens({ run }: { run: Run }) {
  const [choice, choose] = useState<Choice>();
  const [sought, seek] = useState('');
  const isPhone = useSyncExternalStore(onResize, () => PHONE.matches);
  const matches = useMemo(() => {
    const wanted = sought.trim().toLowerCase();
    return wanted ? run.trace.flatMap((node, index) => (searchTextOf(node).includes(wanted) ? index : [])) : undefined;
  }, [run, sought]);
  const chooseNode = (node: number | undefined) => choose(node === undefined ? undefined : { node });
  const chosen = choice?.node;
  const node = run.trace[chosen ?? -1];
  const panel = { run, choose, onClose: () => choose(undefined) };
  const details = node && <NodePanel key={chosen} node={node} {...panel} />;
  return (
    <div className={isPhone ? 'board lens phone' : 'board lens'}>
      {isPhone && <RunPanel run={run} choose={choose} label={choice && 'This run'} />}
      <div className="stage">
        <Finder seek={seek} matches={matches} after={chosen ?? -1} choose={chooseNode} />
        {isPhone ? (
          <NodeList run={run} matches={matches} chosen={chosen} choose={chooseNode}>
            {details}
          </NodeList>
        ) : (
          <NodeGraph run={run} chosen={chosen} choose={chooseNode} />
        )}
      </div>
      {!isPhone && (details || (!choice && <RunPanel run={run} choose={choose} />))}
      {choice?.address !== undefined && <EntryPanel key={choice.address} address={choice.address} {...panel} />}
      <LedgerBar ledger={run.ledger} chosen={choice?.address} choose={choose} />
    </div>
  );
}

function onResize(listener: () => void): () => void {
  PHONE.addEventListener('change', listener);
  return () => PHONE.removeEventListener('change', listener);
}

function NodeGraph({ run, chosen, choose }: { run: Run; chosen?: number; choose(node: number): void }) {
  const boxes = useMemo(() => {
    const idOf = (name: string) => String(run.places.get(name));
    return run.trace.map(({ depends_on }, index) => ({ id: String(index), needs: depends_on.map(idOf), ...CARD }));
  }, [run]);
  const firstFailure = run.trace.findIndex(({ status }) => isFailure(status));
  return (
    <Graph
      label="Nodes"
      boxes={boxes}
      selected={chosen?.toString()}
      start={String(chosen ?? Math.max(0, firstFailure))}
      onSelect={(id) => choose(Number(id))}
      draw={(id) => cardOf(run.trace[Number(id)])}
    />
  );
}

interface FinderProps {
  seek(text: string): void;
  matches?: number[];
  after: number;
  choose(node: number): void;
}

/** Enter goes to the next node that matches, however far out of sight it is. */
function Finder({ seek, matches, after, choose }: FinderProps) {
  const next = (event: FormEvent) => {
    event.preventDefault();
    const node = matches?.find((index) => index > after) ?? matches?.[0];
    if (node !== undefined) choose(node);
  };
  return (
    <form className="finder inline" onSubmit={next}>
      <input
        type="search"
        aria-label="Find a node"
        placeholder="Find by id, intent or status"
        onChange={(e) => seek(e.target.value)}
      />
      <output className="small">
        {matches && `${matches.length} found${matches.length > 0 ? ', Enter goes on' : ''}`}
      </output>
    </form>
  );
}
