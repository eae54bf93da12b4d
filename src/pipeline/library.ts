// Pipelines, for the library's front door. Nothing is loaded until it is called.
import type { Project } from '../kernel/project.ts';
import type { CheckReport } from './check.ts';
import type { LibraryOptions } from './options.ts';
import type { RunOptions } from './run/state.ts';
import type { PipelineRun } from './run.ts';

export type { CheckReport } from './check.ts';
export type { NodeEvent, RunLog, TraceEntry } from './document.ts';
export type { Fault } from './fault.ts';
export type { RepairHandler, RepairRequest, RunOptions } from './run/state.ts';
export type { PipelineRun } from './run.ts';

/** Finds every fault that can be found without running anything. */
export async function checkPipeline(source: string, given?: LibraryOptions): Promise<CheckReport> {
  const options = (await import('./options.ts')).checkedOptions('checkPipeline', source, given);
  return (await import('./check.ts')).checkPipeline(source, options);
}

type RunInProject = (project: Project, source: string, options: RunOptions) => Promise<PipelineRun>;

/** The same function, for a caller who has a folder and no project. */
export function inFolder(run: RunInProject) {
  return async (source: string, given?: LibraryOptions) => {
    const { checkedOptions } = await import('./options.ts');
    const { cwd = process.cwd(), folder = cwd, ...options } = checkedOptions('runPipeline', source, given);
    const project = await (await import('../kernel/project.ts')).Project.open(cwd);
    try {
      return await run(project, source, { folder, ...options });
    } finally {
      project.close();
    }
  };
}
