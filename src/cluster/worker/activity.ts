// One job as Temporal sees it: heartbeats, cancellation, and a failure that holds nothing of the project's.
import type { Digest } from '../../kernel/digest.ts';
import { AssayError, asAssayError, messageOf } from '../../util/errors.ts';
import type { Slots } from '../../util/slots.ts';
import { load } from '../packages.ts';
import { DECLINED, type Failure } from '../protocol.ts';
import { Reporter } from './reporter.ts';
import { type Host, serve } from './serve.ts';

/** Faults of this machine, which another worker may not have. */
const OWN_FAULTS = new Set([
  'agent-missing',
  'bad-copy',
  'disk-full',
  'halted',
  'no-blobs',
  'no-credential',
  'no-request',
  'no-sandbox',
  'not-enrolled',
  'other-version',
  'system',
  'untrusted',
]);

/** A job that is declined may come back many times. */
let lastSaid: string | undefined;

export async function runActivity(request: Digest, host: Host, slots: Slots): Promise<Digest> {
  const { Context, ApplicationFailure, CancelledFailure } = load('@temporalio/activity');
  const activity = Context.current();
  const signal = AbortSignal.any([activity.cancellationSignal, host.stopping]);
  const reporter = new Reporter(host.blobs, activity.info.heartbeatDetails, (progress) => activity.heartbeat(progress));
  try {
    return await inTurn(slots, signal, () => serve(request, host, reporter, signal));
  } catch (thrown) {
    if (activity.cancellationDetails?.cancelRequested) throw new CancelledFailure('cancelled');
    const identity = JSON.stringify(host.facts);
    if (signal.aborted) throw ApplicationFailure.create({ message: 'worker-stopped', details: [identity] });
    if (process.env.ASSAY_DEBUG) console.error(thrown);
    const { code, message, hint } =
      asAssayError(thrown) ?? new AssayError('internal', `Assay failed unexpectedly: ${messageOf(thrown)}`);
    if (message !== lastSaid) host.onNotice([message, hint ?? []].flat().join('\n'));
    lastSaid = message;
    const isCutOff = code === 'no-blobs' || code === 'no-request';
    const told = isCutOff ? null : await host.blobs.putJson<Failure>({ code, message, hint }).catch(() => null);
    // Another worker may be free at once, or only after an hour.
    const nextRetryDelay = Math.min(100 * activity.info.attempt, 5000);
    const outcome = OWN_FAULTS.has(code) ? { type: DECLINED, nextRetryDelay } : { nonRetryable: true };
    throw ApplicationFailure.create({ message: code, ...outcome, details: [identity, told] });
  } finally {
    reporter.close();
  }
}

/** A worker with labels may hold more jobs than it has slots. One that waits can be called off at once. */
function inTurn<T>(slots: Slots, signal: AbortSignal, job: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const giveUp = () => reject(signal.reason);
    signal.addEventListener('abort', giveUp);
    const begin = () => {
      signal.removeEventListener('abort', giveUp);
      return job();
    };
    slots.use(begin).then(resolve, reject);
  });
}
