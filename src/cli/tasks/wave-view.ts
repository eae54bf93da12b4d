import { describeDayBudget } from '../../agents/oversight/spend.ts';
import { addUsage, NO_USAGE } from '../../agents/usage.ts';
import type { WaveReport } from '../../assay.ts';
import type { Stop } from '../../fleet/wave/progress.ts';
import type { TaskDetail } from '../../tasks/detail.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { plural } from '../ui/format.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, style } from '../ui/style.ts';
import { renderQuestion } from './exam-view.ts';
import { headline } from './task-view.ts';
import { cost, describeEnding, describeHalt, describePause, nextStep, taskTable } from './words.ts';

export function exitCodeOf({ tasks, stop, unjudged }: WaveReport, watched = false): number {
  if (stop?.cause === 'interrupted') return watched ? 0 : 130;
  const loginRejected = stop?.cause === 'paused' && stop.pauses.some(({ cause }) => cause === 'login');
  if (stop?.cause === 'error' || loginRejected || unjudged.length > 0) return 2;
  const wanted =
    tasks.length === 1 ? tasks : tasks.filter(({ state }) => state !== 'cancelled' && state !== 'reverted');
  return stop || wanted.some(({ state }) => state !== 'landed') ? 1 : 0;
}

/** The closing summary: what became of the tasks, and what to do next. */
export function renderWave({ tasks, stop }: WaveReport, only: TaskDetail | undefined): string {
  const body = tasks.length > 1 ? renderMany(tasks) : only && renderOne(only, stop);
  const parts = [body, stop && renderStop(stop)].filter(Boolean);
  return parts.length > 0 ? `\n${parts.join('\n\n')}` : 'Nothing to do. Add work with `assay task add "…"`.';
}

function renderOne(task: TaskDetail, stop: Stop | null): string {
  const last = task.attempts.at(-1);
  // A wave that stopped says why once, below.
  if (stop) return headline({ ...task, why: undefined, waitsFor: undefined });
  const others = last?.reasons.filter(({ code }) => code !== 'exam-failed') ?? [];
  if (task.question) return [headline(task), renderReasons(others), renderQuestion(task)].filter(Boolean).join('\n\n');
  const reasons =
    last &&
    !['landed', 'admitted', 'needs-answer'].includes(task.state) &&
    indent(
      [last.ending && describeEnding(last.ending), renderReasons(last.returned ?? last.reasons)]
        .filter(Boolean)
        .join('\n'),
    );
  return [headline({ ...task, why: last?.verdict === 'error' ? undefined : task.why }), reasons, nextStep(task)]
    .filter(Boolean)
    .join('\n');
}

function renderMany(tasks: TaskSummary[]): string {
  const landed = tasks.filter(({ state }) => state === 'landed').length;
  const spent = cost(tasks.map(({ usage }) => usage).reduce(addUsage, NO_USAGE));
  const open = tasks.find(({ state }) => ['queued', 'running', 'admitted', 'failed'].includes(state));
  const waits = tasks.some(({ state }) => state === 'needs-approval' || state === 'needs-answer');
  const next = [
    waits ? ' `assay review` walks through what waits for you.' : '',
    open ? ` \`assay task show ${open.id}\` says what it needs.` : '',
  ].join('');
  return `${taskTable(tasks)}\n\n${landed} of ${plural(tasks.length, 'task')} landed${spent && `, for ${spent}`}.${next}`;
}

function renderStop(stop: Stop): string {
  switch (stop.cause) {
    case 'interrupted':
      return 'Interrupted. Nothing is lost: `assay wave` goes on from here.';
    case 'halted':
      return style.yellow(describeHalt(stop.halt));
    case 'day-budget':
      return describeDayBudget(stop);
    case 'paused': {
      const isLogin = stop.pauses.some(({ cause }) => cause === 'login');
      const next = isLogin
        ? 'Fix the login, then run `assay wave`.'
        : '`assay wave --watch` waits for it; `assay resume` ends the pause now.';
      return [...stop.pauses.map(describePause), `No attempt was spent. ${next}`].join('\n');
    }
    case 'error': {
      const why = stop.inARow
        ? `Stopped after ${stop.inARow} errors in a row. The last:`
        : 'The checks cannot run, even before any change:';
      return `${why}\n${indent(renderReasons(stop.reasons))}\nNo attempt was spent. \`assay doctor\` may help; then run \`assay wave\`.`;
    }
  }
}
