// Pipelines, for a caller who has a folder and no project. Nothing is loaded until it is called.
import { resolve } from 'node:path';
import { moduleOperations, runPipelineIn } from '../compose.ts';
import type { CheckReport } from '../pipeline/check.ts';
import type { LibraryOptions } from '../pipeline/options.ts';
import type { PipelineRun } from '../pipeline/run.ts';
import { withClock } from '../util/timers.ts';

/** Finds every fault that can be found without running anything. */
export async function checkPipeline(source: string, given?: LibraryOptions): Promise<CheckReport> {
  const options = (await import('../pipeline/options.ts')).checkedOptions('checkPipeline', source, given);
  // A caller who answers the calls itself needs no module here.
  const operationsOf = options.callModule ? undefined : moduleOperations(resolve(options.folder ?? options.cwd ?? '.'));
  return (await import('../pipeline/check.ts')).checkPipeline(source, { operationsOf, ...options });
}

/** Runs a pipeline's source in `cwd`, signs the result and records it. It resolves even when nodes fail. */
export async function runPipeline(source: string, given?: LibraryOptions): Promise<PipelineRun> {
  const { checkedOptions } = await import('../pipeline/options.ts');
  const { cwd = process.cwd(), folder = cwd, ...options } = checkedOptions('runPipeline', source, given);
  if (options.file) options.resume ??= false;
  const project = await (await import('../kernel/project.ts')).Project.open(cwd);
  return withClock(() => runPipelineIn(project, source, { folder, ...options })).finally(() => project.close());
}
