import type { Logged } from '../kernel/log/chain.ts';
import { anchorLog, CHECKPOINT_REFS, checkpointAt, logIdOf } from '../kernel/log/checkpoints.ts';
import { type LogReport, verifyLog, verifyOwnLog } from '../kernel/log/verify.ts';
import { type Project, whoIsAsking } from '../kernel/project.ts';
import { logKeyring } from '../kernel/receipts/trust.ts';
import { AssayError } from '../util/errors.ts';
import { decodeText, readNamedFile } from '../util/files.ts';

export type LoggedEvent = Logged & Record<string, unknown>;

export interface ExportOptions {
  /** A folder of the public keys to trust. */
  keyring?: string;
  /** Accepts an export that was made before the latest checkpoint. */
  older?: boolean;
}

/** The `last` so many of the events that come `after` one line, up `to` another. */
export function list({ log }: Project, range: { after?: number; to?: number; last?: number } = {}) {
  const head = log.head().seq;
  const end = Math.min(head, range.to ?? head);
  const events: LoggedEvent[] = [];
  for (const event of log.events<LoggedEvent>(Math.max(range.after ?? 0, end - (range.last ?? end)))) {
    if (event.seq > end) break;
    events.push(event);
  }
  return { head, events };
}

/** It ends with a signed checkpoint. */
export async function* exportLines(project: Project): AsyncGenerator<string> {
  let left = await anchorLog(project);
  for (const line of project.log.lines()) {
    if (left-- === 0) break;
    yield line;
  }
}

export async function verify(project: Project, file?: string, options: ExportOptions = {}): Promise<LogReport> {
  const { keyring, older } = options;
  if (file === undefined) return verifyOwnLog(project, keyring);
  const lines = linesOf(file);
  const latest =
    project.repository && (await checkpointAt(project.repository, CHECKPOINT_REFS + logIdOf(lines[0] ?? '')));
  const anchor = older && latest && JSON.parse(latest).seq > lines.length ? undefined : latest;
  return verifyLog(lines, { keyring: await logKeyring(project, keyring), anchor, endsWithCheckpoint: true });
}

export async function note(project: Project, text: string, { ruling, task }: { ruling?: boolean; task?: string } = {}) {
  if (text.trim() === '') throw new AssayError('bad-note', 'The note is empty.');
  const by = await whoIsAsking(project);
  const event = project.log.append({ type: ruling ? 'log.ruling' : 'log.note', text, by, task });
  await anchorLog(project);
  return { event };
}

export function rebuild({ log }: Project) {
  log.forgetProjections();
  return { head: log.head() };
}

export async function restore(project: Project, file: string | undefined, { keyring, older }: ExportOptions) {
  const lines = file === undefined ? undefined : linesOf(file);
  const found = lines && verifyLog(lines, { keyring: await logKeyring(project, keyring), endsWithCheckpoint: true });
  if (found && !found.valid) {
    const message = `${file} is invalid at line ${found.line}: ${found.problem}.`;
    throw new AssayError('cannot-restore', message, { exitCode: 1 });
  }
  return (await import('../fleet/restore.ts')).restoreLog(project, lines, older);
}

function linesOf(file: string): string[] {
  return decodeText(readNamedFile(file), file).trimEnd().split(/\r?\n/);
}
