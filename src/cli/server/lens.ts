import { resolve } from 'node:path';
import { Project } from '../../kernel/project.ts';
import { readLog } from '../../pipeline/audit/read-log.ts';
import { OUTPUT_FILE } from '../../pipeline/run/folder.ts';
import { isLensPage, lensPage } from '../../server/lens.ts';
import { AssayError } from '../../util/errors.ts';
import { readIfPresent } from '../../util/files.ts';
import { logNamed } from '../pipeline/audit.ts';
import { impliedDestination, namedDestination } from '../ui/destination.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

export async function lens(target: string | undefined, flags: Reporting & { output?: string; empty?: boolean }) {
  const { output = 'lens.html', empty } = flags;
  if (empty && target) throw new AssayError('usage', '--empty takes no log.');
  const name = target ?? OUTPUT_FILE;
  const log = empty ? undefined : logNamed(await Project.open(), name);
  const run = log === undefined ? undefined : readLog(log, name);
  const destination = flags.output === undefined ? impliedDestination(output) : namedDestination(output);
  const existing = destination.exists ? readIfPresent(output) : undefined;
  if (existing?.length && !isLensPage(existing)) {
    throw new AssayError('usage', `${output} exists, and is not a Lens.`, { hint: 'Name another file with -o.' });
  }
  destination.write(lensPage(log));
  if (destination.kind === 'stdout') return;
  report(flags, { file: resolve(output), execution_id: run?.sys.execution_id ?? null }, () =>
    printable(`Wrote ${output}. Open it in a browser: it needs no server and no network.`),
  );
}
