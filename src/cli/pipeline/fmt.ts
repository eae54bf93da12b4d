import { formatPipeline } from '../../pipeline/syntax/format.ts';
import { namedDestination } from '../ui/destination.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';
import { forStdout } from './check.ts';
import { readSource } from './input.ts';
import { readFileOrStdin } from './inputs-file.ts';

/** Every file is read before any is written, so a fault in one changes none. */
export async function fmt(files: string[], flags: Reporting & { check?: boolean }): Promise<void> {
  const all = [];
  for (const file of files) {
    const before = file === '-' ? await readFileOrStdin(file) : readSource(file);
    all.push({ file, before, source: formatPipeline(before, file) });
  }
  const changed = all.filter(({ before, source }) => before !== source);
  const piped = flags.check ? undefined : all.find(({ file }) => file === '-');
  if (!flags.check) for (const { file, source } of changed) if (file !== '-') namedDestination(file).write(source);
  const names = changed.map(({ file }) => file);
  report(flags, { changed: names, source: piped?.source }, () => {
    if (piped) return forStdout(piped.source);
    if (names.length === 0) return `Nothing to change in ${plural(files.length, 'file')}.`;
    return names.map((name) => `${flags.check ? 'Would format' : 'Formatted'} ${printable(name)}.`).join('\n');
  });
  if (flags.check && names.length > 0) process.exitCode = 1;
}
