import { describeFailedElements, isFailure, type RunLog, type TraceEntry } from '../../pipeline/document.ts';
import type { PipelineRun } from '../../pipeline/run.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { table } from '../ui/format.ts';
import { errorStyle, indent, oneLine, printable, style } from '../ui/style.ts';

const MOST_NOTES = 20;
const MOST_VALUES = 40;
const MOST_LINES = 12;

/** What a person should know of each node, beyond its value. */
export function renderNotes({ trace }: RunLog): string[] {
  const failures = trace.filter(({ status }) => isFailure(status));
  const rest = trace.filter(({ status }) => !isFailure(status));
  const notes = [...failures, ...rest].flatMap(
    (entry) =>
      [printedBy(entry), failureOf(entry), ...warningsOf(entry), repairOf(entry)].filter(Boolean).join('\n') || [],
  );
  if (notes.length <= MOST_NOTES) return notes;
  return [...notes.slice(0, MOST_NOTES), `… and notes on ${notes.length - MOST_NOTES} more nodes.`];
}

export function renderResults({ log: { sys, trace, telemetry }, values }: PipelineRun, wrote: string): string {
  const written = trace.flatMap(({ writes }) => writes.filter((address) => values.has(address)));
  const width = Math.max(40, (process.stdout.columns || 120) - 24);
  const rows = written
    .slice(-MOST_VALUES)
    .map((address) => [style.cyan(address), oneLine(values.get(address) ?? '', width)]);
  const left = written.length - rows.length;
  const { nodes_executed: completed, nodes_failed: failed, nodes_skipped: skipped } = telemetry;
  const counts = Object.entries({ completed, failed, skipped })
    .filter(([name, count]) => count > 0 || name === 'completed')
    .map(([name, count]) => `${count} ${name}`);
  const status = (sys.global_status === 'SUCCESS' ? style.green : style.red)(sys.global_status);
  return [
    '',
    ...(left > 0 ? [style.dim(`… ${left} earlier values`)] : []),
    ...(rows.length > 0 ? [table(rows), ''] : []),
    `${status}: ${counts.join(', ')} in ${telemetry.total_duration_ms} ms.${wrote}`,
    `${style.dim('root')} ${sys.root_fingerprint}`,
  ].join('\n');
}

function failureOf({ node, status, output, at, hint }: TraceEntry): string | undefined {
  if (!isFailure(status)) return undefined;
  const { error, reason } = output as { error?: string; reason?: string };
  // The excerpt shows the innermost place, so a traceback of one line would only repeat it.
  const words = (error ?? reason ?? '').replace(/^((?:(?!\n {2}at )[\s\S])*)\n {2}at .*$/, '$1');
  return renderDiagnostic({ message: words.startsWith(node) ? words : `${node}: ${words}`, at, hint });
}

function warningsOf({ node, status, validation_results, map }: TraceEntry): string[] {
  const broken = validation_results.filter(({ passed }) => !passed && status === 'COMPLETED');
  const warnings = broken.map(({ assertion, reason }) => `ASSERT ${assertion} failed. ${reason}`);
  return [...warnings, ...describeFailedElements(map)].map((text) =>
    renderDiagnostic({ message: `${node}: ${text}` }, 'warning'),
  );
}

function repairOf({ node, heal_log }: TraceEntry): string | undefined {
  const last = heal_log?.at(-1);
  if (!last) return undefined;
  const note = errorStyle.cyan('note');
  if (last.outcome === 'unavailable') return `${note}: ${node} was not repaired. ${printable(last.reason ?? '')}`;
  if (last.outcome === 'rejected')
    return `${note}: No repair passed. Attempt ${last.attempt}, the last: ${oneLine(last.reason ?? '', 300)}`;
  return `${note}: ${printable(last.by ?? '')} repaired ${node} for this run. The file is unchanged.\n${indent(printable(last.diff ?? ''))}`;
}

function printedBy({ node, printed }: TraceEntry): string | undefined {
  if (!printed) return undefined;
  const lines = printed.trimEnd().split('\n');
  const shown = lines.slice(-MOST_LINES).map((line) => printable(line.slice(0, 500)));
  const head = `${node} printed${lines.length > shown.length ? ', last of all' : ''}:`;
  return errorStyle.dim(`${head}\n${indent(shown.join('\n'))}`);
}
