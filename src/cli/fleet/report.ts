import { openAssay } from '../../assay.ts';
import type { Report } from '../../fleet/report.ts';
import type { TaskSummary, Wait } from '../../tasks/summary.ts';
import { cost, localTime, money } from '../tasks/words.ts';
import { plural, short } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { oneLine } from '../ui/style.ts';

const MOST_REASONS = 5;
const WAITS_ON: Record<Wait['on'], string> = {
  person: 'Waiting for you',
  agent: 'Running',
  task: 'Waiting for other tasks',
  provider: 'Waiting for a provider',
  budget: 'Waiting for budget',
  github: 'Waiting for GitHub',
  wave: 'Waiting for a wave',
};

export async function showReport(options: Reporting & { since?: string }): Promise<void> {
  const found = await (await openAssay()).tasks.report({ since: options.since });
  report(options, found, () => render(found));
}

function render({ since, until, landed, waiting, failed, cancelled, spent }: Report): string {
  const part = (title: string, items: string[]) => items.length > 0 && `## ${title}\n\n${items.join('\n')}`;
  const waits = Object.entries(WAITS_ON).map(([whom, title]) =>
    part(
      title,
      waiting
        .filter(({ on }) => on === whom)
        .map((task) => item(task, task.why, ...(whom === 'person' ? reasonLines(task) : []))),
    ),
  );
  const parts = [
    `# Assay report: ${localTime(since)} to ${localTime(until)}`,
    `${plural(landed.length, 'task')} landed, ${failed.length} failed, ${waiting.length} still open. Spent: ${money(spent.usd, spent.unpricedTokens)}.`,
    part('Landed', landed.map(landedItem)),
    ...waits,
    part(
      'Failed',
      failed.map((task) => item(task, task.why, ...reasonLines(task))),
    ),
    part(
      'Cancelled or reverted',
      cancelled.map((task) => item(task, task.why)),
    ),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function landedItem(task: Report['landed'][number]): string {
  const approvals = task.approvedBy ? reasonLines(task).map((line) => `Approved by ${task.approvedBy}: ${line}`) : [];
  return item(task, task.known && `Evidence: ${task.known}.`, task.why, ...approvals);
}

function reasonLines({ reasons }: Report['failed'][number]): string[] {
  const rest = reasons.length > MOST_REASONS ? [`… and ${reasons.length - MOST_REASONS} more reasons.`] : [];
  return [...reasons.slice(0, MOST_REASONS).map(({ code, message }) => `${code}: ${message}`), ...rest];
}

function item({ id, title, commit, onto, usage }: TaskSummary, ...lines: (string | undefined)[]): string {
  const facts = [commit && short(commit), onto && `onto ${onto}`, cost(usage)].filter(Boolean).join(', ');
  const head = `- \`${id}\` ${plain(title)}${facts && ` (${plain(facts)})`}`;
  return [head, ...lines.flatMap((line) => (line ? `  - ${plain(line)}` : []))].join('\n');
}

/** On one line, and never a link, an image, a heading or HTML. A plain command may stay in its backticks. */
function plain(text: string): string {
  const marks = /(`assay [\w .-]+`)|[\\`*[\]<>&~]|\b_|_\b|^[#+-]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=\bwww)\./g;
  return oneLine(text, 400).replace(marks, (mark, command) => command ?? `\\${mark}`);
}
