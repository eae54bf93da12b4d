import { runPipelineIn } from '../../compose.ts';
import { writeAtomically } from '../../kernel/files.ts';
import { Project } from '../../kernel/project.ts';
import { RECEIPT_SUFFIX } from '../../kernel/receipts/file.ts';
import { OUTPUT_FILE } from '../../pipeline/run/folder.ts';
import { interruptSignal } from '../interrupt.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { print, printAside } from '../ui/output.ts';
import { type PlanFlags, planOptions, readSource, refuseToOverwrite, reportingFaults } from './input.ts';
import { Progress } from './progress.ts';
import { renderNotes, renderResults } from './results.ts';

export interface RunFlags extends PlanFlags {
  allowHost?: string[];
  cache?: boolean;
  timeout?: number;
  memory?: number;
  maxParallel?: number;
  agent?: string;
}

export function run(file: string, flags: RunFlags): Promise<void> {
  return reportingFaults(flags, () => runSource(readSource(file), file, flags));
}

export async function runSource(source: string, file: string, flags: RunFlags): Promise<void> {
  const output = flags.output ?? OUTPUT_FILE;
  refuseToOverwrite(file, output);
  const progress = new Progress();
  const result = await runPipelineIn(await Project.open(), source, {
    ...planOptions(file, flags),
    folder: process.cwd(),
    allowHosts: flags.allowHost,
    cache: flags.cache,
    timeoutSeconds: flags.timeout,
    memoryMb: flags.memory,
    maxParallel: flags.maxParallel,
    agent: flags.agent,
    signal: interruptSignal(),
    onNode: (event) => progress.show(event),
    onWarning: (fault) => printAside(`${renderDiagnostic(fault, 'warning')}\n`),
  }).finally(() => progress.end());

  writeAtomically(output, result.json);
  writeAtomically(output + RECEIPT_SUFFIX, `${JSON.stringify(result.receipt, null, 2)}\n`);
  for (const note of renderNotes(result.log)) printAside(`\n${note}`);
  // The document has its own format number, and its integers would not survive being parsed.
  print(flags.json ? result.json.trimEnd() : renderResults(result, output));
  if (result.log.sys.global_status !== 'SUCCESS') process.exitCode = 1;
}
