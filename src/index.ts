// The library. The package's exports map lets nothing else be imported.
import { runPipelineIn } from './compose.ts';
import type { Assay } from './library/open.ts';
import { inFolder } from './pipeline/library.ts';
import { withClock } from './util/timers.ts';

export type { WaveReport } from './assay.ts';
export type { LoggedEvent } from './door/events.ts';
export type { WaveProgress } from './fleet/wave/progress.ts';
export type { Reason } from './kernel/reason.ts';
export { VERSION } from './kernel/version.ts';
export { type LiveModule, liveModule } from './modules/library.ts';
export type {
  CheckReport,
  Fault,
  NodeEvent,
  PipelineRun,
  RepairHandler,
  RepairRequest,
  RunLog,
  RunOptions,
  TraceEntry,
} from './pipeline/library.ts';
export { checkPipeline } from './pipeline/library.ts';
export type { TaskDetail } from './tasks/detail.ts';
export type { TaskSummary } from './tasks/summary.ts';
export { AssayError } from './util/errors.ts';
export type { Assay };

/** Runs a pipeline's source in `cwd`, signs the result and records it. It resolves even when nodes fail. */
export const runPipeline = inFolder((...run) => withClock(() => runPipelineIn(...run)));

/** The project at or above `dir`. `trust` gives this one object all that the project asks for, as `--trust` does a command. */
export async function openAssay(dir = '.', options?: { trust?: boolean }): Promise<Assay> {
  return (await import('./library/open.ts')).openChecked(dir, options);
}
