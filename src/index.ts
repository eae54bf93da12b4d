// The library. The package's exports map lets nothing else be imported.
import type { Assay } from './library/open.ts';

export type { WaveReport } from './assay.ts';
export type { LoggedEvent } from './door/events.ts';
export type { Report } from './fleet/report.ts';
export type { WaveProgress } from './fleet/wave/progress.ts';
export type { Reason } from './kernel/reason.ts';
export { VERSION } from './kernel/version.ts';
export { checkPipeline, runPipeline } from './library/pipelines.ts';
export { type LiveModule, liveModule, type Modules, type OpenModule, openModule } from './modules/library.ts';
export type { CheckReport } from './pipeline/check.ts';
export type { NodeEvent, RunLog, TraceEntry } from './pipeline/document.ts';
export type { Fault } from './pipeline/fault.ts';
export type { RepairHandler, RepairRequest, RunOptions } from './pipeline/run/state.ts';
export type { PipelineRun } from './pipeline/run.ts';
export type { TaskDetail } from './tasks/detail.ts';
export type { TaskSummary } from './tasks/summary.ts';
export { AssayError } from './util/errors.ts';
export type { Assay };

/** The project at or above `dir`. `trust` gives this one object all that the project asks for, as `--trust` does a command. */
export async function openAssay(dir = '.', options?: { trust?: boolean }): Promise<Assay> {
  return (await import('./library/open.ts')).openChecked(dir, options);
}
