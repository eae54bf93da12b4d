import { once } from 'node:events';
import type { Logged } from '../../kernel/log/chain.ts';
import { anchorLog, CHECKPOINT_REFS, checkpointAt, logIdOf } from '../../kernel/log/checkpoints.ts';
import { type LogReport, verifyLog, verifyOwnLog } from '../../kernel/log/verify.ts';
import { Project, whoIsAsking } from '../../kernel/project.ts';
import { logKeyring } from '../../kernel/receipts/trust.ts';
import { AssayError } from '../../util/errors.ts';
import { decodeText, readNamedFile } from '../../util/files.ts';
import { plural, short, table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { oneLine, printable, style } from '../ui/style.ts';

export async function show(options: Reporting & { last: number }): Promise<void> {
  const { log } = await Project.open();
  const events = [...log.events(Math.max(0, log.head().seq - options.last))];
  report(options, { events }, () => table(events.map(rowOf)) || 'The log is empty.');
}

function rowOf({ v: _, prev: __, seq, time, type, ...rest }: Logged): string[] {
  const facts = Object.entries(rest).flatMap(([name, value]) =>
    typeof value === 'object' ? [] : `${name}=${String(value).replace(/^[0-9a-f]{40,}$/, short)}`,
  );
  return [style.dim(String(seq)), time.slice(0, 19), oneLine(type), oneLine(facts.join(' '))];
}

export async function exportLines(): Promise<void> {
  const project = await Project.open();
  let left = await anchorLog(project);
  for (const line of project.log.lines()) {
    if (left-- === 0) break;
    if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain').catch(() => process.exit());
  }
}

export async function verify(
  file: string | undefined,
  options: Reporting & { keyring?: string; older?: boolean },
): Promise<void> {
  const project = await Project.open();
  const result =
    file === undefined ? await verifyOwnLog(project, options.keyring) : await verifyExport(project, file, options);
  if (!result.valid) process.exitCode = 1;
  report(options, result, () => describe(result));
}

async function verifyExport(
  project: Project,
  file: string,
  options: { keyring?: string; older?: boolean },
): Promise<LogReport> {
  const lines = decodeText(readNamedFile(file), file).trimEnd().split(/\r?\n/);
  const latest =
    project.repository && (await checkpointAt(project.repository, CHECKPOINT_REFS + logIdOf(lines[0] ?? '')));
  const anchor = options.older && latest && JSON.parse(latest).seq > lines.length ? undefined : latest;
  return verifyLog(lines, { keyring: await logKeyring(project, options.keyring), anchor, endsWithCheckpoint: true });
}

function describe(result: LogReport): string {
  if (!result.valid) return `${style.red('Invalid')} at line ${result.line}: ${printable(result.problem)}.`;
  const { head, signedTo, anchored } = result;
  const unsigned =
    head.seq > signedTo && `The last ${plural(head.seq - signedTo, 'line')} came after the last checkpoint.`;
  const loose =
    !anchored && signedTo > 0 && 'It was not compared with a checkpoint in git, so lines may once have followed.';
  return [`${style.green('Valid')}: ${plural(head.seq, 'line')}, ending in ${short(head.digest)}.`, unsigned, loose]
    .filter(Boolean)
    .join(' ');
}

export async function note(text: string, options: Reporting & { ruling?: boolean; task?: string }): Promise<void> {
  if (text.trim() === '') throw new AssayError('bad-note', 'The note is empty.');
  const project = await Project.open();
  const by = await whoIsAsking(project);
  const event = project.log.append({ type: options.ruling ? 'log.ruling' : 'log.note', text, by, task: options.task });
  await anchorLog(project);
  report(options, { event }, () => `Added as line ${event.seq}.`);
}

export async function rebuild(options: Reporting): Promise<void> {
  const { log } = await Project.open();
  log.forgetProjections();
  report(
    options,
    { head: log.head() },
    () => `Every table will be rebuilt from the log's ${plural(log.head().seq, 'line')} when it is next read.`,
  );
}
