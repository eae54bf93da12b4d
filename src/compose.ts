// Where the three kinds of work meet. None imports another: each takes a function, and this file supplies it.
// The imports are lazy, so that a command loads only the rooms that it reaches.
import type { Extensions } from './judge/verdict.ts';
import type { Project } from './kernel/project.ts';
import type { ModuleCaller, RunOptions } from './pipeline/run/state.ts';
import type { PipelineRun } from './pipeline/run.ts';

export const judgeExtensions: Extensions = {
  judgeModules: async (change, context) => (await import('./modules/change.ts')).judgeModules(change, context),
  modulePaths: async (base, context) => (await import('./modules/change.ts')).modulePaths(base, context),
  async runPipeline(check, context) {
    let modules: Promise<ModuleCaller> | undefined;
    return (await import('./pipeline/as-check.ts')).runAsCheck(check, context, async (...call) => {
      modules ??= import('./modules/judged.ts').then(({ judgedModules }) => judgedModules(check, context));
      return (await modules)(...call);
    });
  },
};

/** Runs a pipeline whose MODULE nodes the project's live modules answer. */
export async function runPipelineIn(project: Project, source: string, options: RunOptions = {}): Promise<PipelineRun> {
  const callModule = options.callModule ?? liveModules(project, options.folder ?? undefined);
  return (await import('./pipeline/run.ts')).runPipeline(project, source, { ...options, callModule });
}

function liveModules(project: Project, from?: string): ModuleCaller {
  return async (target, input, signal) =>
    (await import('./modules/call.ts')).callModule(project, target, input, { signal, from });
}
