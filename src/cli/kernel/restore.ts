import { type Replaced, restartLog, restoreLog } from '../../fleet/restore.ts';
import { verifyLog } from '../../kernel/log/verify.ts';
import { Project } from '../../kernel/project.ts';
import { logKeyring } from '../../kernel/receipts/trust.ts';
import { AssayError } from '../../util/errors.ts';
import { decodeText, readNamedFile } from '../../util/files.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

export async function restore(
  file: string | undefined,
  options: Reporting & { keyring?: string; older?: boolean },
): Promise<void> {
  const project = await Project.open();
  const lines = file === undefined ? undefined : decodeText(readNamedFile(file), file).trimEnd().split(/\r?\n/);
  const found =
    lines && verifyLog(lines, { keyring: await logKeyring(project, options.keyring), endsWithCheckpoint: true });
  if (found && !found.valid)
    throw new AssayError('cannot-restore', `${file} is invalid at line ${found.line}: ${found.problem}.`, {
      exitCode: 1,
    });
  const done = await restoreLog(project, lines, options.older);
  report(options, done, () => describe(`Restored ${plural(done.lines, 'line')}, up to ${done.until}.`, done));
}

export async function restart(options: Reporting): Promise<void> {
  const done = await restartLog(await Project.open());
  report(options, done, () => describe('Began a new log.', done));
}

function describe(what: string, { setAside }: Replaced): string {
  return printable([`${what} Nothing was deleted.`, ...setAside.map((place) => `Set aside: ${place}`)].join('\n'));
}
