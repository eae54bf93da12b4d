import { useState } from 'react';
import type { AuditedNode } from '../../src/pipeline/audit/read-log.ts';
import { describeFailedElements, isFailure } from '../../src/pipeline/document.ts';
import { Panel } from '../graph/panel.tsx';
import { Badge } from '../ui/badge.tsx';
import { Diff } from '../ui/diff.tsx';
import { joined, number, short, span } from '../ui/format.ts';
import { Facts, keyed, Notice, Part } from '../ui/parts.tsx';
import { More, Pre, Sentence, Value } from '../ui/text.tsx';
import type { Choice } from './lens.tsx';
import { type Run, wasRepaired } from './run.ts';

const LISTED = 12;

interface Props {
  run: Run;
  choose(choice: Choice): void;
}

export function RunPanel({ run, choose, label }: Props & { label?: string }) {
  const { sys, trace, telemetry } = run;
  const many = (test: (node: AuditedNode) => boolean) => trace.filter(test).length;
  const failed = ({ status }: AuditedNode) => isFailure(status);
  const checks = trace.flatMap(({ validation_results }) => validation_results);
  const counts = [
    [many(({ status }) => status === 'COMPLETED'), 'completed'],
    [many(failed), 'failed'],
    [many(({ status }) => status === 'SKIPPED'), 'skipped'],
  ] as const;
  return (
    <Panel title={sys.file ?? 'This run'} label={label}>
      <Facts
        rows={{
          Status: <Badge state={sys.global_status} />,
          Nodes: joined(...counts.map(([total, word]) => total > 0 && `${number(total)} ${word}`)) || 'None',
          Assertions: checks.length > 0 && `${checks.filter(({ passed }) => passed).length} of ${checks.length} passed`,
          Took: span(telemetry.total_duration_ms),
          Started: sys.timestamp_start && new Date(sys.timestamp_start).toLocaleString(),
          Threshold: sys.threshold,
          Fingerprint: sys.root_fingerprint && <code title={sys.root_fingerprint}>{short(sys.root_fingerprint)}</code>,
          Run: <code>{sys.execution_id}</code>,
        }}
      />
      <Nodes title="Failed" test={failed} run={run} choose={choose} />
      <Nodes title="Repaired" test={wasRepaired} run={run} choose={choose} />
      <p className="small">Choose a card for its output, validations and repairs.</p>
    </Panel>
  );
}

export function NodePanel({ node, onClose, ...props }: Props & { node: AuditedNode; onClose(): void }) {
  const { validation_results: validations, heal_log: repairs } = node;
  const trouble = troubleOf(node);
  const needs = new Set(node.depends_on);
  return (
    <Panel title={node.intent || node.node} onClose={onClose}>
      <Facts
        rows={{
          Status: <Badge state={node.status} />,
          Node: joined(node.node, node.language, node.line !== undefined && `line ${node.line}`),
          Safety: node.safety,
          Took: joined(span(node.duration_ms), node.cached && 'from the cache', node.resumed && 'from the last run'),
          Kind: node.handler ? 'Runs after a failure' : node.map && `A map over ${node.map.over}`,
          Retries: node.retries?.toString(),
          Writes: node.writes.length > 0 && <code>{node.writes.join(' ')}</code>,
          Redacted: node.redacted,
          Released: node.released && `by ${node.released}`,
        }}
      />
      {keyed([...node.asl_warnings, ...node.effect_warnings, ...describeFailedElements(node.map)]).map(
        ([key, warning]) => (
          <Notice key={key} tone="warn">
            <Sentence text={warning} />
          </Notice>
        ),
      )}
      <Part title={trouble ? 'What happened' : 'Output'}>
        {trouble ? <Pre text={trouble} className="block" /> : <Value value={node.output} />}
        {node.hint && (
          <p className="small">
            <Sentence text={node.hint} />
          </p>
        )}
      </Part>
      {validations.length > 0 && (
        <Part title="Validations">
          {keyed(validations).map(([key, { assertion, passed, action, reason }]) => (
            <div key={key} className="finding">
              <Badge state={passed ? 'passed' : action === 'WARN' ? 'warned' : 'failed'} />
              <div>
                <Pre text={action ? `${assertion} OR ${action}` : assertion} />
                {reason && <Pre text={reason} className="prose muted" />}
              </div>
            </div>
          ))}
        </Part>
      )}
      {keyed(repairs).map(([key, repair]) => (
        <Part key={key} title={`Repair ${key + 1}`}>
          {typeof repair === 'string' ? <Pre text={repair} className="block" /> : <Repair {...repair} />}
        </Part>
      ))}
      {node.pre_heal_output !== undefined && (
        <Part title="Before the repair">
          <Value value={node.pre_heal_output} />
        </Part>
      )}
      {node.printed && (
        <Part title="Printed">
          <Pre text={node.printed} className="block" />
        </Part>
      )}
      <Nodes title="Reads from" test={(other) => needs.has(other.node)} {...props} />
      <Nodes title="Read by" test={({ depends_on }) => depends_on.includes(node.node)} {...props} />
    </Panel>
  );
}

export function EntryPanel({ address, onClose, ...props }: Props & { address: string; onClose(): void }) {
  return (
    <Panel title={address} onClose={onClose}>
      <Value value={props.run.ledger[address]} />
      <Nodes
        title="Written by"
        test={({ writes, map }) => writes.includes(address) || map?.failed_to === address}
        {...props}
      />
    </Panel>
  );
}

/** Only a node with no value has `error` or `reason` for an output. A value may have such keys of its own. */
function troubleOf({ status, output }: AuditedNode): string | undefined {
  const { error, reason } = Object(output);
  return status === 'COMPLETED' ? undefined : [error, reason].find((text) => typeof text === 'string');
}

function Repair({ outcome, by, reason, diff }: Exclude<AuditedNode['heal_log'][number], string>) {
  return (
    <>
      <div className="inline small">
        <Badge state={outcome} />
        {by && `from ${by}`}
      </div>
      {reason && <Pre text={reason} className="prose" />}
      {diff && <Diff patch={diff} />}
    </>
  );
}

function Nodes({ title, test, run, choose }: Props & { title: string; test(node: AuditedNode): boolean }) {
  const [most, setMost] = useState(LISTED);
  const found = keyed(run.trace).filter(([, node]) => test(node));
  if (found.length === 0) return null;
  return (
    <Part title={title}>
      {found.slice(0, most).map(([index, { node, intent }]) => (
        <button key={index} type="button" className="link" onClick={() => choose({ node: index })}>
          {joined(node, intent)}
        </button>
      ))}
      {found.length > most && <More onClick={() => setMost(most * 4)}>{number(found.length - most)} more</More>}
    </Part>
  );
}
