import type { AgentEnding, Usage } from '../../agents/agent.ts';
import type { Halt } from '../../agents/oversight/halt.ts';
import type { Pause } from '../../agents/oversight/pauses.ts';
import { unpricedIn } from '../../agents/usage.ts';
import type { TaskSummary } from '../../tasks/summary.ts';
import { dollars, short, table } from '../ui/format.ts';
import { oneLine, type Style, style } from '../ui/style.ts';

const COLOURS: Record<string, keyof Style> = {
  landed: 'green',
  admitted: 'green',
  running: 'cyan',
  'needs-answer': 'yellow',
  'needs-approval': 'yellow',
  refused: 'red',
  failed: 'red',
  error: 'red',
};

/** A task's state, or a verdict. */
export function coloured(state: string, colours = style): string {
  return colours[COLOURS[state] ?? 'dim'](state);
}

export function cost(usage: Usage): string {
  const tokens = usage.inputTokens + usage.outputTokens;
  if (usage.usd) return money(usage.usd, unpricedIn(usage));
  return tokens > 0 ? `${tokens.toLocaleString('en-US')} tokens` : '';
}

/** Tokens with no known price never pass for free ones. */
export function money(usd: number, unpricedTokens: number): string {
  if (unpricedTokens <= 0) return dollars(usd);
  const unpriced = `${unpricedTokens.toLocaleString('en-US')} unpriced tokens`;
  return usd > 0 ? `${dollars(usd)} + ${unpriced}` : unpriced;
}

export function localTime(iso: string): string {
  // Swedish dates are in ISO order.
  return new Date(iso).toLocaleString('sv-SE');
}

export function taskTable(tasks: TaskSummary[]): string {
  const note = ({ state, commit, codes, pull, why, waitsFor }: TaskSummary) => {
    if (waitsFor && waitsFor.on !== 'wave') return oneLine(waitsFor.why, 80);
    if (state === 'needs-answer') return oneLine(why ?? '', 80);
    if (commit) return short(commit) + (pull?.number ? ` #${pull.number}` : '');
    if (pull?.number && pull.state !== 'withdrawn') return describePull(pull);
    return state === 'running' ? '' : codes.join(', ');
  };
  const rows = tasks.map((task) => [
    task.id,
    coloured(task.state),
    oneLine(task.title, 60),
    cost(task.usage),
    style.dim(note(task)),
  ]);
  return table(rows);
}

/** The SHIP stage's result in `pr` mode: number, head and queue state. */
export function describePull({ number, head, state }: Omit<NonNullable<TaskSummary['pull']>, 'branch'>): string {
  return `${number ? `#${number}` : 'not yet open'}${head ? ` at ${short(head)}` : ''}, ${state}`;
}

export function describePause({ agent, message, until }: Pause): string {
  return oneLine(`Agent ${agent} is paused until ${localTime(until)}. ${message}`, 400);
}

/** Why a lane did not end as it should have. An error is told of among the reasons. */
export function describeEnding(ending: AgentEnding): string | undefined {
  if (ending.kind === 'finished') return ending.note && oneLine(ending.note, 300);
  if (ending.kind === 'unavailable') return oneLine(ending.message, 300);
  const words = {
    stalled: 'The agent stalled: it printed nothing for `idle_minutes` (in assay.toml), so Assay stopped it.',
    'over-budget': 'The agent used up its budget (`task_usd` or `task_tokens` in assay.toml), so Assay stopped it.',
    interrupted: 'It was cut short.',
  };
  return ending.kind === 'error' ? undefined : words[ending.kind];
}

export function describeHalt({ scope, reason }: Halt): string {
  return `HALTED${scope === 'all' ? ' (all projects)' : ''}: ${oneLine(reason, 300)} Run \`assay resume${scope === 'all' ? ' --all' : ''}\` to go on.`;
}

/** What a person can do about a task in this state. */
export function nextStep({ id, state, commit, pull, why, waitsFor }: TaskSummary): string | undefined {
  // In these cases `why` has said it.
  if ((commit && why) || (why && (pull?.state === 'taken-over' || pull?.state === 'closed') && state !== 'queued'))
    return undefined;
  if (commit) return `\`assay receipt verify ${short(commit)}\` checks its receipt.`;
  if (state === 'needs-answer')
    return `Answer with \`assay task answer ${id} "…"\`. No attempt was spent, and its work is kept.`;
  if (state === 'needs-approval')
    return `Answer in \`assay review\`, or with \`assay task approve ${id}\` or \`assay task amend ${id} "…"\`.`;
  if (state === 'failed')
    return `See \`assay task diff ${id}\` and \`assay task logs ${id}\`, then \`assay task amend ${id} "…"\` or \`assay task retry ${id}\`.`;
  if (state === 'admitted' && pull) return '`assay wave` looks at it again; `assay wave --watch` keeps looking.';
  if (state === 'admitted') return 'It lands on the next `assay wave`.';
  if (state === 'running') return `\`assay task logs ${id} -f\` follows it.`;
  return state === 'queued' && (why || waitsFor?.on !== 'person') ? 'Run `assay wave` to start it.' : undefined;
}
