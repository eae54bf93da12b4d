import { runPipelineIn } from '../../compose.ts';
import { Project } from '../../kernel/project.ts';
import { RECEIPT_SUFFIX } from '../../kernel/receipts/file.ts';
import { OUTPUT_FILE } from '../../pipeline/run/folder.ts';
import { AssayError } from '../../util/errors.ts';
import { interruptSignal } from '../interrupt.ts';
import { impliedDestination, namedDestination } from '../ui/destination.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { print, printAside } from '../ui/output.ts';
import { printable } from '../ui/style.ts';
import { type PlanFlags, planOptions, refuseToOverwrite, withSource } from './input.ts';
import { addressIn, printValue } from './print.ts';
import { NodeProgress } from './progress.ts';
import { renderNotes, renderResults } from './results.ts';

export interface RunFlags extends PlanFlags {
  allowHost?: string[];
  cache?: boolean;
  resume?: boolean;
  print?: string;
  timeout?: number;
  memory?: number;
  disk?: number;
  maxParallel?: number;
  agent?: string;
}

export function run(file: string, flags: RunFlags): Promise<void> {
  return withSource(file, flags, (source) => runSource(source, file, flags));
}

export async function runSource(source: string, file: string, flags: RunFlags): Promise<void> {
  const output = flags.output ?? OUTPUT_FILE;
  refuseToOverwrite(file, output);
  const destination = flags.output === undefined ? impliedDestination(output) : namedDestination(output);
  const receipt = ['file', 'fifo'].includes(destination.kind) ? impliedDestination(output + RECEIPT_SUFFIX) : undefined;
  const address = flags.print === undefined ? undefined : addressIn(source, file, flags.print);
  if (address && (flags.json || destination.kind === 'stdout')) {
    throw new AssayError('usage', '--print needs standard output to itself.', { hint: 'Leave out --json and -o -.' });
  }
  const progress = new NodeProgress();
  const result = await runPipelineIn(await Project.open(), source, {
    ...(await planOptions(file, flags)),
    folder: process.cwd(),
    allowHosts: flags.allowHost,
    cache: flags.cache,
    resume: flags.resume ?? false,
    timeoutSeconds: flags.timeout,
    memoryMb: flags.memory,
    diskMb: flags.disk,
    maxParallel: flags.maxParallel,
    agent: flags.agent,
    signal: interruptSignal(),
    onNode: (event) => progress.show(event),
    onWarning: (fault) => printAside(`${renderDiagnostic(fault, 'warning')}\n`),
  }).finally(() => progress.end());

  destination.write(result.json);
  receipt?.write(`${JSON.stringify(result.receipt, null, 2)}\n`);
  for (const note of renderNotes(result.log)) printAside(`\n${note}`);
  const wrote = ` Wrote ${printable(output)}${receipt ? ' and its receipt' : ''}.`;
  if (address) printValue(result, address);
  else if (destination.kind === 'stdout') printAside(renderResults(result, ''));
  // The document has its own format number, and its integers would not survive being parsed.
  else print(flags.json ? result.json.trimEnd() : renderResults(result, wrote));
  if (result.log.sys.global_status !== 'SUCCESS') process.exitCode = 1;
}
