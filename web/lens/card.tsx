import type { AuditedNode } from '../../src/pipeline/audit/read-log.ts';
import { describeFailedElements, isFailure } from '../../src/pipeline/document.ts';
import { Badge, toneOf } from '../ui/badge.tsx';
import { joined, span, words } from '../ui/format.ts';
import { wasRepaired } from './run.ts';

export function cardOf(node: AuditedNode | undefined) {
  const content = node && (
    <>
      <span className="inline spread">
        <code className="clip muted">{node.node}</code>
        <Badge state={node.status} />
      </span>
      <span className="inline">
        {roleOf(node) && <span className="tag role">{roleOf(node)}</span>}
        <strong className="clip">{node.intent || 'No intent'}</strong>
      </span>
      <span className="inline small">
        <span className="tag">{node.safety}</span>
        <span className="clip">{remarksOn(node)}</span>
        <span className="time">{span(node.duration_ms)}</span>
      </span>
    </>
  );
  return { className: toneOf(node?.status ?? ''), content };
}

/** Every word that the Lens shows for a node, and its status as the log spells it. */
export function searchTextOf(node: AuditedNode): string {
  const { status, intent, safety } = node;
  const state = [status, words(status), isFailure(status) && 'failed'];
  return joined(node.node, intent || 'No intent', ...state, safety, roleOf(node), remarksOn(node)).toLowerCase();
}

function roleOf({ handler, map }: AuditedNode): string | undefined {
  return handler ? 'handler' : map && 'map';
}

function remarksOn(node: AuditedNode): string {
  const hasWarning =
    node.validation_results.some(({ passed }) => !passed) || describeFailedElements(node.map).length > 0;
  return joined(
    wasRepaired(node) && 'repaired',
    node.status === 'COMPLETED' && hasWarning && 'warned',
    Boolean(node.retries) && 'retried',
    node.cached && 'cached',
    node.resumed && 'resumed',
  );
}
