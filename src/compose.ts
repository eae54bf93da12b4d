import type { Project } from './kernel/project.ts';
import type { ModuleCaller, RunOptions } from './pipeline/run/state.ts';
import type { PipelineRun } from './pipeline/run.ts';

/** Runs a pipeline whose MODULE nodes the project's live modules answer. */
export async function runPipelineIn(project: Project, source: string, options: RunOptions = {}): Promise<PipelineRun> {
  const callModule = options.callModule ?? liveModules(project, options.folder ?? undefined);
  return (await import('./pipeline/run.ts')).runPipeline(project, source, { ...options, callModule });
}

function liveModules(project: Project, from?: string): ModuleCaller {
  return async (target, input, signal) =>
    (await import('./modules/call.ts')).callModule(project, target, input, { signal, from });
}
