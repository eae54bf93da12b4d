import { once } from 'node:events';
import { openAssay } from '../../assay.ts';
import type { ExportOptions } from '../../door/events.ts';
import type { Replaced } from '../../fleet/restore.ts';
import type { Logged } from '../../kernel/log/chain.ts';
import type { LogReport } from '../../kernel/log/verify.ts';
import { plural, short, table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { oneLine, printable, style } from '../ui/style.ts';

export async function show(options: Reporting & { last: number }): Promise<void> {
  const { events } = await (await openAssay()).events.list(options);
  report(options, { events }, () => table(events.map(rowOf)) || 'The log is empty.');
}

function rowOf({ v: _, prev: __, seq, time, type, ...rest }: Logged): string[] {
  const facts = Object.entries(rest).flatMap(([name, value]) =>
    typeof value === 'object' ? [] : `${name}=${String(value).replace(/^[0-9a-f]{40,}$/, short)}`,
  );
  return [style.dim(String(seq)), time.slice(0, 19), oneLine(type), oneLine(facts.join(' '))];
}

export async function exportLines(): Promise<void> {
  for await (const line of await (await openAssay()).internal.exportLog()) {
    if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain').catch(() => process.exit());
  }
}

export async function verify(file: string | undefined, options: Reporting & ExportOptions): Promise<void> {
  const result = await (await openAssay()).events.verify(file, options);
  if (!result.valid) process.exitCode = 1;
  report(options, result, () => describe(result));
}

function describe(result: LogReport): string {
  if (!result.valid) return `${style.red('Invalid')} at line ${result.line}: ${printable(result.problem)}.`;
  const { head, signedTo, anchored } = result;
  const unsigned =
    head.seq > signedTo && `The last ${plural(head.seq - signedTo, 'line')} came after the last checkpoint.`;
  const loose =
    !anchored && signedTo > 0 && 'It was not compared with a checkpoint in git, so lines may once have followed.';
  const valid = `${style.green('Valid')}: ${plural(head.seq, 'line')}, ending in ${short(head.digest)}.`;
  return [valid, unsigned, loose].filter(Boolean).join(' ');
}

export async function note(text: string, options: Reporting & { ruling?: boolean; task?: string }): Promise<void> {
  const { event } = await (await openAssay()).events.note(text, options);
  report(options, { event }, () => `Added as line ${event.seq}.`);
}

export async function rebuild(options: Reporting): Promise<void> {
  const { head } = await (await openAssay()).internal.rebuildLog();
  const words = `Every table will be rebuilt from the log's ${plural(head.seq, 'line')} when it is next read.`;
  report(options, { head }, () => words);
}

export async function restore(file: string | undefined, options: Reporting & ExportOptions): Promise<void> {
  const done = await (await openAssay()).internal.restoreLog(file, options);
  report(options, done, () => describeReplaced(`Restored ${plural(done.lines, 'line')}, up to ${done.until}.`, done));
}

export async function restart(options: Reporting): Promise<void> {
  const done = await (await openAssay()).internal.restartLog();
  report(options, done, () => describeReplaced('Began a new log.', done));
}

function describeReplaced(what: string, { setAside }: Replaced): string {
  return printable([`${what} Nothing was deleted.`, ...setAside.map((place) => `Set aside: ${place}`)].join('\n'));
}
