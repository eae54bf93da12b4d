import type { Reason } from '../../kernel/reason.ts';
import { indent, printable, style } from './style.ts';

/** A failed test starts with its cause, and a failed command ends with it. */
const LINES_AT_EACH_END = 10;

/** For a person, so held-out detail is shown. */
export function renderReasons(reasons: readonly Reason[], { brief = false } = {}): string {
  return reasons.map((reason) => renderReason(reason, brief)).join('\n');
}

function renderReason({ code, outcome, message, detail }: Reason, brief: boolean): string {
  const head = `${(outcome === 'needs-approval' ? style.yellow : style.red)(code)}: ${printable(message)}`;
  if (!detail || brief) return head;
  const lines = printable(detail).trimEnd().split('\n');
  // What a person is asked to approve is never cut.
  const rest = outcome === 'needs-approval' ? 0 : lines.length - 2 * LINES_AT_EACH_END;
  if (rest > 1) lines.splice(LINES_AT_EACH_END, rest, style.dim(`… ${rest} more lines, in --json`));
  return `${head}\n${indent(lines.join('\n'), 4)}`;
}
