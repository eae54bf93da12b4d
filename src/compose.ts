import type { Project } from './kernel/project.ts';
import type { ModuleCalls } from './modules/run/invoke.ts';
import type { PlanOptions } from './pipeline/plan/plan.ts';
import type { ModuleCaller, RunOptions } from './pipeline/run/state.ts';
import type { PipelineRun } from './pipeline/run.ts';
import { remembered } from './util/collections.ts';

/** Runs a pipeline whose MODULE nodes the project's live modules answer. */
export async function runPipelineIn(project: Project, source: string, options: RunOptions = {}): Promise<PipelineRun> {
  let modules: Promise<ModuleCalls> | undefined;
  const callLive: ModuleCaller = async (...call) => {
    modules ??= liveModules(project, options.folder ?? undefined);
    return (await modules).call(...call);
  };
  try {
    const callModule = options.callModule ?? callLive;
    return await (await import('./pipeline/run.ts')).runPipeline(project, source, { ...options, callModule });
  } finally {
    await modules?.then(
      (open) => open.close(),
      () => {},
    );
  }
}

async function liveModules(project: Project, from?: string): Promise<ModuleCalls> {
  const [{ LiveModules }, { workspaceIn }] = await Promise.all([
    import('./modules/call.ts'),
    import('./modules/workspace.ts'),
  ]);
  return LiveModules.open(workspaceIn(project, from));
}

/** Lets a check of a pipeline that would run in `folder` look up the modules that it calls. */
export function moduleOperations(folder: string | undefined, open?: Project): PlanOptions['operationsOf'] {
  const known = new Map<string, Promise<string[]>>();
  const lookUp = async (name: string) => {
    const { operationsOf } = await import('./modules/targets.ts');
    if (open) return operationsOf(open, name, folder);
    const project = await (await import('./kernel/project.ts')).Project.open(folder);
    return operationsOf(project, name, folder).finally(() => project.close());
  };
  return (name) => remembered(known, name, () => lookUp(name));
}
