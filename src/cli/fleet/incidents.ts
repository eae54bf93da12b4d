import { pathToFileURL } from 'node:url';
import { openAssay } from '../../assay.ts';
import type { IncidentLedger, IncidentRow } from '../../tasks/incidents/ledger.ts';
import { localTime } from '../tasks/words.ts';
import { plural, short, table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { oneLine, style } from '../ui/style.ts';

export async function incidents(options: Reporting & { markdown?: boolean }): Promise<void> {
  const ledger = await (await openAssay()).tasks.incidents();
  report(options, ledger, () => (options.markdown ? markdown(ledger) : plain(ledger)));
}

function plain(ledger: IncidentLedger): string {
  const rows = ledger.incidents.map((row) => [
    style.dim(`#${row.seq}`),
    localTime(row.time),
    row.class,
    subjectOf(row),
    oneLine(row.summary),
  ]);
  const evidence = rows.length > 0 && '`assay task show ID` has the evidence for a task, and --json the path of each.';
  return [table(rows), totals(ledger), evidence].filter(Boolean).join('\n\n');
}

function markdown(ledger: IncidentLedger): string {
  const text = (value: string) =>
    oneLine(value, 300).replace(/[!-/:-@[-`{-~]/g, (mark) => (/[.,'"/:;?-]/.test(mark) ? mark : `\\${mark}`));
  const link = ({ evidence, evidencePath }: IncidentRow) =>
    evidence && evidencePath ? `[${short(evidence)}](<${pathToFileURL(evidencePath)}>)` : '';
  const words = (row: IncidentRow) => [text(subjectOf(row)), text(row.summary), link(row)];
  const body = ledger.incidents.map((row) => [row.seq, row.time, row.class, ...words(row)]);
  const head = ['Log line', 'Time', 'Class', 'Where', 'What happened', 'Evidence'];
  const rows = [head, head.map(() => '---'), ...body];
  return ['# Incidents', '', totals(ledger), '', ...rows.map((cells) => `| ${cells.join(' | ')} |`)].join('\n');
}

function subjectOf({ task, attempt, commit }: IncidentRow): string {
  return task ? `${task}${attempt ? `, attempt ${attempt}` : ''}` : short(commit ?? '');
}

function totals({ incidents, counts, approvals, overrides }: IncidentLedger): string {
  const classes = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []));
  const byClass = classes.length > 0 ? ` (${classes.join(', ')})` : '';
  return `${plural(incidents.length, 'incident')}${byClass}, ${plural(approvals, 'approval')}, ${plural(overrides, 'override')}.`;
}
