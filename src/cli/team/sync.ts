import { CHECKPOINT_REFS } from '../../kernel/log/checkpoints.ts';
import { Project } from '../../kernel/project.ts';
import type { LogSync } from '../../repo/sync/checkpoints.ts';
import { type SyncReport, sync } from '../../repo/sync/sync.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable, style } from '../ui/style.ts';

export async function run(options: Reporting): Promise<void> {
  const result = await sync(await Project.open(), { interactive: Boolean(process.stdin.isTTY) });
  if (result.receipts.unsent > 0 || result.logs.some(({ status }) => status === 'refused')) process.exitCode = 1;
  report(options, result, () => describe(result));
}

function describe({ remote, maySend, receipts, logs }: SyncReport): string {
  const count = (wanted: LogSync['status']) => logs.filter(({ status }) => status === wanted).length;
  const moved = (verb: string, commits: number, logs: number) =>
    `${verb} the receipts of ${plural(commits, 'commit')}, and the checkpoints of ${plural(logs, 'log')}.`;
  const name = printable(remote);
  const lines = [
    receipts.received + count('received') > 0 && moved(`Fetched from ${name}`, receipts.received, count('received')),
    receipts.sent + count('sent') > 0 && moved(`Sent to ${name}`, receipts.sent, count('sent')),
    !maySend &&
      receipts.unsent + count('unsent') > 0 &&
      `Nothing was sent, since the policy names no remote. Commit this in assay.toml:\n  [land]\n  remote = "${name}"`,
    ...logs.map((each) => 'problem' in each && describeProblem(each, name)),
  ];
  return lines.filter(Boolean).join('\n') || `Already in step with ${name}.`;
}

function describeProblem({ log, status, problem }: LogSync & { problem: string }, remote: string): string {
  if (status === 'untrusted') return `${style.yellow('Left')} the log ${log} on ${remote}: ${printable(problem)}.`;
  const ref = CHECKPOINT_REFS + log;
  return [
    `${style.red('Refused')} the log ${log}: ${printable(problem)}.`,
    `  Your copy is unchanged. Find out why; then, to put it back: git push ${remote} +${ref}`,
  ].join('\n');
}
