// The library's front door. The package's exports map lets nothing else be imported.
import { runPipelineIn } from './compose.ts';
import { inFolder } from './pipeline/library.ts';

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
export { AssayError } from './util/errors.ts';

/** Runs a pipeline's source in `cwd`, signs the result and records it. It resolves even when nodes fail. */
export const runPipeline = inFolder(runPipelineIn);
