import { openAssay } from '../../assay.ts';
import type { ProjectStatus } from '../../fleet/status.ts';
import { reviveWatchdog } from '../../fleet/watchdog/heartbeat.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { describeHalt, describePause, money, taskTable } from '../tasks/words.ts';
import { duration, table } from '../ui/format.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';

export async function status(options: Reporting): Promise<void> {
  const found = await (await openAssay()).tasks.status(5);
  if (!found.halt && reviveWatchdog(process.argv[1] ?? ''))
    printAside("The watchdog's heartbeat was stale, so it was started again.");
  report(options, found, () => render(found));
}

function workerTable(workers: NonNullable<ProjectStatus['workers']>): string {
  const rows = workers.map(({ name, lanes, key, labels }) =>
    [name, `${lanes} ${lanes === 1 ? 'lane' : 'lanes'}`, `key ${key}`, labels.join(',')].map((cell) => oneLine(cell)),
  );
  return table(rows) || 'None is alive. Start one with `assay worker`.';
}

function render(found: ProjectStatus): string {
  const { counts, needsPerson, running, landed, notices, spentToday, halt, pauses, watchdog } = found;
  const group = (title: string, tasks: TaskSummary[]) =>
    tasks.length > 0 && `${style.bold(title)}\n${indent(taskTable(tasks))}`;
  const totals = Object.entries(counts).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const beat = watchdog.heartbeat ? `, last cycle ${duration(Date.now() - Date.parse(watchdog.heartbeat))} ago` : '';
  const idle = running.length === 0 && counts.queued + counts.admitted > 0;
  const inAll = spentToday.tokens > spentToday.unpricedTokens ? `, ${spentToday.tokens} tokens in all` : '';
  const other = needsPerson[0] ? `task show ${needsPerson[0].id}` : idle && 'wave';
  const next = counts['needs-approval'] + counts['needs-answer'] > 0 ? 'review' : other;
  const summary = [
    totals.length > 0 ? `Tasks: ${totals.join(', ')}.` : 'No tasks yet. Try: assay do "fix the date parsing bug"',
    `Spent in 24 hours: ${money(spentToday.usd, spentToday.unpricedTokens)}${inAll}. Watchdog: ${watchdog.state}${beat}.`,
    next && `Next: assay ${next}`,
  ];
  const parts = [
    halt && style.yellow(describeHalt(halt)),
    ...pauses.map((pause) => style.yellow(describePause(pause))),
    notices.map((notice) => style.yellow(printable(notice))).join('\n'),
    group('Needs you', needsPerson),
    group('Running', running),
    group('Landed last', landed),
    found.workers && `${style.bold('Workers')}\n${indent(workerTable(found.workers))}`,
    summary.filter(Boolean).join('\n'),
  ];
  return parts.filter(Boolean).join('\n\n');
}
