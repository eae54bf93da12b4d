import type { Reason } from '../../kernel/reason.ts';
import { indent, printable, style } from './style.ts';

const DETAIL_LINES = 20;

/** For a person, so held-out detail is shown. */
export function renderReasons(reasons: readonly Reason[], { brief = false } = {}): string {
  return reasons.map((reason) => renderReason(reason, brief)).join('\n');
}

function renderReason({ code, outcome, message, detail }: Reason, brief: boolean): string {
  const head = `${(outcome === 'needs-approval' ? style.yellow : style.red)(code)}: ${printable(message)}`;
  if (!detail || brief) return head;
  const lines = printable(detail).trimEnd().split('\n');
  // What a person is asked to approve is never cut.
  const shown = outcome === 'needs-approval' ? lines : lines.slice(0, DETAIL_LINES);
  const rest = lines.length - shown.length;
  return [
    head,
    indent(shown.join('\n'), 4),
    ...(rest > 0 ? [style.dim(`    … ${rest} more lines, in --json`)] : []),
  ].join('\n');
}
