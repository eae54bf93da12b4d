// Each request is one standalone activity, whose id is the request's digest. Temporal queues it, and gives it to
// another worker when its heartbeats stop. To make the same call again joins it, so a new wave can go on waiting.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivityHandle, ApplicationFailure, Client } from '@temporalio/client';
import type { Digest } from '../kernel/digest.ts';
import type { Stored } from '../kernel/store.ts';
import { AssayError } from '../util/errors.ts';
import type { Blobs } from './blobs.ts';
import { briefly, causeOf } from './connect.ts';
import { load } from './packages.ts';
import { ACTIVITY, DECLINED, type Failure, type Progress, type QUEUES, queueName } from './protocol.ts';
import { noWorkerWith, type Roster, workerNamed } from './roster.ts';

const LOOK_MS = 1000;
/** However many calls are open, Temporal is asked about no more than 50 a second. */
const LOOK_MS_PER_CALL = 20;
/** gRPC's codes for a request that would fail again: invalid, denied, unimplemented, unauthenticated. */
const LASTING = [3, 7, 12, 16];
const UNTOLD: Failure = {
  code: 'no-reply',
  message: "It stopped, or cannot reach the wave's blobs. Its own output says which.",
  hint: 'Give the wave and every worker the same ASSAY_BLOBS.',
};
const TERMS = {
  heartbeatTimeout: '30s',
  // A lane and a check keep their own time.
  startToCloseTimeout: '7d',
  retry: { initialInterval: '1s', maximumInterval: '10s' },
  idConflictPolicy: 'USE_EXISTING',
  idReusePolicy: 'REJECT_DUPLICATE',
} as const;

export interface Call {
  request: Digest;
  queue: (typeof QUEUES)[number];
  label?: string;
  /** Asks the worker to stop. The call still waits for what the worker then replies. */
  signal?: AbortSignal;
  onProgress(progress: Progress): Promise<void>;
}

export class Calls {
  #open = 0;

  constructor(
    private readonly client: Client,
    private readonly blobs: Blobs,
    private readonly roster: Roster,
    private readonly notice: (text: string) => void,
  ) {}

  /** The digest of the reply, which nothing vouches for yet. It sits out a server that is down. */
  async make(call: Call): Promise<Digest> {
    const { ActivityExecutionAlreadyStartedError, ActivityExecutionFailedError } = load('@temporalio/client');
    const { request: id, queue, label, signal } = call;
    const { activity, connection } = this.client;
    const handle = activity.getHandle<Digest>(id);
    const over = new AbortController();
    // The SDK adds one for each minute of waiting.
    setMaxListeners(0, over.signal);
    const startAndWait = async () => {
      await activity
        .start(ACTIVITY, { ...TERMS, id, args: [id], taskQueue: queueName(queue, label) })
        .catch((error) => {
          if (!(error instanceof ActivityExecutionAlreadyStartedError)) throw error;
        });
      return handle.result();
    };
    this.#open++;
    const following = this.#follow(handle, call, over).catch((error) => over.abort(error));
    try {
      for (;;) {
        try {
          return await connection.withAbortSignal(over.signal, startAndWait);
        } catch (error) {
          over.signal.throwIfAborted();
          if (error instanceof ActivityExecutionFailedError)
            throw signal?.aborted ? signal.reason : await this.#failureIn(error.cause);
          if (signal?.aborted || isLasting(error))
            throw new AssayError('no-cluster', `Temporal does not take the call: ${causeOf(error)}`);
          await sleep(LOOK_MS);
        }
      }
    } finally {
      this.#open--;
      over.abort();
      await following;
    }
  }

  /** Hands on progress and cancellation. It ends the call once every worker that could take the job has declined it. */
  async #follow(handle: ActivityHandle, { label, signal, onProgress }: Call, over: AbortController): Promise<void> {
    const declined = new Map<string | undefined, AssayError>();
    const ask = <T>(request: () => Promise<T>) => briefly(this.client, over.signal, request);
    for (let mayWake = true; ; ) {
      const wake = AbortSignal.any([over.signal, (mayWake && signal) || []].flat());
      await sleep(Math.max(LOOK_MS, this.#open * LOOK_MS_PER_CALL), undefined, { signal: wake }).catch(() => {});
      if (over.signal.aborted) return;
      mayWake = !signal?.aborted;
      if (signal?.aborted) await ask(() => handle.cancel('The wave took it back.')).catch(giveUpIfSilent);
      const details = { includeHeartbeatDetails: true, includeLastFailure: true };
      const now = await ask(() => handle.describe(details)).catch(() => undefined);
      const progress = await now?.getHeartbeatDetails<Progress>();
      // The reply brings whatever is missed here.
      if (progress) await onProgress(progress).catch(() => {});

      const failure = (await now?.getLastFailure()) as ApplicationFailure | undefined;
      if (failure?.type === DECLINED && !declined.has(workerIn(failure)))
        declined.set(workerIn(failure), await this.#failureIn(failure));
      const error = declined.get(workerNamed(now?.lastWorkerIdentity)?.name);
      const able = this.roster.having(label);
      if (error && able.length > 0 && able.every(({ name }) => declined.has(name))) {
        over.abort(error);
        return briefly(this.client, new AbortController().signal, () => handle.cancel('No worker can do it.'));
      }
      if (label !== undefined && able.length === 0) this.notice(noWorkerWith(label));
      for (const { message } of declined.values()) this.notice(`${message} The work goes to another worker.`);
    }
  }

  async #failureIn(cause: Error | undefined): Promise<AssayError> {
    if (!(cause instanceof load('@temporalio/client').ApplicationFailure))
      return new AssayError('no-reply', `No worker finished the work: ${causeOf(cause)}`);
    const { code, message, hint } = await this.blobs.getJson(cause.details?.[1] as Stored<Failure>).catch(() => UNTOLD);
    return new AssayError(code, `Worker ${workerIn(cause)}: ${message}`, { hint });
  }
}

/** A wave that was told to stop does not wait for a server that cannot pass that on. */
function giveUpIfSilent(error: Error): void {
  if (load('@temporalio/client').isGrpcDeadlineError(error))
    throw new AssayError('no-cluster', `Temporal does not answer: ${causeOf(error)}`);
}

function workerIn({ details }: ApplicationFailure): string {
  return workerNamed(details?.[0] as string)?.name ?? 'unknown';
}

function isLasting(error: unknown): boolean {
  const { isGrpcServiceError, ActivityNotFoundError, ServiceError } = load('@temporalio/client');
  // A server that has lost its database is given the activity again.
  if (error instanceof ActivityNotFoundError) return false;
  return !(error instanceof ServiceError) || (isGrpcServiceError(error.cause) && LASTING.includes(error.cause.code));
}
