import type { Atlas, AtlasEdge, AtlasNode } from '../../../src/modules/atlas.ts';
import type { LedgerLine } from '../../../src/modules/ledger/history.ts';
import { Panel } from '../../graph/panel.tsx';
import { Badge } from '../../ui/badge.tsx';
import { count, joined, number, short } from '../../ui/format.ts';
import { Facts, keyed, Notice, Part } from '../../ui/parts.tsx';
import { Ago, Pre, Sentence, Value } from '../../ui/text.tsx';
import { Checks, Reasons } from '../evidence.tsx';
import { useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';
import { edgeId } from './boxes.ts';
import { Cite } from './cite.tsx';

interface Props {
  atlas: Atlas;
  select(id: string): void;
}

const endOf = ({ name, op }: AtlasEdge['from']) => (op ? `${name}.${op}` : name);
const titleOf = ({ from, to }: AtlasEdge) => `${endOf(from)} → ${endOf(to)}`;

export function SummaryPanel({ atlas: { nodes, edges, leftOut }, select }: Props) {
  return (
    <Panel title={joined(count(nodes.length, 'module'), count(edges.length, 'edge'))}>
      <ul className="part">
        {nodes.map(({ name, state }) => (
          <li key={name} className="inline spread">
            <button type="button" className="link" onClick={() => select(name)}>
              {name}
            </button>
            <Badge state={state} />
          </li>
        ))}
      </ul>
      {nodes.some(({ state }) => state === 'unjudged') && (
        <p className="small">
          <code>assay module build</code> judges what has changed.
        </p>
      )}
      {leftOut.length > 0 && (
        <Part title="Not on the map">
          {keyed(leftOut).map(([key, { what, why, at }]) => (
            <div key={key}>
              <strong>{what}</strong>
              <p className="small">
                <Sentence text={why} />
              </p>
              {at && <Cite {...at} />}
            </div>
          ))}
        </Part>
      )}
    </Panel>
  );
}

export function EdgePanel({ edge, select, onClose }: Props & { edge: AtlasEdge; onClose(): void }) {
  const end = (target: AtlasEdge['from']) => (
    <button type="button" className="link" onClick={() => select(target.name)}>
      {endOf(target)}
    </button>
  );
  return (
    <Panel title={titleOf(edge)} onClose={onClose}>
      {edge.why && <Pre text={edge.why} className="prose" />}
      <Facts
        rows={{
          From: end(edge.from),
          Takes: edge.take && <code>{edge.take}</code>,
          To: end(edge.to),
          Into: edge.into && <code>{edge.into}</code>,
          Fit: edge.call ? 'A call. Both schemas are checked each time.' : edge.fit && describeFit(edge.fit),
          'Shown by': <Cite {...edge.shownBy} />,
        }}
      />
    </Panel>
  );
}

function describeFit(fit: NonNullable<AtlasEdge['fit']>): string {
  return fit.verdict === 'unchecked' ? `unchecked, since ${fit.keyword} could not be decided` : fit.verdict;
}

export function ModulePanel({ node, atlas, select, onClose }: Props & { node: AtlasNode; onClose(): void }) {
  const { name, state, contract, artifact, size, live, strength, refusals, refusalCount, faults } = node;
  const wired = keyed(atlas.edges).filter(([, { from, to }]) => from.name === name || to.name === name);
  return (
    <Panel title={name} onClose={onClose}>
      <Facts
        rows={{
          State: <Badge state={state} />,
          'Shown by': <Cite {...node.shownBy} />,
          Folder: <code>{node.folder}</code>,
          Artifact: artifact && <code title={artifact}>{short(artifact)}</code>,
          Size:
            size &&
            joined(`${number(size.lines)} of ${number(size.maxLines)} lines`, count(size.operations, 'operation')),
        }}
      />
      {size && size.status !== 'ok' && <Notice tone="warn">It has {size.passed.join(' and ')}.</Notice>}
      {keyed(faults).map(([key, fault]) => (
        <div key={key} className="part">
          <Reasons reasons={[{ ...fault, where: undefined }]} />
          {fault.at && <Cite {...fault.at} />}
        </div>
      ))}
      <Part title="Live artifact">
        {live ? (
          <>
            <Entry line={live} />
            {contract && live.contract !== contract.id && (
              <p className="small">It was admitted under an earlier contract.</p>
            )}
            <Checks {...live.evidence} strength={strength ?? undefined} />
            {!strength && (
              <p className="small">
                <code>assay module strength {name}</code> measures how many faults its contract would catch.
              </p>
            )}
          </>
        ) : (
          <p className="small">
            None.{' '}
            <code>
              assay module {state === 'unbuilt' ? 'fill' : 'build'} {name}
            </code>{' '}
            is the next step.
          </p>
        )}
      </Part>
      {contract && <Contract contract={contract} />}
      {refusals.length > 0 && (
        <Part
          title={
            refusalCount > refusals.length ? `The latest ${refusals.length} of ${refusalCount} refusals` : 'Refusals'
          }
        >
          {refusals.map((line) => (
            <div key={line.seq} className="part">
              <Entry line={line} />
              <Reasons reasons={line.reasons} />
            </div>
          ))}
        </Part>
      )}
      {wired.length > 0 && (
        <Part title="Edges">
          {wired.map(([index, edge]) => (
            <button key={index} type="button" className="link" onClick={() => select(edgeId(index))}>
              {titleOf(edge)}
            </button>
          ))}
        </Part>
      )}
    </Panel>
  );
}

function Contract({ contract }: { contract: NonNullable<AtlasNode['contract']> }) {
  return (
    <Part title="Contract">
      <p>
        <code title={contract.id}>{short(contract.id)}</code>
        <span className="small">{contract.hasHeldout ? ', with' : ', with no'} held-out tests</span>
      </p>
      {Object.entries(contract.interface.operations).map(([name, operation]) => (
        <details key={name}>
          <summary>
            Operation <code>{name}</code>
          </summary>
          <Value value={operation} />
        </details>
      ))}
      {contract.files.map((file) => (
        <Cite key={file} file={file} />
      ))}
    </Part>
  );
}

function Entry({ line: { seq, time, artifact, pinned } }: { line: LedgerLine }) {
  const { id } = useProject();
  return (
    <div className="inline">
      <code title={artifact}>{short(artifact)}</code>
      {pinned && <span className="tag">pinned</span>}
      <a href={hrefOf(id, 'log', seq)}>Ledger entry {seq}</a>
      <span className="small">
        <Ago time={time} />
      </span>
    </div>
  );
}
