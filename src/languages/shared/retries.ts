// Some reports list each try of a test. These make one entry of them: the last, marked as retried.
import type { ReportEntry } from './report.ts';

const keyOf = ({ file, name }: ReportEntry) => `${file}\0${name}`;
const isTry = ({ name, status }: ReportEntry) => name !== undefined && status !== 'skipped';

/**
 * For JUnit files, where a failure and then a pass under one name may also be two tests. The command's success tells
 * that they were one, so this is only for a run that succeeded.
 */
export function lastTriesWithin(report: ReportEntry[]): ReportEntry[] {
  const kept: ReportEntry[] = [];
  const failedAt = new Map<string, number>();
  for (const entry of report) {
    const earlier = isTry(entry) ? failedAt.get(keyOf(entry)) : undefined;
    const at = earlier ?? kept.length;
    kept[at] = earlier === undefined ? entry : { ...entry, retried: true };
    if (entry.status === 'failed') failedAt.set(keyOf(entry), at);
    else if (isTry(entry)) failedAt.delete(keyOf(entry));
  }
  return kept;
}

/**
 * For a runner that is started again on only the tests that failed. One that also repeats a pass may be running under
 * other settings, where each result counts.
 */
export function lastTriesAcross(reports: ReportEntry[][]): ReportEntry[] {
  const kept: ReportEntry[] = [];
  const places = new Map<string, number>();
  for (const report of reports) {
    const namesakes = new Map<string, number>();
    for (const entry of report) {
      if (!isTry(entry)) {
        kept.push(entry);
        continue;
      }
      const occurrence = (namesakes.get(keyOf(entry)) ?? 0) + 1;
      namesakes.set(keyOf(entry), occurrence);
      const id = `${keyOf(entry)}\0${occurrence}`;
      const earlier = places.get(id);
      if (earlier === undefined) places.set(id, kept.push(entry) - 1);
      else if (kept[earlier]?.status === 'failed') kept[earlier] = { ...entry, retried: true };
      else return reports.flat();
    }
  }
  return kept;
}

/** Pytest writes a try that it will repeat as a case with no result, which would read as a pass. Its names are unique. */
export function lastPytestTries(report: ReportEntry[]): ReportEntry[] {
  const lastAt = new Map(report.map((entry, index) => [keyOf(entry), index]));
  const isEarly = (entry: ReportEntry, index: number) =>
    entry.file.endsWith('.py') && entry.status === 'passed' && lastAt.get(keyOf(entry)) !== index;
  const retried = new Set(report.filter(isEarly).map(keyOf));
  return report.flatMap((entry, index) => {
    if (isEarly(entry, index)) return [];
    return retried.has(keyOf(entry)) ? { ...entry, retried: true } : entry;
  });
}
