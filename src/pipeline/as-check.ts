// A pipeline as one of a repository's checks.

import type { JudgeContext, PipelineCheck } from '../judge/verdict.ts';
import { type Reason, refusal } from '../kernel/reason.ts';
import { withScratch } from '../kernel/scratch.ts';
import { writeTree } from '../kernel/tree.ts';
import { AssayError } from '../util/errors.ts';
import { decodeText } from '../util/files.ts';
import { timeLimit } from '../util/timers.ts';
import { isFailure, type RunLog, type TraceEntry } from './document.ts';
import { describeFault, InvalidPipeline, isError } from './fault.ts';
import { makePlan } from './plan/make.ts';
import { perform } from './run/perform.ts';
import type { WriteEvent, WriteJournal } from './run/secret-writes.ts';
import type { ModuleCaller, RunOptions } from './run/state.ts';

/** Runs the base's pipeline in a fresh copy of the tree. It gets no repair, no cache and none of the user's variables. */
export async function runAsCheck(
  { file, source, tree, check, policy }: PipelineCheck,
  { repository, store, cache, sandbox, signal }: JudgeContext,
  callModule: ModuleCaller,
): Promise<Reason[]> {
  const timeout = timeLimit(check.timeout);
  const options: RunOptions = {
    file,
    environment: check.env,
    env: Object.keys(check.env),
    callModule,
    timeoutSeconds: check.timeout,
    memoryMb: check.memory_mb,
    diskMb: check.disk_mb,
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  };
  // No other run shares its folder, so what it writes there goes in no log.
  const events: (WriteEvent & { time: string })[] = [];
  const journal: WriteJournal = {
    append: (event) => events.push({ ...event, time: new Date().toISOString() }),
    unread: () => events.splice(0),
    lockPath: cache.lockPath,
  };
  try {
    const plan = await makePlan(decodeText(source, file), options);
    const { log } = await withScratch('check', async (root) => {
      await writeTree({ repository, store }, tree, root);
      return perform(plan, { policy, root, memo: cache.memo, journal, openSandbox: async () => sandbox }, options);
    });
    return reasonsIn(log);
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout.aborted) return [refusal('check-failed', `${file} ran out of time (${check.timeout} s).`)];
    if (!(error instanceof InvalidPipeline)) throw error;
    const hint = error.faults.filter(isError).map(describeFault).join('\n');
    throw new AssayError(error.code, `The check "${check.name}" is not a valid pipeline.`, { hint });
  }
}

function reasonsIn({ sys, trace, telemetry }: RunLog): Reason[] {
  const failed = trace.filter(({ status }) => isFailure(status)).map(asReason);
  return failed.length > 0 || telemetry.nodes_executed > 0
    ? failed
    : [refusal('check-failed', `No node of ${sys.file} ran.`)];
}

function asReason({ node, intent, status, output, printed }: TraceEntry): Reason {
  const { error, reason } = output as { error?: string; reason?: string };
  const detail = [error ?? reason, printed?.slice(-2000)].filter(Boolean).join('\n');
  return refusal('check-failed', `Node ${node}${intent && ` (${intent})`} ended as ${status}.`, { detail });
}
