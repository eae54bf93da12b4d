import { statSync } from 'node:fs';
import { type Fault, InvalidPipeline, isError } from '../../pipeline/fault.ts';
import type { Level } from '../../pipeline/levels.ts';
import type { PlanOptions } from '../../pipeline/plan/plan.ts';
import { refuseOversized } from '../../pipeline/syntax/source.ts';
import { AssayError } from '../../util/errors.ts';
import { decodeText, readNamedFile } from '../../util/files.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { plural } from '../ui/format.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';

import { printable } from '../ui/style.ts';

const MOST_SHOWN = 50;

export interface PlanFlags extends Reporting {
  safety?: Level;
  verifyEffects?: boolean;
  env?: string[];
  strictRegistry?: boolean;
  registry: boolean;
  output?: string;
  set?: Record<string, string>;
  input?: string;
}

export async function planOptions(file: string, flags: PlanFlags): Promise<PlanOptions> {
  if (flags.strictRegistry && !flags.registry) {
    throw new AssayError('usage', '--strict-registry and --no-registry contradict each other.');
  }
  const registry = flags.strictRegistry ? 'strict' : flags.registry ? undefined : 'off';
  const { safety: threshold, verifyEffects, env, set, input } = flags;
  const inputs = input === undefined ? undefined : await (await import('./inputs-file.ts')).readInputs(input);
  return { file, threshold, verifyEffects, env, registry, set, inputs };
}

export function readSource(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (stat?.isDirectory())
    throw new AssayError('no-such-file', `${file} is a folder.`, { hint: 'Name a .ae or .as file.' });
  refuseOversized(stat?.size ?? 0, file);
  return decodeText(readNamedFile(file), file);
}

export function refuseToOverwrite(source: string, output: string): void {
  const [from, to] = [source, output].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (from?.isFile() && from.ino === to?.ino && from.dev === to.dev) {
    throw new AssayError('usage', `${output} is the pipeline itself.`, { hint: 'Name another file with -o.' });
  }
}

export function printFaults(faults: Fault[]): void {
  const shown =
    faults.length > MOST_SHOWN ? [...faults.filter(isError), ...faults.filter((fault) => !isError(fault))] : faults;
  for (const fault of shown.slice(0, MOST_SHOWN)) printAside(`${renderDiagnostic(fault, fault.severity)}\n`);
  if (faults.length > MOST_SHOWN) printAside(`… and ${faults.length - MOST_SHOWN} more, in --json.\n`);
}

export function describeErrors(file: string, faults: Fault[]): string {
  return `${file} has ${plural(faults.filter(isError).length, 'error')}.`;
}

/** Gives `body` a file's text. If it cannot start, this reports every fault, and not only the first. */
export async function withSource(file: string, flags: Reporting, body: (source: string) => unknown): Promise<void> {
  try {
    await body(readSource(file));
  } catch (error) {
    if (!(error instanceof InvalidPipeline)) throw error;
    const { code, message, hint, at, faults } = error;
    printFaults(faults);
    printAside(`${describeErrors(printable(at?.file ?? 'It'), faults)} Nothing was run.`);
    if (flags.json) report(flags, { error: { code, message, hint, at }, faults }, () => '');
    process.exitCode = 1;
  }
}
